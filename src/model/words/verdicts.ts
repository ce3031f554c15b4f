import type { Reason, Result } from "../action.js";
import type { Device } from "../device.js";
import type { CapPeriod, Ground } from "../ground.js";
import type { TargetReason } from "../kinds/room.js";
import { isOnItsWay } from "../progress.js";
import { toCelsius, toFahrenheit } from "../rounding.js";
import type { Source } from "../source.js";
import type { AmountWords } from "./amounts.js";
import { capitalise, count, durationWords, uncapitalise, unitOf } from "./names.js";

export type Told = Pick<Result, "outcome" | "reason" | "detail" | "ground">;

/** What the sentence of a verdict is built from. */
interface Vocabulary extends AmountWords {
  deviceOf(id: string | undefined): Device | undefined;
  device(id: string): string;
  person(name: string): string;
  source(source: Source): string;
  property(id: string | undefined, name: string): string;
  value(device: Device | undefined, name: string, value: unknown): string;
}

const PERIODS: Record<CapPeriod, string> = {
  minute: "a minute",
  hour: "an hour",
  day: "a day",
  month: "a month",
};

export const REASONS: Record<Reason, string> = {
  ok: "",
  kill_switch: "Everything is stopped.",
  default_deny: "Your home has no limits set for this kind of request.",
  tier: "This always needs a person’s yes.",
  no_undo: "This cannot be undone.",
  paused: "The assistant and other agents are paused.",
  trust: "This agent has to ask first for now.",
  bounds: "That is outside the limits set for your home.",
  hold: "An earlier change has priority for now.",
  dry_run: "This is still being rehearsed, so nothing was changed.",
  cap: "This goes over an allowance.",
  unknown_device: "There is no such device.",
  unavailable: "The device could not be reached.",
  timeout: "No answer came in time.",
  connector_error: "Something went wrong on the way to the device.",
  interrupted: "Hearthgate restarted before the device answered.",
  step_up: "This needs your passkey or a one-time code.",
  rejected: "A person said no.",
  expired: "It was not approved while it was on offer.",
  already_resolved: "Someone has already answered this.",
  not_undoable: "This cannot be undone.",
  undo_expired: "It is too late to undo this.",
  undo_conflict: "It has been changed again since.",
  already_undone: "This has already been undone.",
};

/** What keeps a request for a room from getting its way. The last three are followed by whose it is. */
const OUTRANKED: Record<TargetReason, string> = {
  frost: "is being kept from freezing",
  off: "is switched off, so choose heat or cool first",
  window: "has a window open",
  hygiene: "is in its weekly run against legionella",
  holiday: "keeps to the holiday",
  away: "is set back while nobody is home",
  plan: "follows the plan",
  week: "follows its week",
  manual: "has no target",
  protection: "is being protected by",
  person: "stays as it was set by",
  override: "stays as it was set by",
};

/** For these, a verdict with no ground is followed by its `detail`, which alone names the limit or the fault. */
const DETAILED = new Set<Reason>(["default_deny", "bounds", "cap", "hold", "trust", "connector_error"]);

/** Why a request is not simply done. */
export function verdictWords(words: Vocabulary, told: Told): string {
  const { outcome, reason, detail, ground } = told;
  if (isOnItsWay(told)) return "It is still on its way.";
  if (outcome === "unconfirmed") return `${REASONS[reason]} It may or may not have happened.`;
  // Any failure to send, even a full disk, has the reason `unavailable`, so only `detail` gives the cause.
  const isUnsent = reason === "unavailable" && !ground;
  if (isUnsent || reason === "step_up" || (outcome === "failed" && reason === "ok")) return detail;
  // These are otherwise a card.
  if (outcome === "denied" && (reason === "tier" || reason === "no_undo"))
    return `${REASONS[reason]} Nobody can be asked, so the answer is no.`;
  if (outcome === "denied" && reason === "default_deny")
    return `${REASONS[reason]} It needs a person’s yes at the time, and nobody can be asked then.`;
  return `${REASONS[reason]} ${particularsWords(words, reason, detail, ground ? [ground] : [])}`.trim();
}

