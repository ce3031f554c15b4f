import type { Allowance, AllowanceEnding, Offer, Range, Terms } from "../allowance.js";
import type { Notice } from "../notice.js";
import { capitalise, count, durationWords } from "./names.js";
import type { PeopleWords } from "./people.js";

const ENDINGS: Record<Exclude<AllowanceEnding, "owner" | "revoked">, string> = {
  expired: "its 90 days are over",
  changed: "the policy or the device has changed",
  undone: "a person undid one of its changes",
};

function rangeWords(device: string, { least, most, max_for_ms }: Range, words: PeopleWords): string {
  const values = Object.keys(least).map((name) => {
    const ends = [least, most].map((end) => words.values(device, { [name]: end[name] }));
    return [...new Set(ends)].join(" to ");
  });
  return values.join(", ") + (max_for_ms ? ` for up to ${durationWords(max_for_ms)}` : "");
}

/** `on for up to 1 hour; off` */
export function valuesAllowed({ device, ranges }: Terms, words: PeopleWords): string {
  return ranges.map((range) => rangeWords(device, range, words)).join("; ");
}

/** `3 times a day` */
export function rateAllowed({ count_per_day, amount_per_day }: Terms, words: PeopleWords): string {
  const cost = amount_per_day === undefined ? "" : ` and ${words.money(amount_per_day)}`;
  return `${count(count_per_day, "time")}${cost} a day`;
}

export function termsWords(terms: Terms, words: PeopleWords): string {
  return `${words.device(terms.device)}: ${valuesAllowed(terms, words)}. At most ${rateAllowed(terms, words)}.`;
}

export function offerQuestion({ source, approvals, days }: Offer, words: PeopleWords): string {
  return `You approved ${approvals} of ${approvals}, on ${days} days. Let ${words.source(source)} do this by itself?`;
}

export function offerMade(offer: Offer, words: PeopleWords): Notice {
  const message = `${offerQuestion(offer, words)} ${termsWords(offer, words)} An owner can answer under Agents.`;
  return { event: "allowance", title: "An agent could ask less often", message };
}

export function allowanceEnded(
  { source, device }: Allowance,
  why: keyof typeof ENDINGS,
  words: PeopleWords,
): Notice {
  const message = `${capitalise(words.source(source))} asks again before it changes ${words.device(device)}, because ${ENDINGS[why]}.`;
  return { event: "allowance", title: "An allowance has ended", message };
}
