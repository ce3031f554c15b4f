import { clamp, lowest } from "../numbers.js";
import { type Battery, flowForKw, gainKwh, slotCost } from "../optimiser/battery.js";
import type { Row } from "./row.js";

const TOLERANCE = 1e-9;

interface Point {
  kwh: number;
  cost: number;
}

/** Straight lines between points, in order of `kwh`. */
type Polyline = Point[];

/**
 * The lowest bill with perfect knowledge, less the worth of what is left. The cost from any slot on is piecewise
 * linear in the stored energy, so a dynamic programme over its corners is exact. It need not be convex, so negative
 * prices, and export that pays more than import, need no special care.
 */
export function optimalBill(
  rows: readonly Row[],
  battery: Battery,
  startKwh: number,
  endValue: number,
): number {
  let later: Polyline = [battery.floorKwh, battery.capacityKwh].map((kwh) => ({
    kwh,
    cost: -(kwh - startKwh) * endValue,
  }));
  for (const row of rows.toReversed()) later = stepBack(later, slotCosts(row, battery), battery);
  return costAt(later, startKwh);
}

/** What a slot costs for each change in the stored energy. It bends where the battery or the meter stands still. */
function slotCosts({ price, loadKw, pvKw, hours }: Row, battery: Battery): Polyline {
  const { maxChargeKw, maxDischargeKw } = battery;
  const flows = new Set([
    -maxDischargeKw,
    0,
    clamp(pvKw - loadKw, -maxDischargeKw, maxChargeKw),
    maxChargeKw,
  ]);
  return [...flows]
    .map((flowKw) => gainKwh(battery, flowKw, hours))
    .sort((one, other) => one - other)
    .map((kwh) => ({
      kwh,
      cost: slotCost(battery, price, loadKw - pvKw, flowForKw(battery, kwh, hours), hours),
    }));
}

/** The best move is always a corner of the slot's cost, or ends on a corner of the later cost. */
function stepBack(later: Polyline, slot: Polyline, { floorKwh, capacityKwh }: Battery): Polyline {
  const choices = (kwh: number): number[] => [
    ...slot.map((move) => move.cost + costAt(later, kwh + move.kwh)),
    ...later.map((end) => end.cost + costAt(slot, end.kwh - kwh)),
  ];
  const corners = later
    .flatMap((end) => slot.map((move) => clamp(end.kwh - move.kwh, floorKwh, capacityKwh)))
    .sort((one, other) => one - other)
    .filter((kwh, index, all) => kwh - (all[index - 1] ?? -Infinity) > TOLERANCE)
    .map((kwh) => ({ kwh, costs: choices(kwh) }));
  return withoutStraights(
    corners.flatMap((corner, index) => [
      ...crossings(corners[index - 1] ?? corner, corner),
      { kwh: corner.kwh, cost: Math.min(...corner.costs) },
    ]),
  );
}

/** Between two corners every choice is a straight line. This finds where the cheapest one changes. */
function crossings(left: { kwh: number; costs: number[] }, right: { kwh: number; costs: number[] }): Point[] {
  const lines = left.costs
    .map((cost, index) => ({ cost, rise: (right.costs[index] ?? Infinity) - cost }))
    .filter(({ rise }) => Number.isFinite(rise));
  const points: Point[] = [];
  for (let line = lowest(lines, ({ cost }) => cost); line; ) {
    const { cost, rise } = line;
    const meets = (other: { cost: number; rise: number }): number =>
      (other.cost - cost) / (rise - other.rise);
    line = lowest(
      lines.filter((other) => other.rise < rise - TOLERANCE && meets(other) < 1),
      meets,
    );
    const share = line ? meets(line) : 0;
    if (share > 0) points.push({ kwh: left.kwh + share * (right.kwh - left.kwh), cost: cost + share * rise });
  }
  return points;
}

function withoutStraights(points: Polyline): Polyline {
  const kept: Polyline = [];
  for (const [index, point] of points.entries()) {
    const [before, after] = [kept.at(-1), points[index + 1]];
    if (!before || !after || Math.abs(costAt([before, after], point.kwh) - point.cost) > TOLERANCE)
      kept.push(point);
  }
  return kept;
}

/** Infinite beyond the line's ends. */
function costAt(line: Polyline, kwh: number): number {
  const index = line.findIndex((point) => point.kwh >= kwh - TOLERANCE);
  const [left, right] = [line[index - 1], line[index]];
  if (!right) return Infinity;
  if (!left) return right.kwh <= kwh + TOLERANCE ? right.cost : Infinity;
  return left.cost + ((right.cost - left.cost) * (kwh - left.kwh)) / (right.kwh - left.kwh);
}
