import { lowest, mean, sum } from "./numbers.js";
import type { Battery, Price } from "./optimiser/battery.js";
import type { PlannedSlot } from "./optimiser/plan.js";
import { QUARTER_MS, QUARTERS_PER_DAY } from "./quarters.js";
import type { Words } from "./words.js";

/** A slot of the plan, with its time, and whether its price is known or was guessed. */
export interface TimedSlot extends PlannedSlot {
  fromMs: number;
  priced: boolean;
}

/** Closer than this share of its capacity to empty or full, a battery counts as that. */
const MARGIN = 0.01;

/** Consecutive slots in one mode, as one: its powers are their means, and its price is that of its average kWh. */
export function meanOf(run: readonly TimedSlot[]): TimedSlot {
  const flows = run.map(({ flowKw }) => Math.abs(flowKw));
  const weights = sum(flows) > 0 ? flows : run.map(() => 1);
  const priceOf = (side: keyof Price): number =>
    sum(run.map(({ price }, index) => price[side] * Number(weights[index]))) / sum(weights);
  const meanKw = (key: "flowKw" | "loadKw" | "pvKw"): number => mean(run.map((slot) => slot[key]));
  return {
    ...(run.at(-1) as TimedSlot),
    flowKw: meanKw("flowKw"),
    loadKw: meanKw("loadKw"),
    pvKw: meanKw("pvKw"),
    price: { import: priceOf("import"), export: priceOf("export") },
  };
}

/** A run's price, which says so if it is an average. */
export function priceWords(run: readonly TimedSlot[], side: keyof Price, words: Words): string {
  return words.meanPrice(
    meanOf(run).price[side],
    run.map(({ price }) => price[side]),
  );
}

/** Why the plan leaves `auto` for a run of slots: what it gives up there, and which later slot pays for that. */
export function explain(
  run: readonly TimedSlot[],
  plan: readonly TimedSlot[],
  { floorKwh, capacityKwh }: Battery,
  words: Words,
): string {
  const slot = meanOf(run);
  const ahead = plan.filter(
    ({ fromMs }) => fromMs > slot.fromMs && fromMs <= slot.fromMs + QUARTERS_PER_DAY * QUARTER_MS,
  );
  const before = (ends: (later: TimedSlot) => boolean): TimedSlot[] =>
    ahead.slice(0, ahead.some(ends) ? ahead.findIndex(ends) : undefined);
  // What is kept now serves nothing after the battery has run empty, and room that is made is gone once it is full.
  const whileCharged = before(({ storedKwh }) => storedKwh <= floorKwh + MARGIN * capacityKwh);
  const whileRoomy = before(({ storedKwh }) => storedKwh >= (1 - MARGIN) * capacityKwh);
  const when = (later: TimedSlot, verb: string, price: number): string =>
    `${words.later(later.fromMs, run[0]?.fromMs ?? slot.fromMs)}, when ${later.priced ? `${verb} ${words.price(price)}` : "prices are not out yet"}`;

  const use = lowest(
    whileCharged.filter(({ flowKw }) => flowKw < 0),
    (later) => -worthOf(later),
  );
  const need = use
    ? when(use, use.command.mode === "discharge" ? "export earns" : "power costs", worthOf(use))
    : "later, in case the house needs more than expected";
  const fill = lowest(
    whileRoomy.filter(({ flowKw }) => flowKw > 0),
    worthOf,
  );
  const room = fill
    ? `, and leaves room to charge at ${when(fill, isSunny(fill) ? "export earns" : "power costs", worthOf(fill))}`
    : "";

  const [bought, sold] = [priceWords(run, "import", words), priceWords(run, "export", words)];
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
