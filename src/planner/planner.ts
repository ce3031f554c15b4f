import type { Cancel } from "../model/clock.js";
import type { DeviceChange } from "../model/device.js";
import { MINUTE_MS } from "../model/duration.js";
import { ENERGY_UPDATED, type Goal } from "../model/energy.js";
import { messageOf } from "../model/errors.js";
import { type BatteryOutcome, BatteryPlanner, NoPlan } from "./battery-plan.js";
import type { PlannerContext } from "./context.js";
import { Driver } from "./driver.js";
import { Facts } from "./facts.js";
import { type Outlook, type StoredGoal, showGoal } from "./goals/goal.js";
import { Goals } from "./goals/goals.js";
import { Ledger } from "./ledger.js";
import { QUARTER_MS, quarterOf } from "./quarters.js";
import { presentNetKw } from "./readings.js";
import { Serial } from "./serial.js";
import { Market } from "./sources/market.js";
import type { Step } from "./step.js";
import type { TimedSlot } from "./why.js";
import { Words } from "./words.js";

/** Devices and services need a moment after a start or a blip. Only a longer lack of a plan is worth a notice. */
const PATIENCE_MS = 5 * MINUTE_MS;

/** The latest plan, for the battery and for every goal. */
export interface Schedule {
  madeAtMs?: number;
  /** Why the battery has no plan, if it has none. */
  fallback?: string;
  slots: TimedSlot[];
  steps: Step[];
  goals: Goal[];
}

/** Plans each quarter-hour and whenever an input changes, and has the driver follow the plan. */
export class Planner {
  readonly words: Words;
  readonly market: Market;
  readonly ledger: Ledger;
  readonly goals: Goals;
  readonly driver: Driver;
  readonly facts: Facts;
  schedule: Schedule = { fallback: "The first plan is being made.", slots: [], steps: [], goals: [] };

  private readonly battery?: BatteryPlanner;
  private readonly planning: Serial;
  private readonly driving: Serial;
  private readonly stopping = new AbortController();
  private listeners: Cancel[] = [];
  private cancelWake: Cancel = () => {};
  private cancelNotice?: Cancel;
  private settlingUntilMs = 0;

  constructor(private readonly context: PlannerContext) {
    const { settings, timeZone, place, history, keyValues, log } = context;
    const onError = (error: unknown): void => log.error({ err: error }, "The planner failed.");
    this.planning = new Serial(() => this.plan(), onError);
    this.driving = new Serial(() => this.drive(), onError);
    this.words = new Words(context.words, timeZone);
    const onChange = (): void => void this.planning.run();
    this.market = new Market(settings, place, {
      ...context,
      currency: settings.currency,
      keyValues: keyValues("energy_sources"),
      onChange,
    });
    this.ledger = new Ledger(settings, history, keyValues("energy_ledger"), this.market);
    this.goals = new Goals(context, (timeMs) => this.market.import.at(timeMs), this.words);
    this.driver = new Driver(context, () => this.announce());
    this.facts = new Facts(context, this.market, this.ledger, (timeMs) => this.slotAt(timeMs)?.command.mode);
    this.battery = settings.battery && new BatteryPlanner(settings.battery, context, this);
  }

  async start(): Promise<void> {
    const { events, clock } = this.context;
    const replan = (): void => void this.planning.run();
    this.settlingUntilMs = clock.monotonic() + PATIENCE_MS;
    this.listeners = [
      events.on("device.changed", (change) => this.mattersToPlan(change) && replan()),
      events.on("policy.changed", replan),
      events.on("clock.changed", replan),
      events.on("token.revoked", replan),
      // Someone may have turned the room up beyond its goal, and the old step would turn it down again.
      events.on("claims.changed", ({ device }) => this.goals.get(device)?.kind === "room" && replan()),
    ];
    await this.market.start();
    replan();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    for (const cancel of [...this.listeners, this.cancelWake]) cancel();
    this.cancelNotice?.();
    this.driver.reconciler.stop();
    await this.market.stop();
    await this.planning.idle();
  }

  /** Resolves when the plans and requests under way are done. */
  async idle(): Promise<void> {
    await this.market.idle();
    await this.planning.idle();
    await this.driving.idle();
    await this.driver.reconciler.idle();
  }

  /** Resolves to the goal as the next plan sees it. */
  async changeGoal(device: string, goal: StoredGoal | undefined): Promise<Goal | undefined> {
    this.goals.set(device, goal);
    await this.planning.run();
    return this.schedule.goals.find(({ id }) => id === device);
  }

  private mattersToPlan({ device, previous, changed, unknown }: DeviceChange): boolean {
    const { battery, load, pv, grid } = this.context.settings;
    const used =
      [battery, load, pv, grid].some((part) => part?.device === device.id) ||
      this.goals.get(device.id) !== undefined;
    const isBack = (name: string): boolean => name in changed && !(name in previous.state);
    // A meter may skip a value often. Its loss waits for the next plan, and its return only ends a fallback.
    const meter = load ?? grid;
    const meterIsBack =
      meter?.device === device.id && isBack(meter.property) && !this.slotAt(this.context.clock.now());
    const gainedSight = isBack("soc") || isBack("temperature") || meterIsBack;
    const lostSight = ["soc", "temperature", "reserve"].some((name) => unknown.includes(name));
    const changesPlan =
      device.available !== previous.available || "reserve" in changed || "setpoint" in changed;
    return used && (changesPlan || gainedSight || lostSight || this.overloadsGrid());
  }

