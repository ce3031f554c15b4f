import type { ZoneSettings } from "../model/climate.js";
import { isoTime } from "../model/clock.js";
import { DAY_MS, HOUR_MS } from "../model/duration.js";
import type { EnergyPlan, EnergySavings, EnergySlot, PlannedChange } from "../model/energy.js";
import { roundToStep } from "../model/rounding.js";
import { byHour } from "../model/weather.js";
import { noSavings, PLANNER_OFF } from "./commands.js";
import type { PlannerContext } from "./context.js";
import { spanAt } from "./heat/plain-slots.js";
import { zoneReport } from "./heat/report.js";
import { lowest, mean, sum } from "./numbers.js";
import { HORIZON_HOURS } from "./optimiser/plan.js";
import type { Planner } from "./planner.js";
import { joined, QUARTER_HOURS, quarterOf, quartersIn, type Stretch } from "./quarters.js";
import { savingsOf } from "./savings.js";
import { placeIn } from "./scheduler.js";
import type { Step } from "./step.js";

/** The plan and the record, as the app and the API show them. */
export class Report {
  constructor(
    private readonly context: PlannerContext,
    private readonly planner: Planner,
  ) {}

  plan(): EnergyPlan {
    const { settings, clock, hasTariff, weather } = this.context;
    const { schedule, scheduler, market, driver } = this.planner;
    const startMs = quarterOf(clock.now());
    const ahead = quartersIn({ fromMs: startMs, untilMs: startMs + HORIZON_HOURS * HOUR_MS });
    const behind = quartersIn({ fromMs: startMs - DAY_MS, untilMs: startMs });
    const hourAt = byHour([...weather.past(startMs - DAY_MS - HOUR_MS, startMs), ...weather.forecast()]);
    const unpricedMs = ahead.find((timeMs) => market.import.at(timeMs) === undefined);
    // A change of power within a charge, or a step of a ramp, is no news to a person.
    const changes = [...new Set(schedule.steps.map(({ device }) => device))]
      .flatMap((device) =>
        joined(
          schedule.steps.filter((step) => step.device === device && step.untilMs > clock.now()),
          (one, other) =>
            one.params.mode === other.params.mode &&
            one.goal === other.goal &&
            (!("setpoint" in one.params) || one.why === other.why),
        ),
      )
      .sort((one, other) => one.fromMs - other.fromMs);
    return {
      status: !hasTariff ? "off" : schedule.fallback ? "fallback" : "planning",
      detail: [this.status(), ...driver.obstacles(), ...market.faults()].join(" "),
      currency: settings.currency,
      battery: settings.battery?.device,
      made_at: schedule.madeAtMs === undefined ? undefined : isoTime(schedule.madeAtMs),
      prices_until: unpricedMs === undefined ? undefined : isoTime(unpricedMs),
      slots: [...behind, ...ahead].map((timeMs) => ({
        ...(timeMs < startMs ? this.pastSlot(timeMs) : this.comingSlot(timeMs, timeMs === startMs)),
        ...(!hasTariff && { import_price: undefined, export_price: undefined }),
        rooms_w: this.zonesW("room", timeMs, timeMs < startMs),
        water_w: this.zonesW("water_heater", timeMs, timeMs < startMs),
        outdoor_c: rounded(hourAt(timeMs)?.outdoorC, 0.1),
      })),
      zones: schedule.zones.map((zone) =>
        zoneReport(zone, schedule, [...behind, ...ahead], scheduler.draws, this.context),
      ),
      changes: changes.map((change) => this.change(change)),
      goals: schedule.goals,
      credits: market.credits(),
    };
  }

  savings(days: number): EnergySavings {
    const { settings, clock, timeZone } = this.context;
    const { currency } = settings;
    const { market, scheduler } = this.planner;
    const { ledger, battery } = scheduler;
    if (!battery && scheduler.zones.length === 0) return noSavings(currency);
    const nowMs = clock.now();
    // Whole days, or a morning's figure would value a full battery at the night's price.
    const usualPrices = quartersIn({ fromMs: nowMs - 6 * DAY_MS, untilMs: nowMs + DAY_MS }).flatMap(
      (timeMs) => ledger.at(timeMs)?.price ?? market.priceAt(timeMs) ?? [],
    );
    return {
      currency,
      ...savingsOf((timeMs) => ledger.at(timeMs), battery?.model(), { days, nowMs, timeZone, usualPrices }),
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
      params:
        moves && "power_w" in params
          ? { ...params, power_w: meanW() }
          : (this.furthest(device, { fromMs, untilMs }) ?? params),
      energy_kwh: moves ? roundToStep(energyKwh, 0.01) : undefined,
      why,
      obstacle: fromMs <= clock.now() ? driver.obstacle(device) : undefined,
      goal,
    };
  }

  /** The setpoint of a zone's stretch that is furthest from its week. */
  private furthest(device: string, { fromMs, untilMs }: Stretch): Step["params"] | undefined {
    const { zones, steps } = this.planner.schedule;
    const zone = zones.find(({ id }) => id === device);
    const within = steps.filter(
      (step) => step.device === device && step.untilMs > fromMs && step.fromMs < untilMs,
    );
    const gap = (step: Step): number =>
      Math.abs(Number(step.params.setpoint) - Number(spanAt(zone?.spans ?? [], step.untilMs - 1)?.setpoint));
    return zone && lowest(within, (step) => -gap(step))?.params;
  }

  private zonesW(kind: ZoneSettings["kind"], startMs: number, isPast: boolean): number | undefined {
    const { schedule, scheduler } = this.planner;
    const drawn = schedule.zones
      .filter(({ id }) => this.context.zones[id]?.kind === kind)
      .flatMap(({ id, slots, input }) =>
        isPast
          ? (scheduler.draws.kwAt(id, startMs) ?? [])
          : input?.model.fullKw
            ? (slots?.[placeIn(schedule, startMs)]?.kw ?? [])
            : [],
      );
    return drawn.length > 0 ? Math.round(1000 * sum(drawn)) : undefined;
  }

  private status(): string {
    const { settings, hasTariff } = this.context;
    const { battery } = settings;
    const { fallback, steps, zones } = this.planner.schedule;
    if (!hasTariff) return PLANNER_OFF.plan().detail;
    if (!battery)
      return (
        fallback ??
        `The planner has no battery, and works on ${zones.length > 0 ? "heating and goals" : "goals alone"}.`
      );
    const name = this.context.words.device(battery.device);
    if (fallback) return `${fallback} ${name} is left in auto.`;
    return steps.some(({ device }) => device === battery.device)
      ? `The planner steers ${name}, and leaves it in auto between its changes.`
      : `At the known prices, auto is best for ${name}.`;
  }

  private pastSlot(startMs: number): EnergySlot {
    const { scheduler, market } = this.planner;
    const { price, loadW, pvW, mode, soc, plannedSoc } = scheduler.ledger.at(startMs) ?? {};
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
    const expected = schedule.house[placeIn(schedule, startMs)];
    const soc = present && settings.battery ? home.device(settings.battery.device)?.state.soc : undefined;
    return {
      start: isoTime(startMs),
      forecast: true,
      import_price: market.import.at(startMs),
      export_price: market.export.at(startMs),
      load_w: rounded(expected && expected.loadKw * 1000, 1),
      pv_w: rounded(expected ? expected.pvKw * 1000 : market.pvForecastWAt(startMs), 1),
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
