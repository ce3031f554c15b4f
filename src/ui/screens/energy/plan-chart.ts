import type { EnergyPlan, EnergySlot, ZonePlan } from "../../../model/energy.js";
import type { ChartData, Lane, Line } from "../../chart/chart-data.js";
import { homeNowMs } from "../../state/home-clock.js";
import { degreesWords } from "../../words/rooms.js";
import { wording } from "../../words/wording.js";

type Values = Line["values"];

function isKnown({ values }: Line): boolean {
  return values.some((value) => value !== null);
}

function measuredThenForecast(slots: readonly EnergySlot[], line: Line): Line[] {
  const part = (forecast: boolean): Values =>
    line.values.map((value, index) => ((slots[index]?.forecast ?? false) === forecast ? value : null));
  return [
    { ...line, values: part(false), partial: true },
    { ...line, label: `${line.label} forecast`, values: part(true), partial: true, dashed: true },
  ].filter(isKnown);
}

function zoneLane(
  slots: readonly EnergySlot[],
  { id, temperatures, setpoints, plain_setpoints }: ZonePlan,
): Lane {
  const week: Line = {
    label: "With no plan",
    colour: "slate",
    values: plain_setpoints,
    stepped: true,
    dashed: true,
  };
  return {
    words: degreesWords,
    lines: [
      ...measuredThenForecast(slots, { label: wording.device(id), colour: "ember", values: temperatures }),
      { label: "Target", colour: "blue", values: setpoints, stepped: true },
      { ...week, partial: true },
    ],
  };
}

/** The whole plan on one time axis: the price, the power, one room or tank, and the battery. */
export function planChart({ slots, currency, battery }: EnergyPlan, zone: ZonePlan | undefined): ChartData {
  const column = (name: Exclude<keyof EnergySlot, "start" | "forecast" | "mode">): Values =>
    slots.map((slot) => slot[name] ?? null);
  const heating = slots.map(({ rooms_w, water_w }) =>
    (rooms_w ?? water_w) === undefined ? null : (rooms_w ?? 0) + (water_w ?? 0),
  );
  const price: Lane = {
    words: (amount) => wording.money(amount, currency),
    lines: [
      { label: "Per kWh", colour: "blue", values: column("import_price"), stepped: true, filled: true },
    ],
  };
  const power: Lane = {
    words: (watts) => wording.amount(watts, "W"),
    lines: [
      ...measuredThenForecast(slots, { label: "Sun", colour: "gold", values: column("pv_w"), filled: true }),
      ...measuredThenForecast(slots, { label: "Use", colour: "slate", values: column("load_w") }),
      ...measuredThenForecast(slots, { label: "Heating", colour: "ember", values: heating, filled: true }),
    ],
  };
  const charge: Lane = {
    range: [0, 100],
    words: (percent) => wording.amount(percent, "%"),
    lines: [
      { label: "Battery", colour: "green", values: column("soc"), filled: true },
      { label: "Planned", colour: "green", values: column("planned_soc"), dashed: true },
    ],
  };
  const lanes = [price, power, zone && zoneLane(slots, zone), battery ? charge : undefined];
  return {
    timesMs: slots.map(({ start }) => Date.parse(start)),
    lanes: lanes.filter((lane): lane is Lane => lane?.lines.some(isKnown) === true),
    nowMs: homeNowMs(),
  };
}
