import type { ActionRequest, Params, Reason, Result } from "../action.js";
import type { Device } from "../device.js";
import type { CapPeriod, Ground } from "../ground.js";
import { isRecord, own } from "../json.js";
import { kindOfAction } from "../kinds/index.js";
import type { TargetReason } from "../kinds/room.js";
import { isOnItsWay } from "../progress.js";
import { toCelsius, toFahrenheit } from "../rounding.js";
import type { Source } from "../source.js";
import { DAY_MS, parseDuration, WEEKDAYS } from "../time-units.js";
import {
  ACTIONS,
  actionWords,
  capitalise,
  count,
  durationWords,
  labelOf,
  nameWords,
  unitOf,
  wordsFor,
} from "./names.js";

/** The reader and their home. These are functions, since in the app their values can change. */
export interface Reader {
  device(id: string): Device | undefined;
  temperatureUnit(): "celsius" | "fahrenheit";
  timeZone(): string;
  nowMs(): number;
  /** Undefined where the config names none. */
  currency?(): string | undefined;
  /** The reader's own name, which reads as "you". */
  me?(): string;
  locale?: string;
}

type Time = string | number;
type Asked = { request: Pick<ActionRequest, "action" | "device" | "for">; params: Params; data?: unknown };
type Told = Pick<Result, "outcome" | "reason" | "detail" | "ground">;

const MAX_ARGUMENTS_LENGTH = 300;

/** These need no label: `21 °C` and `heat` speak for themselves. */
const MAIN_PROPERTIES = new Set(["setpoint", "mode", "value", "power_w"]);

/** The parameter that holds each goal's aim. */
const GOAL_AIMS = { "goal.battery": "soc", "goal.plug": "duration", "goal.room": "temperature" };

