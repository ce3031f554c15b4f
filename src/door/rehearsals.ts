import { isoTime } from "../model/clock.js";
import { DAY_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { Rehearsal } from "../model/oversight.js";
import type { Policy } from "../model/policy.js";
import { type Caller, sourceOf } from "../model/source.js";
import { actionWords } from "../model/words/names.js";
import { Alarms } from "./alarms.js";
import type { DoorContext } from "./context.js";
import { requireOwner } from "./roles.js";

const REHEARSAL_MS = 14 * DAY_MS;
const WARNING_MS = DAY_MS;

export interface Term {
  untilMs: number;
  warned?: boolean;
}

/** A new action type rehearses for 14 days from when it was first loaded. */
export class Rehearsals {
  private readonly keyValues: KeyValueStore<Term>;
  private readonly terms: Map<string, Term>;
  private readonly alarms: Alarms;

  constructor(private readonly door: DoorContext) {
    this.keyValues = door.store.keyValues("rehearsals");
    this.terms = new Map(this.keyValues.entries());
    this.alarms = new Alarms(door, (action) => {
      if (this.isRunning(action)) this.warn(action);
      else door.events.emit("policy.changed", { hash: door.table.hash });
    });
  }

  /** Starts the term of each action in the table that has never had one. */
  adoptTable(): void {
    for (const action of this.door.table.actions) {
      if (!this.terms.has(action)) this.save(action, { untilMs: this.door.timeline.now() + REHEARSAL_MS });
      this.arm(action);
    }
  }

  stop(): void {
    this.alarms.stop();
  }

  /** Whether an action's rehearsal term is still running at a time. An action with no term yet counts as rehearsing. */
  isRunning(action: string, atMs = this.door.timeline.now()): boolean {
    return (this.terms.get(action)?.untilMs ?? Infinity) > atMs;
  }

  /** An action that is tier 3 for everyone has no rehearsal that an owner could see or end, so it has none. */
  applies(action: string, { tier }: Policy, atMs: number): boolean {
    return this.isRunning(action, atMs) && (tier < 3 || this.door.table.hasTimedRehearsal(action));
  }

  list(): Rehearsal[] {
    const { table, store, timeline } = this.door;
    return table.actions.flatMap((action) => {
      const timed = this.isTimed(action);
      if (!timed && !table.variants(action).some(({ dryRun }) => dryRun)) return [];
      const until = timed ? isoTime(timeline.toWall(this.terms.get(action)?.untilMs ?? 0)) : undefined;
      return { action, until, count: store.actions.rehearsedCount(action) };
    });
  }

  end(caller: Caller, action: string): void {
    requireOwner(caller, "end a rehearsal");
    const { store, timeline, events, table } = this.door;
    if (!this.isTimed(action)) {
      throw new CallError(
        "not_found",
        'That action has no rehearsal to end. "dry_run: true" ends only by editing the policy.',
      );
    }
    this.save(action, { untilMs: timeline.now() });
    this.arm(action);
    store.audit.record({ kind: "rehearsal", source: sourceOf(caller), data: { action, ended: true } });
    events.emit("policy.changed", { hash: table.hash });
  }

  /** Whether the term is running and the policy applies it to at least one source. */
  private isTimed(action: string): boolean {
    return this.isRunning(action) && this.door.table.hasTimedRehearsal(action);
  }

  private arm(action: string): void {
    const term = this.terms.get(action);
    if (term && this.isTimed(action)) this.alarms.set(action, term.untilMs - (term.warned ? 0 : WARNING_MS));
    else this.alarms.set(action);
  }

  private warn(action: string): void {
    this.save(action, { ...(this.terms.get(action) as Term), warned: true });
    this.arm(action);
    const count = this.door.store.actions.rehearsedCount(action);
    this.door.events.emit("notice", {
      event: "rehearsal_ending",
      subject: action,
      title: "A rehearsal ends within a day",
      message: `“${actionWords(action)}” will soon run for real. So far it would have run ${count === 1 ? "once" : `${count} times`}. To stop that, set "dry_run: true" in the policy for ${action}.`,
    });
  }

  private save(action: string, term: Term): void {
    this.terms.set(action, term);
    this.keyValues.putLater(action, term);
  }
}
