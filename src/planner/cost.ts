import { HOUR_MS } from "../model/duration.js";
import type { EstimateCost } from "../model/handler.js";
import { sum } from "./numbers.js";
import { lengthMs, piecesOf, type Stretch } from "./quarters.js";

export type PriceAt = (timeMs: number) => number | undefined;

/** What a steady draw costs through a stretch, or undefined if its power or any of its prices is unknown. */
export function costOfDraw(
  watts: number | undefined,
  stretches: readonly Stretch[],
  priceAt: PriceAt,
): number | undefined {
  const pieces = stretches.flatMap(piecesOf);
  const cost =
    (Number(watts) / 1000) *
    sum(pieces.map((piece) => (Number(priceAt(piece.fromMs)) * lengthMs(piece)) / HOUR_MS));
  return Number.isNaN(cost) ? undefined : cost;
}

/**
 * The most that a forced charge can buy from the grid: its power for its whole lease. Sun and a full battery can
 * only make that less, and a negative price gives a cap nothing back.
 */
export function gridChargeCost(
  priceAt: PriceAt,
  fullPowerW: (device: string) => number | undefined,
): EstimateCost {
  return ({ device, params: { power_w }, fromMs, untilMs }) => {
    // Told to charge with no power set, some batteries charge at their highest.
    const watts = typeof power_w === "number" && power_w > 0 ? power_w : fullPowerW(device);
    return costOfDraw(watts, [{ fromMs, untilMs }], (timeMs) => Math.max(0, Number(priceAt(timeMs))));
  };
}
