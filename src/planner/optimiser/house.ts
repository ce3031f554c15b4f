import { courseOf, planZone, type ZoneInput, type ZoneSlot } from "../heat/zone-plan.js";
import { mean, sum } from "../numbers.js";
import type { Price } from "./battery.js";
import { type BatteryInput, type BatteryPlan, lookAhead, makePlan, type SiteInput } from "./plan.js";
import type { Scenario } from "./scenarios.js";

/** All that a plan for the house depends on. Like its parts, it is plain data. */
export interface HouseInput {
  /** Its past load is without the zones and plugs below. Left out, the zones are planned at one price. */
  site?: SiteInput;
  battery?: BatteryInput;
  zones: ZoneInput[];
  /** What the plugs' goals will draw in each slot. */
  plugsKw: readonly number[];
  /** What a kWh more or less is worth in each slot with the battery's help, by the plan before this one. */
  buffered: readonly (Price | undefined)[];
}

export interface HousePlan {
  zones: Record<string, ZoneSlot[]>;
  battery?: BatteryPlan;
  /** As expected in each slot, with all that is planned but the battery. Prices that are not out are guessed. */
  slots: { loadKw: number; pvKw: number; price: Price }[];
}

/**
 * One plan for all that shares the connection. Plugs with a deadline come first, then each zone in turn with the sun
 * and the room under the limit that are left, and last the battery, which can serve whatever they do.
 */
export function planHouse({ site, battery, zones, plugsKw, buffered }: HouseInput): HousePlan {
  if (!site) {
    const plans = zones.map((zone) => [zone.id, planZone(zone, (_slot, kw) => kw)]);
    return { zones: Object.fromEntries(plans), slots: [] };
  }
  const { prices, scenarios } = lookAhead(site);
  const usualPrice = Math.max(1e-3, mean(prices.map((price) => Math.abs(price.import))));
  const plannedKw = prices.map((_, slot) => plugsKw[slot] ?? 0);
  const expected = (slot: number, key: keyof Omit<Scenario, "weight">): number =>
    sum(scenarios.map((scenario) => scenario.weight * (scenario[key][slot] ?? 0)));
  const netsKw = prices.map((_, slot) =>
    scenarios.map(({ loadKw, pvKw }) => (loadKw[slot] ?? 0) - (pvKw[slot] ?? 0)),
  );
  const usualNetKw = prices.map((_, slot) => expected(slot, "loadKw") - expected(slot, "pvKw"));

  const costOf = (slot: number, kw: number): number => {
    const price = buffered[slot] ?? (prices[slot] as Price);
    const [nets, besideKw] = [netsKw[slot] as number[], plannedKw[slot] as number];
    let cost = 0;
    for (let index = 0; index < nets.length; index++) {
      const spareKw = Math.min(kw, Math.max(0, -(nets[index] as number) - besideKw));
      cost +=
        (scenarios[index] as Scenario).weight * (spareKw * price.export + (kw - spareKw) * price.import);
    }
    return cost / usualPrice;
  };
  // A zone that is still to be planned will need what its week asks for, so those before it leave it that.
  const awaitedKw = zones.map((zone) => courseOf(zone).map(({ kw }) => kw));
  const headroomKw = (slot: number): number => {
    const netKw = Math.max(
      usualNetKw[slot] as number,
      slot === 0 ? (site.presentNetKw ?? -Infinity) : -Infinity,
    );
    const besideKw = (plannedKw[slot] as number) + sum(awaitedKw.map((kws) => kws[slot] ?? 0));
    return (site.maxImportKw ?? Infinity) - netKw - besideKw;
  };
  const plans = zones.map((zone): [string, ZoneSlot[]] => {
    awaitedKw.shift();
    const headroom = prices.map((_, slot) => headroomKw(slot));
    const plan = planZone(zone, costOf, (slot) => headroom[slot] ?? Infinity);
    plan.forEach(({ kw }, slot) => {
      plannedKw[slot] = (plannedKw[slot] ?? 0) + kw;
    });
    return [zone.id, plan];
  });
  return {
    zones: Object.fromEntries(plans),
    battery: battery && makePlan({ ...site, ...battery, plannedKw }),
    slots: prices.map((price, slot) => ({
      price,
      loadKw: expected(slot, "loadKw") + (plannedKw[slot] as number),
      pvKw: expected(slot, "pvKw"),
    })),
  };
}
