import { HOUR_MS } from "../../model/duration.js";
import { PLANNER } from "../../model/source.js";
import { lowest, mean, sum } from "../numbers.js";
import type { HousePlan } from "../optimiser/house.js";
import { joined, QUARTER_MS, type Stretch } from "../quarters.js";
import type { Step } from "../step.js";
import type { Words } from "../words.js";
import type { PlainSlot } from "./band.js";
import { courseOf, goesByPrice, type ZoneInput, type ZoneSlot } from "./zone-plan.js";

/** Warmth that is stored now serves no hour later than this. */
const SERVES_MS = 16 * HOUR_MS;
/** Less than this share of full power is no difference worth naming. */
const NOTABLE_SHARE = 0.05;
/** A zone that is expected further than this from what is due is not promised. */
const NOTABLY_SHORT_C = 1;

type Slot = ZoneSlot & Stretch & { plain: PlainSlot; house?: HousePlan["slots"][number]; priced: boolean };
/** `otherwiseKw` is what it would draw if one stretch of the plan were left out. */
type Compared = Slot & { otherwiseKw: number };

export interface StepParts {
  action: string;
  house: HousePlan["slots"];
  isPriced(timeMs: number): boolean;
  maxImportKw: number;
  words: Words;
  stands(): boolean;
}

/** A step for each stretch in which a zone's plan leaves its week, with the reason for it. */
export function zoneSteps(zone: ZoneInput, plan: readonly ZoneSlot[], parts: StepParts): Step[] {
  const sign = Math.sign(zone.model.atFull);
  const slots = zone.slots.map(
    (plain, index): Slot => ({
      ...(plan[index] as ZoneSlot),
      ...{ fromMs: plain.startMs, untilMs: plain.startMs + QUARTER_MS },
      ...{ plain, house: parts.house[index], priced: parts.isPriced(plain.startMs) },
    }),
  );
  const ownSide = (slot: Slot | undefined): number =>
    Math.sign(sign * (Number(slot?.setpoint) - Number(slot?.plain.setpoint))) ||
    Number(slot?.plain.earlyForMs !== undefined);
  const sided = slots.flatMap((slot, index) => {
    const next = slots[index + 1];
    // The slot before a change of the week is held too, or the valves would get the week's value for a moment.
    const bridges = slot.plain.freedom !== "none" && next?.plain.setpoint !== slot.plain.setpoint;
    const side = ownSide(slot) || (bridges ? ownSide(next) : 0);
    // Nothing is promised on a guessed price.
    return side !== 0 && (slot.priced || !goesByPrice(zone)) ? { ...slot, side } : [];
  });
  return joined(sided, (one, other) => one.side === other.side).flatMap(({ fromMs, untilMs, side }) => {
    const isWithin = (slot: Slot): boolean => fromMs <= slot.fromMs && slot.fromMs < untilMs;
    // Against the plain week, one stretch would take the credit for what the others spare.
    const others = slots.map((slot) => (isWithin(slot) ? slot.plain : slot).setpoint);
    const otherwise = courseOf(zone, (slot) => others[slot]);
    const compared = slots.map((slot, index) => ({ ...slot, otherwiseKw: Number(otherwise[index]?.kw) }));
    const run = compared.filter(isWithin);
    const later = compared.filter((slot) => slot.fromMs >= untilMs && slot.fromMs < untilMs + SERVES_MS);
    const why = side > 0 ? whyAhead(zone, run, later, parts.words) : whyLess(run, parts);
    return joined(run, (one, other) => one.setpoint === other.setpoint).map((piece) => ({
      ...{ device: zone.id, action: parts.action, params: { setpoint: Number(piece.setpoint) } },
      ...{ fromMs: piece.fromMs, untilMs: piece.untilMs, why, source: PLANNER, stands: parts.stands },
    }));
  });
}

function priceOf({ house }: Slot): number {
  return Number(house?.price.import);
}

/** The price of the average kWh, with each slot weighed by what is drawn or spared in it. */
function priceWords(run: readonly Compared[], kwOf: (slot: Compared) => number, words: Words): string {
  const counted = run.filter((slot) => kwOf(slot) > 0);
  const prices = (counted.length > 0 ? counted : run).map(priceOf);
  const price = sum(counted.map((slot) => kwOf(slot) * priceOf(slot))) / sum(counted.map(kwOf));
  return words.meanPrice(counted.length > 0 ? price : mean(prices), prices);
}

function sparedKw({ kw, otherwiseKw }: Compared): number {
  return otherwiseKw - kw;
}

function whyLess(run: readonly Compared[], { maxImportKw, words }: StepParts): string {
  const wouldPass = (slot: Compared): boolean =>
    sparedKw(slot) > 0 &&
    Number(slot.house?.loadKw) - Number(slot.house?.pvKw) + sparedKw(slot) > maxImportKw;
  return run.some(wouldPass)
    ? "Eases off, to stay under the import limit."
    : `Eases off while power costs ${priceWords(run, sparedKw, words)}.`;
}

function whyAhead(
  zone: ZoneInput,
  run: readonly Compared[],
  later: readonly Compared[],
  words: Words,
): string {
  const { atFull, fullKw = 0 } = zone.model;
  const { fromMs, plain } = run[0] as Slot;
  const extraKw = (slot: Compared): number => Math.max(0, -sparedKw(slot));
  const extra = sum(run.map(extraKw));
  const spareKw = ({ house, kw }: Slot): number =>
    Math.max(0, Number(house?.pvKw) - Number(house?.loadKw) + kw);
  const isSunny = sum(run.map((slot) => Math.min(extraKw(slot), spareKw(slot)))) > extra / 2;
  const paid = isSunny ? -Infinity : sum(run.map((slot) => extraKw(slot) * priceOf(slot))) / extra;
  const spared = [...run, ...later].filter((slot) => sparedKw(slot) > NOTABLE_SHARE * fullKw);
  const gain = (slot: Compared): number => sparedKw(slot) * (priceOf(slot) - (isSunny ? 0 : paid));
  const best = goesByPrice(zone) ? lowest(spared, (slot) => -gain(slot)) : undefined;
  const served = best && spared.find((slot) => priceOf(slot) === priceOf(best));
  const verb = atFull < 0 ? "Cools" : "Heats";
  if (served && priceOf(served) > paid + 1e-6) {
    const cost = served.priced ? `power costs ${words.price(priceOf(served))}` : "prices are not out yet";
    const how = isSunny ? "with spare sun" : `at ${priceWords(run, extraKw, words)}`;
    return `${verb} ahead ${how}, to use less at ${words.later(served.fromMs, fromMs)}, when ${cost}.`;
  }
  const isMore = ({ plain: { due } }: Slot): boolean =>
    Math.sign(atFull) * (Number(due) - Number(plain.setpoint)) > 0;
  const due = [...run, ...later].find((slot) => slot.plain.earlyForMs ?? isMore(slot));
  if (due) {
    const does = atFull < 0 ? "Cools down" : "Warms up";
    const time = words.later(due.plain.earlyForMs ?? due.fromMs, fromMs);
    const arrival = [...run, ...later].find((slot) => slot.untilMs === due.fromMs) ?? due;
    const shortC = Math.sign(atFull) * (Number(due.plain.due) + zone.model.offset - arrival.airC);
    return shortC > NOTABLY_SHORT_C
      ? `${does} for ${time}, but is not expected to be ready by then.`
      : `${does}, to be ready at ${time}.`;
  }
  return `${verb} ahead ${isSunny ? "with spare sun" : "while that takes the least power"}.`;
}
