import { isoTime } from "../model/clock.js";
import { DAY_MS, HOUR_MS } from "../model/duration.js";
import type { EnergyPlan, EnergySavings, EnergySlot, PlannedChange } from "../model/energy.js";
import { roundToStep } from "../model/rounding.js";
import { modelOf } from "./battery-plan.js";
import { noSavings } from "./commands.js";
import type { PlannerContext } from "./context.js";
import { mean, sum } from "./numbers.js";
import { HORIZON_HOURS } from "./optimiser/plan.js";
import type { Planner } from "./planner.js";
import { joined, QUARTER_HOURS, quarterOf, quartersIn } from "./quarters.js";
import { savingsOf } from "./savings.js";
import type { Step } from "./step.js";

/** The plan and the record, as the app and the API show them. */
export class Report {
  constructor(
    private readonly context: PlannerContext,
    private readonly planner: Planner,
  ) {}

  plan(): EnergyPlan {
    const { settings, clock } = this.context;
    const { schedule, market, driver } = this.planner;
    const startMs = quarterOf(clock.now());
    const ahead = quartersIn({ fromMs: startMs, untilMs: startMs + HORIZON_HOURS * HOUR_MS });
    const unpricedMs = ahead.find((timeMs) => market.import.at(timeMs) === undefined);
    // A change of power within a charge is no news to a person.
    const changes = [...new Set(schedule.steps.map(({ device }) => device))]
      .flatMap((device) =>
        joined(
          schedule.steps.filter((step) => step.device === device && step.untilMs > clock.now()),
          (one, other) => one.params.mode === other.params.mode && one.goal === other.goal,
        ),
      )
      .sort((one, other) => one.fromMs - other.fromMs);
    return {
      status: schedule.fallback ? "fallback" : "planning",
      detail: [this.status(), ...driver.obstacles(), ...market.faults()].join(" "),
      currency: settings.currency,
      battery: settings.battery?.device,
      made_at: schedule.madeAtMs === undefined ? undefined : isoTime(schedule.madeAtMs),
      prices_until: unpricedMs === undefined ? undefined : isoTime(unpricedMs),
      slots: [
        ...quartersIn({ fromMs: startMs - DAY_MS, untilMs: startMs }).map((timeMs) => this.pastSlot(timeMs)),
        ...ahead.map((timeMs) => this.comingSlot(timeMs, timeMs === startMs)),
      ],
      changes: changes.map((change) => this.change(change)),
      goals: schedule.goals,
      credits: market.credits(),
    };
  }

  savings(days: number): EnergySavings {
    const { settings, clock, timeZone, home } = this.context;
    const { battery, currency } = settings;
    if (!battery) return noSavings(currency);
    const model = modelOf(battery, home.device(battery.device));
    const { ledger, market } = this.planner;
    const nowMs = clock.now();
    // Whole days, or a morning's figure would value a full battery at the night's price.
    const usualPrices = quartersIn({ fromMs: nowMs - 6 * DAY_MS, untilMs: nowMs + DAY_MS }).flatMap(
      (timeMs) => ledger.at(timeMs)?.price ?? market.priceAt(timeMs) ?? [],
    );
    return {
      currency,
      ...savingsOf((timeMs) => ledger.at(timeMs), model, { days, nowMs, timeZone, usualPrices }),
    };
  }

  /** Its figures are those of its whole stretch, and not of its first step. */
  private change({ device, fromMs, untilMs, params, why, goal }: Step): PlannedChange {
    const { settings, clock } = this.context;
    const { schedule, driver } = this.planner;
    const moves = device === settings.battery?.device && params.mode !== "hold";
    const slots = moves
      ? schedule.slots.filter((slot) => fromMs <= slot.fromMs && slot.fromMs < untilMs)
      : [];
    const meanW = (): number => Math.round(1000 * mean(slots.map(({ command }) => command.powerKw)));
    const energyKwh = sum(slots.map(({ flowKw }) => Math.abs(flowKw))) * QUARTER_HOURS;
    return {
      device,
      from: isoTime(fromMs),
      until: isoTime(untilMs),
      params: moves && "power_w" in params ? { ...params, power_w: meanW() } : params,
      energy_kwh: moves ? roundToStep(energyKwh, 0.01) : undefined,
      why,
      obstacle: fromMs <= clock.now() ? driver.obstacle(device) : undefined,
      goal,
    };
  }

  private status(): string {
    const { battery } = this.context.settings;
    const { fallback, steps } = this.planner.schedule;
    if (!battery) return fallback ?? "The planner has no battery, and works on goals alone.";
    const name = this.context.words.device(battery.device);
    if (fallback) return `${fallback} ${name} is left in auto.`;
    return steps.some(({ device }) => device === battery.device)
      ? `The planner steers ${name}, and leaves it in auto between its changes.`
      : `At the known prices, auto is best for ${name}.`;
  }

  private pastSlot(startMs: number): EnergySlot {
    const { ledger, market } = this.planner;
    const { price, loadW, pvW, mode, soc, plannedSoc } = ledger.at(startMs) ?? {};
    return {
      start: isoTime(startMs),
      import_price: price?.import ?? market.import.at(startMs),
      export_price: price?.export ?? market.export.at(startMs),
      load_w: rounded(loadW, 1),
      pv_w: rounded(pvW, 1),
      mode,
      planned_soc: rounded(plannedSoc, 0.1),
      soc,
    };
  }

  private comingSlot(startMs: number, present: boolean): EnergySlot {
    const { settings, home } = this.context;
    const { schedule, market } = this.planner;
    const planned = schedule.slots.find(({ fromMs }) => fromMs === startMs);
    const soc = present && settings.battery ? home.device(settings.battery.device)?.state.soc : undefined;
    return {
      start: isoTime(startMs),
      forecast: true,
      import_price: market.import.at(startMs),
      export_price: market.export.at(startMs),
      load_w: rounded(planned && planned.loadKw * 1000, 1),
      pv_w: rounded(planned ? planned.pvKw * 1000 : market.pvForecastWAt(startMs), 1),
      mode: planned?.priced ? planned.command.mode : undefined,
      planned_soc: rounded(
        planned && settings.battery && (100 * planned.storedKwh) / settings.battery.capacity_kwh,
        0.1,
      ),
      soc: typeof soc === "number" ? soc : undefined,
    };
  }
}

function rounded(value: number | undefined, step: number): number | undefined {
  return value === undefined ? undefined : roundToStep(value, step);
}
