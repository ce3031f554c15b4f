import { formatDuration, HOUR_MS } from "../../model/duration.js";
import type { LaterStep } from "../../model/handler.js";
import { setActionOf } from "../../model/kinds.js";
import { costOfDraw, type PriceAt } from "../cost.js";
import { QUARTER_MS } from "../quarters.js";
import type { BatterySettings } from "../settings.js";

/**
 * The one grid charge that would raise a battery by `percent` within a stretch, at its cheapest known prices. The
 * door must answer at once, so this stands in for the plan. It counts on no sun.
 */
export function chargeFor(
  { device, capacity_kwh, max_charge_w, efficiency }: BatterySettings,
  percent: number,
  { fromMs, untilMs }: { fromMs: number; untilMs: number },
  priceAt: PriceAt,
): LaterStep | undefined {
  const hours = (10 * percent * capacity_kwh) / efficiency / max_charge_w;
  const quarters = Math.ceil(Math.min(hours * HOUR_MS, untilMs - fromMs) / QUARTER_MS);
  if (!(quarters > 0)) return undefined;
  const lengthMs = quarters * QUARTER_MS;
  let best = { atMs: fromMs, cost: Infinity };
  for (let atMs = fromMs; atMs + lengthMs <= untilMs; atMs += QUARTER_MS) {
    const cost = costOfDraw(max_charge_w, [{ fromMs: atMs, untilMs: atMs + lengthMs }], priceAt);
    if (cost === undefined) break;
    // Of equal prices the latest is taken, which gives a person the most time to answer.
    if (cost <= best.cost + 1e-9) best = { atMs, cost };
  }
  const params = { mode: "charge", power_w: max_charge_w };
  const request = { action: setActionOf("battery"), device, params, for: formatDuration(lengthMs) };
  return { atMs: best.atMs, request, handsOver: true };
}
