import {
  ALLOWANCE_MS,
  type Allowance,
  type AllowanceEnding,
  type AllowanceRecord,
  type Basis,
  type Subject,
  subjectKey,
  type Terms,
} from "../model/allowance.js";
import { isoTime } from "../model/clock.js";
import { newId } from "../model/id.js";
import { canonicalJson, own } from "../model/json.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { Source } from "../model/source.js";
import { allowanceEnded } from "../model/words/allowances.js";
import { caps } from "../policy/caps.js";
import { covers, isEarnable, policyUnder } from "../policy/earning.js";
import type { Candidate, Facts } from "../policy/facts.js";
import { isAgreed } from "../policy/later.js";
import { Alarms } from "./alarms.js";
import type { DoorContext } from "./context.js";
import { costOf, usageOf } from "./spending.js";

export function basisOf({ table, addresses }: DoorContext, { action, device }: Subject): Basis {
  return { entry: table.entryHash(action), address: own(addresses, device) };
}

export function stillHolds(door: DoorContext, subject: Subject, basis: Basis): boolean {
  return canonicalJson(basis) === canonicalJson(basisOf(door, subject));
}

/** The allowances in force. Each takes one agent's requests to one device from tier 3 to tier 2, and lifts nothing else. */
export class Allowances {
  private readonly keyValues: KeyValueStore<AllowanceRecord>;
  private readonly alarms: Alarms;

  constructor(private readonly door: DoorContext) {
    this.keyValues = door.store.keyValues("allowances");
    this.alarms = new Alarms(door, () => this.review());
  }

  /** Ends those whose time is up, or whose policy entry or device has changed. Changing it back revives none. */
  review(): void {
    for (const [key, record] of this.keyValues.entries()) {
      const ending = this.endingOf(record);
      if (ending) this.end(record.allowance, ending);
      else this.alarms.set(key, record.untilMs);
    }
  }

  stop(): void {
    this.alarms.stop();
  }

  list(): Allowance[] {
    return this.keyValues.entries().flatMap(([, { allowance }]) => this.of(allowance) ?? []);
  }

  of(subject: Subject): Allowance | undefined {
    const record = this.keyValues.get(subjectKey(subject));
    return record && !this.endingOf(record) ? record.allowance : undefined;
  }

  /** The facts that differ for a request within an allowance. One outside it stays tier 3, and is a card as before. */
  factsFor(request: Candidate, facts: Facts, isLater: boolean): Partial<Facts> | undefined {
    if (!isEarnable(request, facts) || facts.approved?.includes("tier")) return undefined;
    const allowance = this.of({ ...request, device: request.device ?? "" });
    if (!allowance || !covers(allowance, request)) return undefined;
    // A later step is assessed for its own time, when the allowance may be over.
    if (Date.parse(allowance.until) <= facts.nowMs + facts.wallOffsetMs) return undefined;
    // A person's yes spends nothing of it. The step was foreseen under it all the same, as one that does not rehearse.
    if (isAgreed(facts)) return { rehearsing: false };
    const policy = policyUnder(allowance, facts);
    const under = {
      allowance: allowance.id,
      tier: policy.tier,
      policy,
      // People have watched it run for real.
      rehearsing: false,
      cost: costOf(this.door, request, policy, facts.nowMs),
      usage: usageOf(this.door, request, policy, facts.nowMs),
    };
    // A later step for which it has no room is left at tier 3, which a person can approve in advance.
    return isLater && caps(request, { ...facts, ...under }) ? undefined : under;
  }

  /** It throws if the disk is full: no freedom is given without its audit row. */
  give(terms: Terms, by: Source): Allowance {
    const { store, timeline, events } = this.door;
    const untilMs = timeline.now() + ALLOWANCE_MS;
    const [since, until] = [isoTime(timeline.toWall(timeline.now())), isoTime(timeline.toWall(untilMs))];
    const allowance = { ...terms, id: newId(), by: by.name, since, until };
    const [key, basis] = [subjectKey(terms), basisOf(this.door, terms)];
    const data = { event: "accepted", allowance, basis } as const;
    store.committer.commitNow(() =>
      store.audit.append({ kind: "allowance", source: by, device: terms.device, data }),
    );
    this.keyValues.putLater(key, { allowance, basis, untilMs });
    this.alarms.set(key, untilMs);
    events.emit("trust.changed", { id: key });
    return allowance;
  }

  /** It takes effect at once, even with a full disk. */
  end(allowance: Allowance, why: AllowanceEnding, by?: Source): void {
    const { store, events, words } = this.door;
    const key = subjectKey(allowance);
    this.keyValues.putLater(key, undefined);
    this.alarms.set(key);
    const data = { event: "ended", allowance, why } as const;
    store.audit.record({ kind: "allowance", source: by, device: allowance.device, data });
    queueMicrotask(() => {
      events.emit("trust.changed", { id: key });
      if (why !== "owner" && why !== "revoked") events.emit("notice", allowanceEnded(allowance, why, words));
    });
  }

  private endingOf({ allowance, basis, untilMs }: AllowanceRecord): AllowanceEnding | undefined {
    if (untilMs <= this.door.timeline.now()) return "expired";
    return stillHolds(this.door, allowance, basis) ? undefined : "changed";
  }
}