const TIME_STYLES = {
  clock: { timeStyle: "short" },
  weekday: { weekday: "short" },
  day: { weekday: "short", day: "numeric", month: "short" },
  date: { year: "numeric", month: "short", day: "numeric" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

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

/** Why a room has its target. */
const TARGET_WORDS: Record<TargetReason, string> = {
  frost: "frost protection",
  off: "switched off",
  window: "a window is open",
  hygiene: "the weekly hygiene run",
  protection: "a protective rule",
  person: "set by hand",
  holiday: "on holiday",
  away: "nobody is home",
  override: "set for now",
  plan: "as planned",
  week: "by its week",
  manual: "no week is set",
};

/** For these, a verdict with no ground is followed by its `detail`, which alone names the limit or the fault. */
const DETAILED = new Set<Reason>(["default_deny", "bounds", "cap", "hold", "trust", "connector_error"]);

/** What people read in the app, in notices and at the shell: names, the home's unit and its time zone. */
export class PeopleWords {
  private readonly moneyFormats = new Map<string, Intl.NumberFormat>();
  private readonly formats = new Map<string, Intl.DateTimeFormat>();
  private readonly locale: string;

  constructor(private readonly reader: Reader) {
    this.locale = reader.locale ?? "en-GB";
  }

  /** The same words for a model, whose tools take °C. */
  inCelsius(): PeopleWords {
    return new PeopleWords({ ...this.reader, temperatureUnit: () => "celsius" });
  }

  /** Of a device that has left the config, only the id is known. */
  device(id: string): string {
    const name = this.reader.device(id)?.name;
    return name === id ? nameWords(id) : (name ?? id);
  }

  person(name: string): string {
    return name === this.reader.me?.() ? "you" : name;
  }

  /** For the middle of a sentence. */
  source({ kind, name, role }: Source): string {
    if (kind === "person") return this.person(name);
    if (kind === "rule") return `the rule “${name.replaceAll("_", " ")}”`;
    if (role) return `the ${kind === "agent" ? "agent" : "program"} “${name}”`;
    if (kind === "system") return "Hearthgate";
    if (kind === "controller") return "the room controller";
    if (kind === "agent") return "the assistant";
    return name === "planner" ? "the energy planner" : `the ${name}`;
  }

  targetReason(reason: TargetReason): string {
    return TARGET_WORDS[reason];
  }

  hygiene({ passed_at, next_at }: { passed_at?: string; next_at?: string }): string {
    const last = passed_at ? `last passed at ${this.time(passed_at)}` : "has not passed yet";
    return `The hygiene run ${last}. The next is due ${next_at ? `at ${this.time(next_at)}` : "now"}.`;
  }

  showsFahrenheit(unit: string | undefined): boolean {
    return unit === "°C" && this.reader.temperatureUnit() === "fahrenheit";
  }

  amount(amount: number, unit?: string): string {
    if (this.showsFahrenheit(unit)) return `${this.digits(toFahrenheit(amount), 0)}\u00a0°F`;
    if (unit === "W" && Math.abs(amount) >= 1000) return `${this.digits(amount / 1000, 2)}\u00a0kW`;
    if (!unit) return this.digits(amount, 3);
    return `${this.digits(amount, unit === "°C" || unit === "kWh" ? 1 : 0)}\u00a0${unit}`;
  }

  /** As `amount`, for a step between two values. */
  difference(amount: number, unit?: string): string {
    return this.showsFahrenheit(unit) ? `${this.digits(amount * 1.8, 1)}\u00a0°F` : this.amount(amount, unit);
  }

  money(amount: number, currency = this.reader.currency?.(), maximumFractionDigits?: number): string {
    const style = currency ? { style: "currency" as const, currency } : { minimumFractionDigits: 2 };
    const key = `${currency} ${maximumFractionDigits}`;
    const format =
      this.moneyFormats.get(key) ??
      new Intl.NumberFormat(this.locale, { ...style, maximumFractionDigits, signDisplay: "negative" });
    this.moneyFormats.set(key, format);
    return format.format(amount);
  }

  value(device: Device | undefined, name: string, value: unknown): string {
    if (value === undefined) return "Unknown";
    if (typeof value === "number") return this.amount(value, unitOf(device, name));
    if (name === "week" && device && isRecord(value)) return this.week(value).join("; ");
    if (typeof value === "boolean") return (yesAndNo(device, name) ?? ["Yes", "No"])[value ? 0 : 1];
    return typeof value === "string" ? nameWords(value) : this.argument(value, false);
  }

  /** A week in any spelling, a line for each run of days that are alike: `Mon–Fri: 06:30 21 °C, 22:00 17 °C`. */
  week(week: Params): string[] {
    const runs: { days: string[]; slots: string }[] = [];
    for (const [days, given] of Object.entries(week)) {
      const times = Object.entries(isRecord(given) ? given : {});
      const slots = times
        .map(([time, setpoint]) => `${time}\u00a0${this.amount(Number(setpoint), "°C")}`)
        .join(", ");
      const last = runs.at(-1);
      const index = (WEEKDAYS as readonly string[]).indexOf(days);
      if (last?.slots === slots && index > 0 && last.days.at(-1) === WEEKDAYS[index - 1])
        last.days.push(days);
      else runs.push({ days: [days], slots });
    }
    const lines = runs.map(({ days, slots }) => {
      const ends = [...new Set([days[0], days.at(-1)])].map((day) => capitalise(day ?? ""));
      return `${ends.join("–")}: ${slots || "no change"}`;
    });
    return lines.length > 0 ? lines : ["No times"];
  }

  /** `target`, for the middle of a sentence. */
  property(id: string | undefined, name: string): string {
    return uncapitalise(labelOf(name, this.deviceOf(id)));
  }

  /** `21 °C, heat` */
  values(id: string | undefined, values: Params): string {
    const device = this.deviceOf(id);
    return Object.entries(values)
      .map(([name, value]) => {
        const shown = uncapitalise(this.value(device, name, value));
        if (name === "position") return `${shown} open`;
        return MAIN_PROPERTIES.has(name) || yesAndNo(device, name)
          ? shown
          : `${this.property(id, name)} ${shown}`;
      })
      .join(", ");
  }

  /** `Heater: on` */
  state(id: string, values: Params): string {
    return `${this.device(id)}: ${this.values(id, values)}`;
  }

  /** What was asked for. It has no verb, so it cannot read as if it had been done. */
  request(asked: Asked): string {
    const { request, params } = asked;
    if (request.device && !kindOfAction(request.action))
      return `${actionWords(request.action)}: ${this.device(request.device)}`;
    // The undo of a room's change says what target that left it with.
    const { target } = isRecord(asked.data) ? asked.data : {};
    if (
      request.device &&
      this.deviceOf(request.device)?.has_week &&
      isRecord(target) &&
      Object.keys(target).length > 0
    )
      return this.state(request.device, target);
    if (request.device)
      return this.state(request.device, params) + (request.for ? ` for ${durationWords(request.for)}` : "");
    const subject = this.wish(asked) ?? (typeof params.device === "string" && this.device(params.device));
    return actionWords(request.action) + (subject ? `: ${subject}` : "");
  }

  /** Whether `request` says all that was asked, so that no argument need be shown beside it. */
  saysAll(asked: Asked): boolean {
    return asked.request.device !== undefined || this.wish(asked) !== undefined;
  }

  /** As `request`, with the start of a tool's arguments, for where no card shows them. */
  fullRequest(asked: Asked): string {
    const { device, ...others } = asked.params;
    const rest = this.saysAll(asked) ? {} : typeof device === "string" ? others : asked.params;
    const isOurs = Object.hasOwn(ACTIONS, asked.request.action);
    const text =
      this.request(asked) + (Object.keys(rest).length > 0 ? ` ${this.argument(rest, isOurs)}` : "");
    return text.length > MAX_ARGUMENTS_LENGTH ? `${text.slice(0, MAX_ARGUMENTS_LENGTH)}…` : text;
  }

  /** What a goal aims at: `80 %`, `21 °C` or `on for 3 hours`. */
  aim({ soc, temperature, duration }: Params): string | undefined {
    if (typeof soc === "number") return this.amount(soc, "%");
    if (typeof temperature === "number") return this.amount(temperature, "°C");
    const durationMs = typeof duration === "string" ? parseDuration(duration) : undefined;
    return durationMs === undefined ? undefined : `on for ${durationWords(durationMs)}`;
  }

  /** Always in the home's time zone, wherever the reader is. */
  format(time: Time, style: keyof typeof TIME_STYLES): string {
    const timeZone = this.reader.timeZone();
    const key = `${style} ${timeZone}`;
    const format =
      this.formats.get(key) ?? new Intl.DateTimeFormat(this.locale, { ...TIME_STYLES[style], timeZone });
    this.formats.set(key, format);
    return format.format(new Date(time));
  }

  /** `today`, `tomorrow`, `yesterday` or `Thu 14 Jan`. It counts calendar days, which are not all 24 hours long. */
  day(time: Time): string {
    const midnightMs = (at: Time): number =>
      Date.parse(`${new Date(at).toLocaleDateString("en-US", { timeZone: this.reader.timeZone() })} UTC`);
    const days = (midnightMs(time) - midnightMs(this.reader.nowMs())) / DAY_MS;
    return ["yesterday", "today", "tomorrow"][days + 1] ?? this.format(time, "day");
  }

  /** `21:45`, with the day if that is not today. */
  time(time: Time): string {
    const day = this.day(time);
    return `${day === "today" ? "" : `${day} `}${this.format(time, "clock")}`;
  }

  /** Why a request is not simply done. */
  verdict(told: Told): string {
    const { outcome, reason, detail, ground } = told;
    if (isOnItsWay(told)) return "It is still on its way.";
    if (outcome === "unconfirmed") return `${REASONS[reason]} It may or may not have happened.`;
    // Any failure to send, even a full disk, has the reason `unavailable`, so only `detail` gives the cause.
    const isUnsent = reason === "unavailable" && !ground;
    if (isUnsent || reason === "step_up" || (outcome === "failed" && reason === "ok")) return detail;
    // These are otherwise a card.
    if (outcome === "denied" && (reason === "tier" || reason === "no_undo"))
      return `${REASONS[reason]} Nobody can be asked, so the answer is no.`;
    return `${REASONS[reason]} ${this.particulars(reason, detail, ground ? [ground] : [])}`.trim();
  }

  /** What stopped a request, at any time since. It has no `detail`, which can quote the requester, and no end, which may be past. */
  obstacle(reason: Reason, ground: Ground | undefined): string {
    return [REASONS[reason], ground && this.ground({ ...ground, until: undefined })]
      .filter(Boolean)
      .join(" ");
  }

  /** What there is to add to a reason's own sentence, if anything. */
  particulars(reason: Reason, detail: string, grounds: readonly Ground[]): string {
    // A tool's grounds have no device to take labels from, so most of them fall back to `detail`.
    const told = grounds.filter(
      ({ type, device }) => device || ["cap", "unlisted", "outranked"].includes(type),
    );
    if (told.length > 0) return told.map((ground) => this.ground(ground)).join(" ");
    return DETAILED.has(reason) ? detail : "";
  }

  /** The sentence for a ground. It quotes nothing that the requester wrote. */
  ground(ground: Ground): string {
    const { device: id = "" } = ground;
    const name = this.device(id);
    const time = ground.until && this.time(ground.until);
    const [until, again] = time ? [` until ${time}`, ` It lifts at ${time} at the earliest.`] : ["", ""];
    switch (ground.type) {
      case "unlisted":
        return id ? "Only the device’s own limits apply." : "Nothing limits it.";
      case "bound":
        return `${name} ${ground.of === "device" ? "itself can only take" : "may only be set to"} ${this.allowed(ground, id)}.`;
      case "unknown_property":
        return ground.of === "device"
          ? `${name} has no such setting.`
          : `That setting of ${name} may not be changed.`;
      case "offline":
        return `${name} is offline.`;
      case "conflict":
        return `For ${name}, those settings do not fit each other or its mode.`;
      case "unknown_value":
        return `${name} has not reported its ${this.property(id, ground.property)}, so there is nothing to go back to.`;
      case "longest_lease":
        return `It may last ${durationWords(ground.max_ms)} at most.`;
      case "hold":
        return `${name} was set ${ground.by ? `by ${this.person(ground.by)}` : "by hand"}, and stays so${until}.`;
      case "lease":
        return `${capitalise(this.source(ground.source))} has control of ${name}${until}.`;
      case "outranked":
        return `${this.device(ground.room)} ${OUTRANKED[ground.by]}${ground.source ? ` ${this.source(ground.source)}` : ""}${until}.`;
      case "cap":
        return ground.unit === "count"
          ? `The limit of ${count(ground.limit, "time")} ${PERIODS[ground.per]} is reached.${again}`
          : `It costs more than the ${this.money(ground.left)} left of ${this.money(ground.limit)} ${PERIODS[ground.per]}.`;
      case "unknown_price":
        return "The price of the energy is not known, so neither is its cost.";
      case "wear":
        return `${name} must rest for ${durationWords(ground.rest_ms)} between changes${until && `, so it waits${until}`}.`;
      case "max_move": {
        const by = this.difference(ground.by, unitOf(this.deviceOf(id), ground.property));
        return `The ${this.property(id, ground.property)} of ${name} may move by ${by} at most in ${durationWords(ground.within_ms)}.`;
      }
    }
  }

  /** The values and time of a goal or a one-off. Undefined for any other request, and for a malformed one. */
  private wish({ request: { action }, params, data }: Asked): string | undefined {
    // A request says `07:00` or `tomorrow 06:00`. Its result has the moment that this was taken to mean.
    const moment = (key: string): string | undefined => {
      const [asked, taken] = [params[key], isRecord(data) ? data[key] : undefined];
      if (typeof taken === "string" && Date.parse(taken)) return this.time(taken);
      return typeof asked === "string" ? asked : undefined;
    };
    const device = typeof params.device === "string" ? this.device(params.device) : undefined;
    if (action === "goal.cancel") return device;
    if (action === "presence.set" && typeof params.home === "boolean")
      return params.home ? "somebody" : "nobody";
    if (action === "holiday.set" && moment("until")) {
      const warmth = typeof params.setpoint === "number" ? `${this.amount(params.setpoint, "°C")} ` : "";
      return `${warmth}from ${moment("from") ?? "now"} until ${moment("until")}`;
    }
    const aimed = own(GOAL_AIMS, action);
    if (aimed) {
      const [aim, by] = [this.aim({ [aimed]: params[aimed] }), moment("by")];
      return aim && by ? `${device ? `${device}, ` : ""}${aim} by ${by}` : undefined;
    }
    if (action !== "schedule.add" || !isRecord(params.request)) return undefined;
    const { device: id, params: values, for: lasts } = params.request;
    const at = moment("at");
    if (!at || typeof id !== "string" || !isRecord(values)) return undefined;
    const lease = typeof lasts === "string" ? ` for ${durationWords(lasts)}` : "";
    return `${this.device(id)}, ${this.values(id, values)}${lease}, at ${at}`;
  }

  /** `a target from 17 °C to 23 °C`. In °F, each end is the last whole degree that passes. */
  private allowed({ property, min, max, values }: Extract<Ground, { type: "bound" }>, id: string): string {
    const say = (value: unknown): string => uncapitalise(this.value(this.deviceOf(id), property, value));
    const inward = (celsius: number, sign: 1 | -1): number => {
      if (!this.showsFahrenheit(unitOf(this.deviceOf(id), property))) return celsius;
      const whole = Math.round(toFahrenheit(celsius));
      return toCelsius(sign * (toCelsius(whole) - celsius) < 0 ? whole + sign : whole);
    };
    if (values) return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(values.map(say));
    const ends = [
      min !== undefined && `from ${say(inward(min, 1))}`,
      max !== undefined && `up to ${say(inward(max, -1))}`,
    ];
    return `a ${this.property(id, property)} ${ends.filter(Boolean).join(" ") || "of another form"}`;
  }

  /** A tool's argument. Only in Hearthgate's own actions does a name such as `temperature` tell the unit. */
  private argument(given: unknown, isOurs: boolean, name = ""): string {
    if (Array.isArray(given)) return `(${given.map((item) => this.argument(item, isOurs)).join(", ")})`;
    if (typeof given === "number" && isOurs) return this.value(undefined, name, given);
    if (!isRecord(given)) return typeof given === "string" ? `“${given}”` : String(given);
    const named = Object.entries(given).map(
      ([key, item]) => `${isOurs ? this.property(undefined, key) : key} ${this.argument(item, isOurs, key)}`,
    );
    return `(${named.join(", ")})`;
  }

  private deviceOf(id: string | undefined): Device | undefined {
    return id === undefined ? undefined : this.reader.device(id);
  }

  private digits(amount: number, maximumFractionDigits: number): string {
    return amount.toLocaleString(this.locale, { maximumFractionDigits, signDisplay: "negative" });
  }
}

/** The words of a home, from its config or its snapshot. */
export function wordsOfHome(
  home: { timezone: string; temperature_unit: "celsius" | "fahrenheit"; currency?: string },
  device: Reader["device"],
  nowMs: Reader["nowMs"],
): PeopleWords {
  return new PeopleWords({
    device,
    nowMs,
    timeZone: () => home.timezone,
    temperatureUnit: () => home.temperature_unit,
    currency: () => home.currency,
  });
}

function yesAndNo(device: Device | undefined, name: string): [string, string] | undefined {
  return wordsFor(device)
    .map((words) => own(words.yesAndNo, name))
    .find(Boolean);
}

/** Lowers the first letter, but leaves an abbreviation such as CO₂ as it is. */
function uncapitalise(text: string): string {
  return /^.\p{Lu}/u.test(text) ? text : text.charAt(0).toLowerCase() + text.slice(1);
}
