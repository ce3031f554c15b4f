import { lowest } from "./numbers.js";
import type { PlannedSlot } from "./optimiser/plan.js";
import { QUARTER_MS, QUARTERS_PER_DAY } from "./quarters.js";
import type { Words } from "./words.js";

/** A slot of the plan, with its time, and whether its price is known or was guessed. */
export interface TimedSlot extends PlannedSlot {
  fromMs: number;
  priced: boolean;
}

/** Why the plan leaves `auto` in a slot: what it gives up there, and which later slot pays for that. */
export function explain(slot: TimedSlot, plan: readonly TimedSlot[], words: Words): string {
  const ahead = plan.filter(
    ({ fromMs }) => fromMs > slot.fromMs && fromMs <= slot.fromMs + QUARTERS_PER_DAY * QUARTER_MS,
  );
  const when = (later: TimedSlot, verb: string, price: number): string =>
    `${words.later(later.fromMs, slot.fromMs)}, when ${later.priced ? `${verb} ${words.price(price)}` : "prices are not out yet"}`;

  const use = lowest(
    ahead.filter(({ flowKw }) => flowKw < 0),
    (later) => -worthOf(later),
  );
  const need = use
    ? when(use, use.command.mode === "discharge" ? "export earns" : "power costs", worthOf(use))
    : "later, in case the house needs more than expected";
  const fill = lowest(
    ahead.filter(({ flowKw }) => flowKw > 0),
    worthOf,
  );
  const room = fill
    ? `, and leaves room to charge at ${when(fill, isSunny(fill) ? "export earns" : "power costs", worthOf(fill))}`
    : "";

  const [bought, sold] = [words.price(slot.price.import), words.price(slot.price.export)];
  switch (slot.command.mode) {
    case "charge":
      if (slot.price.import < 0) return `Charges because the price is below zero, at ${bought}.`;
      if (isSunny(slot) && slot.flowKw < slot.pvKw - slot.loadKw)
        return `Stores a part of the sun, sells the rest at ${sold}${room}.`;
      return `Charges at ${bought} for ${need}.`;
    case "discharge":
      if (-slot.flowKw < slot.loadKw - slot.pvKw)
        return `Covers a part of the load, and keeps the rest for ${need}.`;
      return `Sells at ${sold}${room}.`;
    default:
      if (isSunny(slot)) return `Sells the sun at ${sold}${room}.`;
      return `Buys at ${bought}, and keeps the battery's charge for ${need}.`;
  }
}

function isSunny({ pvKw, loadKw }: PlannedSlot): boolean {
  return pvKw > loadKw;
}

/** The price of the kWh that the battery takes or replaces in a slot. */
function worthOf(slot: PlannedSlot): number {
  return isSunny(slot) || slot.command.mode === "discharge" ? slot.price.export : slot.price.import;
}
