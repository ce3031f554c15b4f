import type { ActionRequest, Params, Reason } from "../action.js";
import type { Device } from "../device.js";
import type { Ground } from "../ground.js";
import { isRecord, own } from "../json.js";
import { kindOfAction } from "../kinds/index.js";
import type { TargetReason } from "../kinds/room.js";
import type { Source } from "../source.js";
import { parseDuration, WEEKDAYS } from "../time-units.js";
import { AmountWords, type Reader } from "./amounts.js";
import {
  ACTIONS,
  actionWords,
  capitalise,
  durationWords,
  labelOf,
  nameWords,
  uncapitalise,
  unitOf,
  wordsFor,
} from "./names.js";
import { printable } from "./printable.js";
import { groundWords, obstacleWords, particularsWords, type Told, verdictWords } from "./verdicts.js";

type Asked = { request: Pick<ActionRequest, "action" | "device" | "for">; params: Params; data?: unknown };

const MAX_ARGUMENTS_LENGTH = 300;

/** These need no label: `21 °C` and `heat` speak for themselves. */
const MAIN_PROPERTIES = new Set(["setpoint", "mode", "value", "power_w"]);

/** The parameter that holds each goal's aim. */
const GOAL_AIMS = { "goal.battery": "soc", "goal.plug": "duration", "goal.room": "temperature" };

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

/** What people read in the app, in notices and at the shell: names, the home's unit and its time zone. */
export class PeopleWords extends AmountWords {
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
    if (kind === "home_assistant") return name;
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
        .map(([time, setpoint]) => `${this.timeOfDay(time)}\u00a0${this.amount(Number(setpoint), "°C")}`)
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
    const text = printable(
      this.request(asked) + (Object.keys(rest).length > 0 ? ` ${this.argument(rest, isOurs)}` : ""),
    );
    return text.length > MAX_ARGUMENTS_LENGTH ? `${text.slice(0, MAX_ARGUMENTS_LENGTH)}…` : text;
  }

  /** What a goal aims at: `80 %`, `21 °C` or `on for 3 hours`. */
  aim({ soc, temperature, duration }: Params): string | undefined {
    if (typeof soc === "number") return this.amount(soc, "%");
    if (typeof temperature === "number") return this.amount(temperature, "°C");
    const durationMs = typeof duration === "string" ? parseDuration(duration) : undefined;
    return durationMs === undefined ? undefined : `on for ${durationWords(durationMs)}`;
  }

  verdict(told: Told): string {
    return verdictWords(this, told);
  }

  obstacle(reason: Reason, ground: Ground | undefined): string {
    return obstacleWords(this, reason, ground);
  }

  particulars(reason: Reason, detail: string, grounds: readonly Ground[]): string {
    return particularsWords(this, reason, detail, grounds);
  }

  ground(ground: Ground): string {
    return groundWords(this, ground);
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

  deviceOf(id: string | undefined): Device | undefined {
    return id === undefined ? undefined : this.reader.device(id);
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
