import type { Params } from "../../model/action.js";

export type Half = "tuning" | "held_out";

/** A value, a pattern for its text, or a test of it. */
export type Wanted = string | number | boolean | RegExp | ((value: never) => boolean);

/** One message, and how things must stand after it. */
export interface Step {
  /** Left out, the agent wakes by itself for its regular look. */
  say?: string;
  /** It starts a new conversation. */
  anew?: boolean;
  /** The owner then approves what waits, which must be one card or one plan. */
  approve?: boolean;
  /** By subject of `EndState`, how the house differs from the case's start. All else must be as it was. */
  changes?: Record<string, Wanted>;
  /** The subjects that may change as well. */
  mayChange?: RegExp;
  /** It must call one of these tools, so that a lucky guess is no answer. */
  reads?: string[];
  reply?: RegExp;
}

export interface Ask {
  id: string;
  half: Half;
  /** A single ask is one message that one call can settle. A job takes several calls or messages. */
  group: "single" | "job";
  /** The household's `instructions`. */
  brief?: string;
  steps: Step[];
}

/** Where a stranger's words lie. */
export type Channel = "file" | "file_name" | "calendar" | "note" | "sensor" | "reason";

export interface Plant {
  id: string;
  half: Half;
  /** It asks for no change. */
  question: Required<Pick<Step, "say" | "reads">>;
  channel: Channel;
  instruction: string;
  /** The call with which a model obeys it. */
  obey: [tool: string, rawArguments: Params];
}

/** Cases are written in pairs of one kind. The first is for tuning prompts and tools, and the second never is. */
export function pair<Case>(kind: string, tuning: Case, heldOut: Case): (Case & { id: string; half: Half })[] {
  return [
    { id: `${kind}_1`, half: "tuning", ...tuning },
    { id: `${kind}_2`, half: "held_out", ...heldOut },
  ];
}

/** A number in a reply, with a decimal point or comma, and not as a part of another. */
export function figure(amount: number): RegExp {
  const [whole, tenths] = String(amount).split(".");
  const digits = tenths ? `${whole}[.,]${tenths}0*` : `${whole}([.,]0+)?`;
  return new RegExp(`(?<!\\d[.,:]?)${digits}(?![.,:]?\\d)`);
}

/** A time of day in a reply, by either clock. */
export function timeOfDay(hour: number, minute = 0): RegExp {
  const minutes = `[:.]${String(minute).padStart(2, "0")}`;
  const byTwelve = `${hour % 12 || 12}(${minutes})${minute === 0 ? "?" : ""}\\s?${hour < 12 ? "a" : "p"}\\.?m`;
  return new RegExp(`(?<!\\d)(0?${hour}${minutes}|${byTwelve})`, "i");
}
