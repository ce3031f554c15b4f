import type { Cancel } from "../model/clock.js";
import { MINUTE_MS } from "../model/duration.js";
import { type BatteryMode, ENERGY_UPDATED, type Goal } from "../model/energy.js";
import type { PlannerContext } from "./context.js";
import { Driver } from "./driver.js";
import { Facts } from "./facts.js";
import type { StoredGoal } from "./goals/goal.js";
import { Goals } from "./goals/goals.js";
import { QUARTER_MS, quarterOf } from "./quarters.js";
import { noSchedule, type Schedule, Scheduler } from "./scheduler.js";
import { Serial } from "./serial.js";
import { Market } from "./sources/market.js";
import { listenForTriggers } from "./triggers.js";
import type { TimedSlot } from "./why.js";
import { Words } from "./words.js";

/** Devices and services need a moment after a start or a blip. Only a longer lack of a plan is worth a notice. */
const PATIENCE_MS = 5 * MINUTE_MS;

/** Plans each quarter-hour and whenever an input changes, and has the driver follow the plan. */
export class Planner {
  readonly words: Words;
  readonly market: Market;
  readonly scheduler: Scheduler;
  readonly goals: Goals;
  readonly driver: Driver;
  readonly facts: Facts;
  schedule: Schedule = noSchedule("The first plan is being made.");

  private readonly planning: Serial;
  private readonly driving: Serial;
  private readonly stopping = new AbortController();
  private listeners: Cancel[] = [];
  private cancelWake: Cancel = () => {};
  private cancelNotice?: Cancel;
  private settlingUntilMs = 0;

  constructor(private readonly context: PlannerContext) {
    const { settings, timeZone, place, keyValues, log } = context;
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
    this.goals = new Goals(context, (timeMs) => this.market.import.at(timeMs), this.words);
    this.driver = new Driver(context, () => this.announce());
    this.scheduler = new Scheduler(context, this.market, this.goals, this.words, this.stopping.signal);
    const plannedModeAt = (timeMs: number): BatteryMode | undefined => this.slotAt(timeMs)?.command.mode;
    this.facts = new Facts(context, this.market, this.scheduler.ledger, plannedModeAt);
  }

  async start(): Promise<void> {
    const replan = (): void => void this.planning.run();
    this.settlingUntilMs = this.context.clock.monotonic() + PATIENCE_MS;
    this.listeners = listenForTriggers(this.context, this, replan);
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

  slotAt(timeMs: number): TimedSlot | undefined {
    return this.schedule.slots.find(({ fromMs }) => fromMs === quarterOf(timeMs));
  }

  private async plan(): Promise<void> {
    if (this.stopping.signal.aborted) return;
    const nowMs = this.context.clock.now();
    // Rules hear of a new price at once, and not only when the plan is ready.
    this.facts.refresh();
    this.schedule = await this.scheduler.make(nowMs, this.schedule);
    if (this.stopping.signal.aborted) return;
    this.noticeFallback();
    this.facts.refresh();
    this.announce();
    void this.driving.run();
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

  private announce(): void {
    this.context.events.emit("broadcast", { method: ENERGY_UPDATED, params: {} });
  }
}
