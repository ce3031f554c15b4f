import type { HomeView } from "../model/device.js";
import { type History, readingsOf } from "../model/history.js";
import { byQuarter, type Span, type Stretch } from "./quarters.js";
import type { EnergySettings, MeterSettings } from "./settings.js";

export function numbersOf(history: History, device: string, property: string, stretch: Stretch): Span[] {
  return readingsOf(history, device, property, stretch).filter(
    (span): span is Span => typeof span.value === "number",
  );
}

/** A meter's mean in each quarter-hour, in watts. */
export function meansOf(
  history: History,
  { device, property, multiply }: MeterSettings,
  stretch: Stretch,
): Map<number, number> {
  const spans = numbersOf(history, device, property, stretch);
  return byQuarter(
    spans.map((span) => ({ ...span, value: span.value * multiply })),
    stretch,
  );
}

export function valueAt<Item extends Stretch & { value: unknown }>(
  spans: readonly Item[],
  timeMs: number,
): Item["value"] | undefined {
  return spans.find(({ fromMs, untilMs }) => fromMs <= timeMs && timeMs < untilMs)?.value;
}

/** Load less PV at this moment, if the meters say. */
export function presentNetKw(
  home: HomeView,
  { load, pv, grid, battery }: EnergySettings,
): number | undefined {
  const read = (meter: MeterSettings | undefined): number => {
    const value = meter && home.device(meter.device)?.state[meter.property];
    return meter && typeof value === "number" ? value * meter.multiply : Number.NaN;
  };
  const flowW = battery ? read({ device: battery.device, property: "flow_w", multiply: 1 }) : 0;
  const netW = load ? read(load) - (pv ? read(pv) : 0) : read(grid) - flowW;
  return Number.isNaN(netW) ? undefined : netW / 1000;
}