  /** A car or a cooker may come on in the middle of a charge. */
  private overloadsGrid(): boolean {
    const { home, settings } = this.context;
    if (settings.max_import_w === undefined) return false;
    const slot = this.slotAt(this.context.clock.now());
    if (slot?.command.mode !== "charge") return false;
    return slot.command.powerKw + (presentNetKw(home, settings) ?? 0) > settings.max_import_w / 1000 + 1e-6;
  }

  private async plan(): Promise<void> {
    if (this.stopping.signal.aborted) return;
    const nowMs = this.context.clock.now();
    // Rules hear of a new price at once, and not only when the plan is ready.
    this.facts.refresh();
    try {
      this.schedule = await this.makeSchedule(nowMs);
    } catch (error) {
      this.schedule = { madeAtMs: nowMs, fallback: this.failure(error), slots: [], steps: [], goals: [] };
    }
    if (this.stopping.signal.aborted) return;
    this.noticeFallback();
    this.facts.refresh();
    this.announce();
    void this.driving.run();
  }

  private async makeSchedule(nowMs: number): Promise<Schedule> {
    if (this.context.view.clock().behind) throw new NoPlan("The clock is wrong.");
    await this.ledger.catchUp(nowMs);
    const goals = this.goals.all();
    let outcome: BatteryOutcome | undefined;
    let fallback: string | undefined;
    try {
      outcome = await this.battery?.plan(
        nowMs,
        goals.find((goal) => goal.kind === "battery"),
        this.stopping.signal,
      );
    } catch (error) {
      fallback = this.failure(error);
    }
    const outlooks = goals.map((goal) => {
      const ofBattery: Outlook = { status: "waiting_for_prices", ...outcome?.outlook, steps: [] };
      return { goal, outlook: goal.kind === "battery" ? ofBattery : this.goals.plan(goal, nowMs) };
    });
    const steps = [...(outcome?.steps ?? []), ...outlooks.flatMap(({ outlook }) => outlook.steps)];
    return {
      madeAtMs: nowMs,
      fallback,
      slots: outcome?.slots ?? [],
      steps: steps.sort((one, other) => one.fromMs - other.fromMs),
      goals: outlooks.map(({ goal, outlook }) => showGoal(goal, outlook, this.words)),
    };
  }

  private failure(error: unknown): string {
    if (error instanceof NoPlan) return error.message;
    if (!this.stopping.signal.aborted)
      this.context.log.error({ err: error }, `Planning failed: ${messageOf(error)}`);
    return "Planning failed. The log says why.";
  }

  /** One notice for each stretch without a plan. */
  private noticeFallback(): void {
    const { clock, notify, settings } = this.context;
    if (!this.schedule.fallback) {
      this.cancelNotice?.();
      this.cancelNotice = undefined;
      return;
    }
    this.cancelNotice ??= clock.after(PATIENCE_MS, () => {
      const left = settings.battery
        ? [
            `${this.context.words.device(settings.battery.device)} is left in auto until there is a plan again.`,
          ]
        : [];
      const message = [this.schedule.fallback, ...this.market.faults(), ...left].join(" ");
      notify({ event: "planner", title: "The planner has no plan", message, subject: "fallback" });
    });
  }

  private async drive(): Promise<void> {
    // A plan under way has seen something that the last one had not.
    await this.planning.idle();
    if (this.stopping.signal.aborted) return;
    const { clock } = this.context;
    const { fallback, steps } = this.schedule;
    this.wakeLater();
    // Just after a restart the devices have not reported yet. Ending a running charge then would only restart it.
    if (fallback && steps.length === 0 && clock.monotonic() < this.settlingUntilMs) return;
    this.settlingUntilMs = 0;
    const active = this.goals.all().map(({ device }) => device);
    this.driver.carryOut(steps.filter(({ goal }) => goal === undefined || active.includes(goal)));
  }

  /** At the next quarter-hour or edge of a step, and each minute during a step, whose goal may have ended. */
  private wakeLater(): void {
    const { clock } = this.context;
    const nowMs = clock.now();
    const { steps, madeAtMs = nowMs } = this.schedule;
    const watchful = this.settlingUntilMs > 0 || steps.some(({ fromMs }) => fromMs <= nowMs);
    const edges = steps
      .flatMap(({ fromMs, untilMs }) => [fromMs, untilMs])
      .filter((edgeMs) => edgeMs > nowMs);
    const nextMs = Math.min(
      quarterOf(madeAtMs) + QUARTER_MS,
      nowMs + (watchful ? MINUTE_MS : QUARTER_MS),
      ...edges,
    );
    this.cancelWake();
    this.cancelWake = clock.after(nextMs - nowMs, () => {
      void (quarterOf(clock.now()) === quarterOf(madeAtMs) ? this.driving : this.planning).run();
    });
  }

  private slotAt(timeMs: number): TimedSlot | undefined {
    return this.schedule.slots.find(({ fromMs }) => fromMs === quarterOf(timeMs));
  }

  private announce(): void {
    this.context.events.emit("broadcast", { method: ENERGY_UPDATED, params: {} });
  }
}
