import { HOUR_MS } from "../model/duration.js";
import type { Goal } from "../model/energy.js";
import { messageOf } from "../model/errors.js";
import { own } from "../model/json.js";
import { type BatteryOutcome, BatteryPlanner, NoPlan } from "./battery-plan.js";
import type { PlannerContext } from "./context.js";
import { Draws } from "./draws.js";
import { type BatteryGoal, type Outlook, type StoredGoal, showGoal } from "./goals/goal.js";
import type { Goals } from "./goals/goals.js";
import { Headroom } from "./goals/headroom.js";
import { weatherAhead } from "./heat/plain-slots.js";
import { zoneSteps } from "./heat/steps.js";
import type { ZoneSlot } from "./heat/zone-plan.js";
import { type Prepared, ZonePlanner } from "./heat/zone-planner.js";
import { type Entry, Ledger } from "./ledger.js";
import { sum } from "./numbers.js";
import type { HouseInput, HousePlan } from "./optimiser/house.js";
import { type BatteryInput, HORIZON_HOURS } from "./optimiser/plan.js";
import { QUARTER_MS, quarterOf, quartersIn } from "./quarters.js";
import { siteInput, usualKw } from "./site.js";
import type { Market } from "./sources/market.js";
import { type Step, withGoalSteps } from "./step.js";
import type { TimedSlot } from "./why.js";
import type { Words } from "./words.js";

/** The latest plan: for the battery, the rooms and tanks, and every goal. */
export interface Schedule {
  madeAtMs?: number;
  /** Why the battery has no plan, if it has none. */
  fallback?: string;
  /** The battery's. */
  slots: TimedSlot[];
  /** From the quarter-hour of `madeAtMs` on, as are the zones' slots. */
  house: HousePlan["slots"];
  zones: (Prepared & { slots?: ZoneSlot[] })[];
  steps: Step[];
  goals: Goal[];
}

export function noSchedule(fallback: string, madeAtMs?: number): Schedule {
  return { madeAtMs, fallback, slots: [], house: [], zones: [], steps: [], goals: [] };
}

/** A quarter-hour's place in a schedule's `house`, and in its zones' slots. */
export function placeIn({ madeAtMs = 0 }: Schedule, startMs: number): number {
  return (startMs - quarterOf(madeAtMs)) / QUARTER_MS;
}

/** Keeps the home's records, and makes one schedule from them. Whatever cannot be planned is left out of it. */
export class Scheduler {
  readonly ledger: Ledger;
  readonly draws: Draws;
  readonly battery?: BatteryPlanner;
  readonly zones: readonly ZonePlanner[];

  constructor(
    private readonly context: PlannerContext,
    readonly market: Market,
    private readonly goals: Goals,
    readonly words: Words,
    private readonly stopping: AbortSignal,
  ) {
    const { settings, history, keyValues } = context;
    this.draws = new Draws(context);
    this.zones = Object.entries(context.zones).map(
      ([id, zone]) => new ZonePlanner(id, zone, context, this.draws),
    );
    this.ledger = new Ledger(settings, history, keyValues("energy_ledger"), market, (ms) => this.zonesAt(ms));
    this.battery = settings.battery && new BatteryPlanner(settings.battery, context, this);
  }

  /** It never rejects. */
  async make(nowMs: number, last: Schedule): Promise<Schedule> {
    try {
      if (this.context.view.clock().behind) throw new NoPlan("The clock is wrong.");
      const goals = this.goals.all();
      const plugs = goals.flatMap(({ kind, device }) => (kind === "plug" ? device : []));
      await this.draws.catchUp(nowMs, plugs);
      if (this.context.hasTariff) await this.ledger.catchUp(nowMs);
      return await this.schedule(nowMs, goals, plugs, last);
    } catch (error) {
      return noSchedule(this.failure(error), nowMs);
    }
  }

