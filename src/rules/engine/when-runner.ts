import type { Cancel } from "../../model/clock.js";
import { anySlots, type Slots } from "../../model/slots.js";
import { Timer } from "../../model/timer.js";
import { FIGHT_WINDOW_MS } from "../../reconcile/target.js";
import { conditionOf, type Skip, skipKey } from "../explain-rule.js";
import { joinReads, type Reads } from "../facts.js";
import { type PressTrigger, readsOfSteps, type StateTrigger, type WhenBody } from "../rule.js";
import type { Alarm } from "./alarms.js";
import { Edge } from "./edge.js";
import { noteOnRule } from "./notes.js";
import type { Runner, RunningRule } from "./running-rule.js";
import { Runs } from "./runs.js";
import { AS_IT_STANDS, type Cause } from "./watchers.js";

/** Runs a `when` rule: on a schedule, on a crossing or on a press, if its `if` is true then. */
export class WhenRunner implements Runner {
  private readonly cancels: Cancel[] = [];
  private readonly edges: Edge[] = [];
  private alarm?: Alarm;
  private readonly runs: Runs;
  private readonly reads: Reads;
  private readonly devices: readonly string[];
  /** A slot that came due at a start, before the devices that the rule reads had reported. */
  private dueMs?: number;
  private readonly firstReports: Timer;
  private firedMs = -Infinity;
  private hasSkipped: boolean;

  constructor(
    private readonly rule: RunningRule,
    private readonly member: string,
    private readonly body: WhenBody,
  ) {
    this.runs = new Runs(rule, member, this.allowed);
    this.hasSkipped = rule.recall(skipKey(member)) !== undefined;
    this.reads = joinReads([body.guard, readsOfSteps(body.steps)]);
    this.devices = body.steps.flatMap((step) => (step.type === "action" && step.request.device) || []);
    this.firstReports = new Timer(rule.services.context.clock, () => this.runIfDue());
    body.triggers.forEach((trigger, index) => {
      if (trigger.type === "state") this.watch(trigger, `${member}/edge/${index}`);
      if (trigger.type === "press") this.listen(trigger);
    });
    const schedules = body.triggers.flatMap((trigger) => (trigger.type === "time" ? [trigger.slots] : []));
    if (schedules.length > 0) this.schedule(anySlots(schedules), `${member}/cursor`);
  }

  evaluate(): void {
    for (const edge of this.edges) edge.evaluate(AS_IT_STANDS);
  }

  nextRunMs(): number | undefined {
    return this.alarm?.nextMs;
  }

  stop(): void {
    for (const cancel of this.cancels) cancel();
    for (const edge of this.edges) edge.stop();
    this.firstReports.clear();
  }

  private readonly allowed = (): boolean | undefined =>
    this.body.guard ? this.body.guard.evaluate(this.rule.services.facts) : true;

  private schedule(slots: Slots, key: string): void {
    const { alarms, watchers } = this.rule.services;
    this.alarm = {
      slots,
      catchUpMs: this.body.catchUpMs,
      cursorMs: this.rule.recall(key),
      remember: (cursorMs) => this.rule.remember(key, cursorMs),
      ring: (slotMs) => {
        this.dueMs = slotMs;
        this.runIfDue();
      },
    };
    const evaluate = (): void => {
      this.runIfDue();
      this.runs.evaluate();
    };
    this.cancels.push(alarms.add(this.alarm), watchers.add(this.reads, { evaluate }));
  }

  private runIfDue(): void {
    const slotMs = this.dueMs;
    if (slotMs === undefined) return;
    const { watchers } = this.rule.services;
    const allowed = this.allowed();
    const { steps, catchUpMs: lateMs } = this.body;
    this.dueMs = undefined;
    const ran =
      allowed && this.runs.make(steps, { origin: "schedule", slotMs, lateMs, wanted: this.allowed });
    this.noteTry(ran, allowed);
    if (ran || allowed === false) return;
    const waitMs = Math.max(0, ...[...this.reads].map((read) => watchers.awaitedForMs(read)));
    if (waitMs === 0) {
      this.noteUnknown();
      return;
    }
    this.dueMs = slotMs;
    this.firstReports.set(waitMs);
  }

  private watch(trigger: StateTrigger, key: string): void {
    const { watchers, facts } = this.rule.services;
    // Starts as true, since the trigger may have fired before a restart and left a card to withdraw.
    let fired = true;
    const wanted = (): boolean => trigger.condition.evaluate(facts) !== false;
    const backOff = new Timer(this.rule.services.context.clock, () => this.fire(wanted));
    const edge = new Edge(this.rule, key, trigger, {
      fire: (cause) => {
        fired = true;
        const waitMs = this.countFiring(trigger, cause);
        if (waitMs === 0) this.fire(wanted, cause.personAtMs);
        else backOff.set(waitMs);
      },
      ended: () => {
        backOff.clear();
        if (fired) this.rule.withdraw(this.devices);
        fired = false;
      },
    });
    this.edges.push(edge);
    this.cancels.push(watchers.add(trigger.condition.reads, edge), () => backOff.clear());
  }

  /** Returns how long this firing must wait. A rule that keeps resetting the value it watches counts as in a fight. */
  private countFiring({ watches, forMs }: StateTrigger, cause: Cause): number {
    const { clock, view } = this.rule.services.context;
    const again = clock.monotonic() - this.firedMs < FIGHT_WINDOW_MS;
    this.firedMs = clock.monotonic();
    const waitMs = this.rule.countRun(cause);
    if (waitMs > 0 || !again || !watches || forMs > 0 || cause.commanded) return waitMs;
    const { device, property } = watches;
    const putsBack = this.body.steps.some(
      (step) =>
        step.type === "action" &&
        step.request.device === device &&
        property in { ...step.request.params, ...step.computed },
    );
    const isFight = putsBack && view.holds(device).length === 0 && !this.rule.leavesAlone(device);
    return isFight ? this.rule.services.reconciler.countRound(this.rule, device) : 0;
  }

  private listen({ device, property, value }: PressTrigger): void {
    const cancel = this.rule.services.watchers.add(new Set([device]), {
      pressed: (press) => {
        if ((property ?? press.property) === press.property && (value ?? press.value) === press.value) {
          // Date the press 1 ms ahead, so that it passes even a hold that began in this millisecond.
          this.fire(() => true, this.rule.services.context.clock.now() + 1);
        }
      },
    });
    this.cancels.push(cancel);
  }

  private fire(wanted: () => boolean, personAtMs?: number): void {
    const allowed = this.allowed();
    const slotMs = this.rule.services.context.clock.now();
    const ran = allowed && this.runs.make(this.body.steps, { origin: "edge", slotMs, personAtMs, wanted });
    this.noteTry(ran, allowed);
    if (!ran && allowed !== false) this.noteUnknown();
  }

  /** Keeps why the latest try did not run, since the values will have moved on by the time that somebody asks. */
  private noteTry(ran: boolean | undefined, allowed: boolean | undefined): void {
    if (ran && !this.hasSkipped) return;
    const { facts, context } = this.rule.services;
    const guard = allowed || !this.body.guard ? undefined : conditionOf("if", this.body.guard, facts);
    this.hasSkipped = !ran;
    this.rule.remember(
      skipKey(this.member),
      ran ? undefined : ({ atMs: context.clock.now(), guard } satisfies Skip),
    );
  }

  private noteUnknown(): void {
    const note = "was due, but did not run: a value that it reads was unknown.";
    noteOnRule(this.rule.services.context.audit, this.rule.id, this.devices, { event: "skipped", note });
  }
}
