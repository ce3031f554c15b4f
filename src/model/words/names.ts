import type { Device } from "../device.js";
import { own } from "../json.js";
import { SHARED_WORDS } from "../kinds/definition.js";
import { KIND_NAMES, KINDS, setActionOf } from "../kinds/index.js";
import { DAY_MS, HOUR_MS, MINUTE_MS, parseDuration, SECOND_MS } from "../time-units.js";
import { unitByName } from "../units.js";

// The words for people that are the same in every home. The app loads this folder, so no zod or Node here.

export const ACTIONS: Readonly<Record<string, string>> = {
  ...Object.fromEntries(KIND_NAMES.map((kind) => [setActionOf(kind), KINDS[kind].words.action])),
  "week.set": "New week",
  "room.resume": "Back to the week",
  "holiday.set": "Holiday",
  "holiday.cancel": "No holiday",
  "presence.set": "Who is home",
  "goal.battery": "Battery goal",
  "goal.plug": "Running-time goal",
  "goal.room": "Warmth goal",
  "goal.cancel": "Cancel a goal",
  "rule.add": "Add a rule",
  "rule.change": "Change a rule",
  "schedule.add": "Schedule for later",
  "schedule.cancel": "Cancel a one-off",
  "note.write": "Keep a note",
  "note.revise": "Change a note",
  "message.send": "Send a message",
};

const DURATION_UNITS = [
  ["day", DAY_MS],
  ["hour", HOUR_MS],
  ["minute", MINUTE_MS],
] as const;

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** `morning_warm_up` as `Morning warm up`. */
export function nameWords(name: string): string {
  return capitalise(name.replaceAll("_", " "));
}

export function actionWords(action: string): string {
  return own(ACTIONS, action) ?? nameWords(action.replace(/^mcp\./, "").replaceAll(".", " "));
}

/** Who made a change that did not come through the door. It follows the word "changed". */
export function outsideWords({ by, user }: { by?: string; user?: string }): string {
  if (user) return `by ${user} in Home Assistant`;
  return by === "automation" ? "by an automation in Home Assistant" : "at the device, or by another system";
}

/** The word lists to search, in order: the device's own kind, every other kind, and the shared words. */
export function wordsFor(device: Device | undefined): (typeof SHARED_WORDS)[] {
  return [...(device ? [device.kind] : []), ...KIND_NAMES]
    .map((kind): typeof SHARED_WORDS => KINDS[kind].words)
    .concat(SHARED_WORDS);
}

export function labelOf(name: string, device?: Device): string {
  const label = wordsFor(device)
    .map(({ labels }) => own(labels, name))
    .find(Boolean);
  return label ?? nameWords(name.replace(/_(w|kwh)$/, ""));
}

export function unitOf(device: Device | undefined, name: string): string | undefined {
  return own(device?.properties, name)?.unit ?? unitByName(name);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Milliseconds, or a duration such as `2827s`, as `47 minutes` or `1 hour 30 minutes`. */
export function durationWords(duration: number | string): string {
  const exactMs = typeof duration === "string" ? (parseDuration(duration) ?? 0) : duration;
  if (exactMs < MINUTE_MS) return count(Math.ceil(exactMs / SECOND_MS), "second");
  const stepMs = exactMs < DAY_MS ? MINUTE_MS : HOUR_MS;
  let leftMs = Math.round(exactMs / stepMs) * stepMs;
  return DURATION_UNITS.flatMap(([noun, unitMs]) => {
    const amount = Math.floor(leftMs / unitMs);
    leftMs %= unitMs;
    return amount > 0 ? count(amount, noun) : [];
  }).join(" ");
}

/** Lowers the first letter, but leaves an abbreviation such as CO₂ as it is. */
export function uncapitalise(text: string): string {
  return /^.\p{Lu}/u.test(text) ? text : text.charAt(0).toLowerCase() + text.slice(1);
}
