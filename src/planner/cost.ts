import type { HomeView } from "../model/device.js";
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
 * The most that a battery request can buy from the grid: its power for its whole lease. Sun and a full battery can
 * only make that less, and a negative price gives a cap nothing back.
 */
export function gridChargeCost(
  home: HomeView,
  priceAt: PriceAt,
  fullPowerW: (device: string) => number | undefined,
): EstimateCost {
  return ({ device, params, fromMs, untilMs }) => {
    const state = home.device(device)?.state ?? {};
    const charges = (params.mode ?? state.mode) === "charge" && (params.mode ?? params.power_w) !== undefined;
    if (!charges) return 0;
    // With no power named, a battery may use its last one or its highest.
    const watts = typeof params.power_w === "number" ? params.power_w : fullPowerW(device);
    return costOfDraw(watts, [{ fromMs, untilMs }], (timeMs) => {
      const price = priceAt(timeMs);
      return price === undefined ? undefined : Math.max(0, price);
    });
  };
}
