import type { Audit, AuditEntry, AuditKind, AuditQuery, AuditRow } from "../model/audit.js";
import { type Clock, isoTime } from "../model/clock.js";
import type { Scrub } from "../model/log.js";
import { take } from "../model/sequences.js";
import { exportLine, GENESIS, hashRow, type Link } from "./audit-chain.js";
import type { Committer } from "./committer.js";
import type { Prepare } from "./database.js";
import { LogIndex } from "./log-index.js";
import { documentScrubber } from "./scrubbing.js";
import { Timeline, type TimeMark } from "./timeline.js";

export interface StoredRow extends Link {
  content: string;
}

export class AuditLog implements Audit {
  readonly timeline: Timeline;
  readonly index: LogIndex;
  /** The hash of the policy in force. A command at the shell takes it from the last row. */
  policy: string;
  private readonly watchers: { kind: AuditKind; listener(row: never): void }[] = [];

  constructor(
    private readonly prepare: Prepare,
    private readonly committer: Committer,
    clock: Clock,
    private readonly scrub: Scrub,
    private readonly onCommitted: (link: Link) => void,
    private readonly onStored: (source: AuditEntry["source"], bytes: number) => void,
  ) {
    this.index = new LogIndex(prepare, "audit", "kind, source_kind, made_by");
    const last = prepare<TimeMark & { policy: string }>(
      `SELECT steady_ms AS steadyMs, latest_ms AS latestMs, content ->> 'policy' AS policy
       FROM audit ORDER BY sequence DESC LIMIT 1`,
    ).get();
    this.timeline = new Timeline(clock, last);
    this.policy = last?.policy ?? "";
  }

  /** Read afresh each time, because a command in another process may have appended. */
  head(): Link {
    return (
      this.prepare<Link>("SELECT sequence, hash FROM audit ORDER BY sequence DESC LIMIT 1").get() ?? GENESIS
    );
  }

  holds({ sequence, hash }: Link): boolean {
    const sql = `SELECT 1 FROM audit WHERE sequence = @sequence AND hash = @hash
                 UNION ALL SELECT 1 FROM audit_archives WHERE last_sequence >= @sequence`;
    return this.prepare(sql).get({ sequence, hash }) !== undefined;
  }

  /** From inside a write. Returns the row's sequence. A row that waited for the disk keeps its own `atMs`. */
  append({ kind, source, action_id, device, data }: AuditEntry, atMs?: number): number {
    const previous = this.head();
    const sequence = previous.sequence + 1;
    const { wallMs, steadyMs, latestMs } = this.timeline.mark();
    const at = isoTime(atMs ?? wallMs);
    const content = this.serialise({
      sequence,
      at,
      kind,
      source,
      action_id,
      device,
      policy: this.policy,
      data,
    });
    const hash = hashRow(previous.hash, content);
    this.prepare("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").run(
      sequence,
      atMs ?? wallMs,
      kind,
      source?.kind,
      source?.name,
      action_id,
      device,
      hash,
      steadyMs,
      latestMs,
      content,
    );
    // A command waits for its intent's commit, and a result follows soon.
    if (kind !== "intent") this.index.added(sequence);
    this.onStored(source, Buffer.byteLength(content));
    this.committer.afterCommit(() => {
      this.onCommitted({ sequence, hash });
      for (const watcher of this.watchers)
        if (watcher.kind === kind) watcher.listener({ ...JSON.parse(content), hash } as never);
    });
    return sequence;
  }

  record(entry: AuditEntry): void {
    const { wallMs } = this.timeline.mark();
    void this.committer.keep(() => this.append(entry, wallMs));
  }

  query<Kind extends AuditKind>(query: AuditQuery<Kind>): AuditRow<Kind>[] {
    return take(this.each(query), query.limit ?? 100);
  }

  *each<Kind extends AuditKind>(query: AuditQuery<Kind>): Generator<AuditRow<Kind>> {
    const classes = {
      "kind = ?": query.kind,
      "source_kind = ?": query.sourceKind,
      "made_by NOT IN (SELECT value FROM json_each(?))": query.notBy && JSON.stringify(query.notBy),
    };
    for (const sequence of this.index.find({
      ...query,
      classes,
      name: query.sourceName,
      thread: query.actionId,
    })) {
      const row = this.prepare<StoredRow>("SELECT content, hash FROM audit WHERE sequence = ?").get(sequence);
      if (row) yield JSON.parse(exportLine(row)) as AuditRow<Kind>;
    }
  }

  watch<Kind extends AuditKind>(kind: Kind, listener: (row: AuditRow<Kind>) => void): void {
    this.watchers.push({ kind, listener });
  }

  private serialise(row: Record<string, unknown>): string {
    const plain = JSON.stringify(row);
    if (this.scrub(plain) === plain) return plain;
    // Scrubbing the JSON as text could break it, so a row that holds a secret is done value by value.
    return JSON.stringify(documentScrubber(this.scrub)(row));
  }
}