/** What stopped a request, at any time since. It has no `detail`, which can quote the requester, and no end, which may be past. */
export function obstacleWords(words: Vocabulary, reason: Reason, ground: Ground | undefined): string {
  return [REASONS[reason], ground && groundWords(words, { ...ground, until: undefined })]
    .filter(Boolean)
    .join(" ");
}

/** What there is to add to a reason's own sentence, if anything. */
export function particularsWords(
  words: Vocabulary,
  reason: Reason,
  detail: string,
  grounds: readonly Ground[],
): string {
  // A tool's grounds have no device to take labels from, so most of them fall back to `detail`.
  const told = grounds.filter(
    ({ type, device }) => device || ["cap", "unlisted", "outranked"].includes(type),
  );
  if (told.length > 0) return told.map((ground) => groundWords(words, ground)).join(" ");
  return DETAILED.has(reason) ? detail : "";
}

/** The sentence for a ground. It quotes nothing that the requester wrote. */
export function groundWords(words: Vocabulary, ground: Ground): string {
  const { device: id = "" } = ground;
  const name = words.device(id);
  const time = ground.until && words.time(ground.until);
  const [until, again] = time ? [` until ${time}`, ` It lifts at ${time} at the earliest.`] : ["", ""];
  switch (ground.type) {
    case "unlisted":
      return id ? "Only the device’s own limits apply." : "Nothing limits it.";
    case "bound":
      return `${name} ${ground.of === "device" ? "itself can only take" : "may only be set to"} ${allowed(words, ground, id)}.`;
    case "unknown_property":
      return ground.of === "device"
        ? `${name} has no such setting.`
        : `That setting of ${name} may not be changed.`;
    case "offline":
      return `${name} is offline.`;
    case "untried":
      return `${name} has not passed its trial, so only a person can force it. An owner starts that with “hearthgate doctor --try ${id}”.`;
    case "conflict":
      return `For ${name}, those settings do not fit each other or its mode.`;
    case "unknown_value":
      return `${name} has not reported its ${words.property(id, ground.property)}, so there is nothing to go back to.`;
    case "longest_lease":
      return `It may last ${durationWords(ground.max_ms)} at most.`;
    case "hold":
      return `${name} was set ${ground.by ? `by ${words.person(ground.by)}` : "by hand"}, and stays so${until}.`;
    case "lease":
      return `${capitalise(words.source(ground.source))} has control of ${name}${until}.`;
    case "outranked":
      return `${words.device(ground.room)} ${OUTRANKED[ground.by]}${ground.source ? ` ${words.source(ground.source)}` : ""}${until}.`;
    case "cap":
      return ground.unit === "count"
        ? `The limit of ${count(ground.limit, "time")} ${PERIODS[ground.per]} is reached.${again}`
        : `It costs more than the ${words.money(ground.left)} left of ${words.money(ground.limit)} ${PERIODS[ground.per]}.`;
    case "unknown_price":
      return "The price of the energy is not known, so neither is its cost.";
    case "wear":
      return `${name} must rest for ${durationWords(ground.rest_ms)} between changes${until && `, so it waits${until}`}.`;
    case "max_move": {
      const by = words.difference(ground.by, unitOf(words.deviceOf(id), ground.property));
      return `The ${words.property(id, ground.property)} of ${name} may move by ${by} at most in ${durationWords(ground.within_ms)}.`;
    }
  }
}

/** `a target from 17 °C to 23 °C`. In °F, each end is the last whole degree that passes. */
function allowed(
  words: Vocabulary,
  { property, min, max, values }: Extract<Ground, { type: "bound" }>,
  id: string,
): string {
  const say = (value: unknown): string => uncapitalise(words.value(words.deviceOf(id), property, value));
  const inward = (celsius: number, sign: 1 | -1): number => {
    if (!words.showsFahrenheit(unitOf(words.deviceOf(id), property))) return celsius;
    const whole = Math.round(toFahrenheit(celsius));
    return toCelsius(sign * (toCelsius(whole) - celsius) < 0 ? whole + sign : whole);
  };
  if (values) return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(values.map(say));
  const ends = [
    min !== undefined && `from ${say(inward(min, 1))}`,
    max !== undefined && `up to ${say(inward(max, -1))}`,
  ];
  return `a ${words.property(id, property)} ${ends.filter(Boolean).join(" ") || "of another form"}`;
}
