import { hash } from "node:crypto";
import type { Clock } from "../model/clock.js";
import { CallError } from "../model/errors.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { Rule } from "./rule.js";

export const MAX_DRAFT_LENGTH = 4000;
const MAX_KEPT = 100;
const MAX_WAITING = 4;

function keyOf(texts: readonly string[]): string {
  return hash("sha256", JSON.stringify(texts));
}

/** Replays drafts, and remembers what each card should say, so that its summary cannot be forged. */
export class Replays {
  private replaying: Promise<unknown> = Promise.resolve();
  private waiting = 0;

  constructor(
    private readonly clock: Clock,
    /** When each draft was made, by the hash of its texts. */
    private readonly made: KeyValueStore<number>,
    /** A few sentences on what the last week would have been like with this rule. */
    private readonly replay: (rule: Rule) => Promise<string>,
  ) {}

  /** A replay takes a thread and much memory, so only one runs at a time. */
  async summarise(rule: Rule): Promise<string> {
    if (this.waiting >= MAX_WAITING)
      throw new CallError("too_many", `${MAX_WAITING} drafts are being replayed already. Ask again shortly.`);
    this.waiting += 1;
    const summary = this.replaying.then(() => this.replay(rule));
    this.replaying = summary.catch(() => {});
    try {
      return await summary;
    } finally {
      this.waiting -= 1;
    }
  }

  vouchFor(texts: readonly string[]): void {
    const oldestLast = this.made.entries().sort(([, a], [, b]) => b - a);
    for (const [key] of oldestLast.slice(MAX_KEPT)) this.made.putLater(key, undefined);
    this.made.putLater(keyOf(texts), this.clock.now());
  }

  isVouched(texts: readonly string[]): boolean {
    return this.made.get(keyOf(texts)) !== undefined;
  }
}
