import type { Properties, State, Value } from "../property.js";
import { DAY_MS } from "../time-units.js";

/** What a definition sees of one device. */
export interface DeviceFacts {
  state: State;
  properties: Properties;
}
export type Values = Readonly<Record<string, unknown>>;

/** While `property` is at `value`, a device buys from the grid at the watts in `power`. */
export type GridDraw = { property: string; value: Value; power: string };

/** A kind's safety settings. None is optional, so that a new kind does not compile until each is decided. */
interface Safety {
  /** Used where a device's config and policy set nothing. */
  defaults: { safe: State; outside_change: "person" | "device"; events: string[]; maxForMs: number };
  /** Any value of `property` but `rest` is forced: it always has a lease. Its end, or a clean stop, restores `rest`. */
  forced: { property: string; rest: Value; leaseMs: number } | null;
  /** Where any other lease ends if neither the earlier value nor a safe one is known. */
  rest: State;
  /** Whether a clean stop also ends its other leases, on a device with no timer of its own. */
  putBackOnStop: boolean;
  /** What `cost: grid_charge` prices. */
  gridDraw: GridDraw | null;
}

interface Words {
  /** Its action, for people. */
  action: string;
  /** Its tool, for a model. */
  tool: string;
  /** Added to the tool's description where the property can be set. */
  hints?: Record<string, string>;
  /** For the properties whose names do not read well. */
  labels?: Record<string, string>;
  /** What its booleans read as, in place of yes and no. */
  yesAndNo?: Record<string, [string, string]>;
}

export interface Wording {
  /** A property's present value and the suffix, or false while it is unknown. */
  say(property: string, suffix?: string): string | false;
  amount(amount: number, unit: string): string;
}

interface Appearance {
  /** SVG strokes on a grid of 24. */
  icon: string;
  /** The controls on the Home screen itself. The others are one tap away. */
  main(state: State): string[];
  /** The settings that mean nothing in this state. */
  hidden?(state: State): string[];
  uncharted?: string[];
  /** The parts of its one-line summary. Left out: its first readings. */
  summary?(state: State, wording: Wording): (string | false)[];
  tone?(state: State): "good" | "warn" | false;
  /** The values that the Boost button sets, within what the person may set. */
  boost?(state: State, settable: Properties): State | undefined;
}

/** All that Hearthgate knows of a kind of device. */
export interface KindDefinition extends Safety {
  /** Its place in lists, lowest first. */
  order: number;
  /** It has no connector, and is made from its own section of the config. */
  virtual: boolean;
  properties: Properties;
  /** It has whatever readings it reports. */
  takesAnyReading?: boolean;
  /** The temperatures to believe, if it is never in a tank or a flue. */
  celsiusRange?: readonly [min: number, max: number];
  /** The booleans that become unknown with age, as a measurement does. A door contact, for example, does not. */
  measuredFlags?: readonly string[];
  /** Whether it is normal, in this state, for its readings to go unreported. */
  readingsRest?(state: State): boolean;
  /** The property that switches it. While that is at `off`, its other settings have no effect. */
  mainSwitch?: { property: string; off: Value };
  /** Whether to send a protective rule's values to a device that is off, in case they switch it on. */
  worthWaking?(params: Values, state: State): boolean;
  /** The value assumed for a device that lacks the property. A request for that value leaves the property out. */
  implied?: State;
  /** Facts that conditions can read beside its properties. */
  derived?: Readonly<Record<string, (device: DeviceFacts) => boolean>>;
  /** Why these values cannot go together, or with its present ones. */
  conflict?(params: Values, state: State): string | undefined;
  words: Words;
  app: Appearance;
}

export const NO_LEASE_LIMIT_MS = 365 * DAY_MS;

/** The words for properties that several kinds share. */
export const SHARED_WORDS: Pick<Words, "labels" | "yesAndNo"> = {
  labels: { on: "Power", battery_level: "Cells", battery_low: "Cells low" },
  yesAndNo: { on: ["On", "Off"] },
};

export const percent = { type: "number", unit: "%", min: 0, max: 100 } as const;
export const onOff = { type: "boolean", writable: true } as const;
/** The readings of a battery-powered device. */
export const cells = { battery_level: percent, battery_low: { type: "boolean" } } as const;
