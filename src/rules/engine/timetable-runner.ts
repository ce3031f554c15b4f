import type { Cancel } from "../../model/clock.js";
import { DAY_MS } from "../../model/duration.js";
import { anySlots, latestSlot } from "../../model/slots.js";
import { joinReads } from "../facts.js";
import { readsOfSteps, type TimetableBody } from "../rule.js";
import type { Alarm } from "./alarms.js";
import type { Runner, RunningRule } from "./running-rule.js";
import { Runs } from "./runs.js";
import type { Cause } from "./watchers.js";

/** Every timetable has a slot this far back, summer time included. */
const LOOK_BACK_MS = 8 * DAY_MS;

/** Runs a timetable. Its present slot stays due until it has run, however late that is. */
export class TimetableRunner implements Runner {
  private readonly alarm: Alarm;
  private readonly runs: Runs;
  private readonly cancels: Cancel[];
  private readonly key: string;
  private owed: boolean;

  constructor(
    private readonly rule: RunningRule,
    member: string,
    private readonly body: TimetableBody,
  ) {
    const { alarms, watchers } = rule.services;
    this.key = `${member}/owed`;
    this.owed = rule.recall(this.key) ?? true;
    // If the time zone has changed, the present slot may be a different one, so apply it again.
    const { timeZone } = rule.services.context;
    const lastZone = rule.recall(`${member}/zone`);
    if (lastZone !== timeZone) rule.remember(`${member}/zone`, timeZone);
    if ((lastZone ?? timeZone) !== timeZone) this.owe(true);
    this.runs = new Runs(rule, member, this.allowed);
    this.alarm = {
      slots: anySlots(body.entries.map(({ slots }) => slots)),
      catchUpMs: LOOK_BACK_MS,
      cursorMs: rule.recall(`${member}/cursor`),
      remember: (cursorMs) => rule.remember(`${member}/cursor`, cursorMs),
      ring: (slotMs) => {
        this.owe(true);
        this.apply(slotMs);
      },
    };
    const reads = joinReads([body.guard, readsOfSteps(body.entries.flatMap(({ steps }) => steps))]);
    this.cancels = [alarms.add(this.alarm), watchers.add(reads, this)];
  }

  evaluate(cause?: Cause): void {
    if (this.allowed() === false) this.owe(true);
    this.runs.evaluate();
    this.apply(this.rule.services.context.clock.now(), cause?.personAtMs);
  }

  nextRunMs(): number | undefined {
    return this.alarm.nextMs;
  }

  stop(): void {
    for (const cancel of this.cancels) cancel();
  }

  private readonly allowed = (): boolean | undefined =>
    this.body.guard ? this.body.guard.evaluate(this.rule.services.facts) : true;

  private apply(slotMs: number, personAtMs?: number): void {
    if (!this.owed || !this.allowed() || this.rule.services.context.view.clock().behind) return;
    const presentMs = latestSlot(this.alarm.slots, slotMs - LOOK_BACK_MS, slotMs) ?? slotMs;
    const entry = this.body.entries.findLast(({ slots }) => slots(presentMs - 1) === presentMs);
    if (
      entry &&
      this.runs.make(entry.steps, { origin: "timetable", slotMs, personAtMs, wanted: this.allowed })
    )
      this.owe(false);
  }

  private owe(owed: boolean): void {
    if (this.owed !== owed) this.rule.remember(this.key, owed);
    this.owed = owed;
  }
}