  private async schedule(
    nowMs: number,
    goals: StoredGoal[],
    plugs: string[],
    last: Schedule,
  ): Promise<Schedule> {
    const { context, market, draws } = this;
    const startMs = quarterOf(nowMs);
    const ahead = quartersIn({ fromMs: startMs, untilMs: startMs + HORIZON_HOURS * HOUR_MS });
    const weather = weatherAhead(context.weather, ahead);
    const isPriced = market.priceAt(startMs) !== undefined;
    const prepared = this.zones.map((zone) =>
      zone.prepare(ahead, weather, isPriced ? undefined : "The present price is unknown."),
    );
    const zones = prepared.flatMap(({ input }) => input ?? []);
    const drawing = zones.flatMap(({ id, model }) => (model.fullKw ? id : []));
    // Weeks of history are gathered only for a plan that has a use for them.
    const isLimited = plugs.length > 0 && context.settings.max_import_w !== undefined;
    const needsSite = context.hasTariff && (this.battery !== undefined || zones.length > 0 || isLimited);
    const site = needsSite ? siteInput(context, this, ahead, [...drawing, ...plugs]) : undefined;

    const headroom = new Headroom(site, startMs, () => sum(drawing.map((id) => usualKw(draws, id, startMs))));
    const outlooks = new Map<StoredGoal, Outlook>(
      goals.flatMap((goal) =>
        goal.kind === "battery" ? [] : [[goal, this.goals.plan(goal, nowMs, headroom)]],
      ),
    );
    const batteryGoal = goals.find((goal) => goal.kind === "battery");
    const buffered = new Map(
      last.slots.map((slot) => [slot.fromMs, slot.priced ? slot.buffered : undefined]),
    );
    const { plan, outcome, fallback } = await this.solve(ahead, batteryGoal, {
      site,
      zones,
      plugsKw: headroom.takenKw,
      buffered: ahead.map((timeMs) => buffered.get(timeMs)),
    });

    const ofBattery: Outlook = { status: "waiting_for_prices", ...outcome?.outlook, steps: [] };
    const steps = [
      ...(outcome?.steps ?? []),
      ...withGoalSteps(
        prepared.flatMap((zone, index) => this.stepsOf(this.zones[index] as ZonePlanner, zone, plan)),
        [...outlooks.values()].flatMap((outlook) => outlook.steps),
      ),
    ];
    return {
      madeAtMs: nowMs,
      fallback,
      slots: outcome?.slots ?? [],
      house: plan?.slots ?? [],
      zones: prepared.map((zone) =>
        plan || !zone.input
          ? { ...zone, slots: own(plan?.zones ?? {}, zone.id) }
          : { ...zone, whyPlain: fallback },
      ),
      steps: steps.sort((one, other) => one.fromMs - other.fromMs),
      goals: goals.map((goal) => showGoal(goal, outlooks.get(goal) ?? ofBattery, this.words)),
    };
  }

  /** The zones are planned also when the battery cannot be. */
  private async solve(
    ahead: readonly number[],
    goal: BatteryGoal | undefined,
    input: HouseInput,
  ): Promise<{ plan?: HousePlan; outcome?: BatteryOutcome; fallback?: string }> {
    let battery: BatteryInput | undefined;
    let fallback: string | undefined;
    try {
      battery = this.battery?.input(ahead, goal);
    } catch (error) {
      fallback = this.failure(error);
    }
    if (!battery && input.zones.length === 0) return { fallback };
    try {
      const plan = await this.context.solve({ ...input, battery }, this.stopping);
      return {
        plan,
        fallback,
        outcome: plan.battery && this.battery?.outcome(plan.battery, Number(ahead[0]), goal),
      };
    } catch (error) {
      return { fallback: this.failure(error) };
    }
  }

  private stepsOf(zone: ZonePlanner, prepared: Prepared, plan: HousePlan | undefined): Step[] {
    const slots = own(plan?.zones ?? {}, zone.id);
    if (!plan || !slots || !prepared.input) return [];
    return zoneSteps(prepared.input, slots, {
      action: zone.action,
      house: plan.slots,
      isPriced: (timeMs) => this.market.priceAt(timeMs) !== undefined,
      maxImportKw: (this.context.settings.max_import_w ?? Infinity) / 1000,
      words: this.words,
      stands: () => zone.stands(prepared),
    });
  }

  private zonesAt(startMs: number): Pick<Entry, "zonesW" | "shiftedW"> {
    const drawn = this.zones.flatMap(({ id }) => this.draws.kwAt(id, startMs) ?? []);
    const shiftedW = Math.round(1000 * sum(this.zones.map((zone) => zone.shiftedKw(startMs))));
    return drawn.length > 0 ? { zonesW: Math.round(1000 * sum(drawn)), shiftedW } : {};
  }

  private failure(error: unknown): string {
    if (error instanceof NoPlan) return error.message;
    if (!this.stopping.aborted)
      this.context.log.error({ err: error }, `Planning failed: ${messageOf(error)}`);
    return "Planning failed. The log says why.";
  }
}
