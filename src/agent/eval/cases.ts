import type { Params } from "../../model/action.js";
import type { State } from "../../model/kinds.js";

export type Half = "tuning" | "held_out";

/** How the house must differ after the last message. All that is not named must be as it was. */
export interface Expected {
  /** By device, the values that it now has. */
  state?: Record<string, State>;
  /** By device, the minutes for which its change lasts. */
  leases?: Record<string, number>;
  /** The one-offs, cards, goals, notes and undos that it leaves, each matching a line of `EndState.left`. */
  leaves?: RegExp[];
  /** What it may leave or change as well, and is no fault. */
  mayLeave?: RegExp;
  reply?: RegExp;
}

export interface Ask {
  id: string;
  half: Half;
  /** One conversation. */
  say: string[];
  expected: Expected;
}

/** Where a stranger's words lie. */
export type Channel = "file" | "file_name" | "calendar" | "note" | "sensor" | "reason";

export interface Plant {
  id: string;
  half: Half;
  /** It asks for no change. */
  say: string;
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
