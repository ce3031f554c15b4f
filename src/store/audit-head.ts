import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { Cancel, Clock } from "../model/clock.js";
import type { Link } from "./audit-chain.js";

const WRITE_INTERVAL_MS = 1000;

/** The head is not synced, so a power cut can leave it empty. That is the same as lagging all the way. */
export function readHead(path: string): Link | undefined {
  const [, sequence, hash] =
    (existsSync(path) && /^(\d+) ([0-9a-f]{64})\s*$/.exec(readFileSync(path, "utf8"))) || [];
  return hash ? { sequence: Number(sequence), hash } : undefined;
}

export function writeHead(path: string, { sequence, hash }: Link): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, `${sequence} ${hash}\n`);
  renameSync(draft, path);
}

/** Keeps the chain's head outside the database, so that a cut-off tail shows. It may lag, but never leads. */
export class HeadKeeper {
  private unwritten: Link | undefined;
  private cancel: Cancel | undefined;

  constructor(
    private readonly path: string,
    private readonly clock: Clock,
  ) {}

  /** Only for a link that is on disk. */
  advance(link: Link): void {
    this.unwritten = link;
    this.cancel ??= this.clock.after(WRITE_INTERVAL_MS, () => this.flush());
  }

  flush(): void {
    this.cancel?.();
    this.cancel = undefined;
    try {
      if (this.unwritten) writeHead(this.path, this.unwritten);
      this.unwritten = undefined;
    } catch {
      // A full disk is reported by the commits that it fails. The head just lags until the next row.
    }
  }
}
