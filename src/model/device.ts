import { z } from "zod";
import type { Origin } from "./connector.js";
import { positiveDuration } from "./duration.js";
import {
  KINDS,
  kind,
  limits,
  type Property,
  property,
  realKind,
  type State,
  state,
  value,
  valueType,
} from "./kinds.js";

/** A name that works unquoted in a condition, a topic and a URL. */
export const identifier = z
  .string()
  .regex(/^[A-Za-z][A-Za-z0-9_]{0,63}$/, "must start with a letter and hold only letters, digits and _");

/** The keys that every device has. Each connector extends this with `connector` and its own keys. */
export const deviceSettings = z.strictObject({
  kind: realKind,
  name: z.string().min(1).max(100).optional().describe("What people call it"),
  room: z.string().min(1).max(100).optional(),
  groups: z.array(identifier).default([]),
  timeout: positiveDuration.prefault("10s").describe("How long the device has to confirm a command"),
  outside_change: z.enum(["person", "device"]).optional().describe("Who is behind a change made elsewhere"),
  limits: z
    .record(z.string(), limits)
    .default({})
    .describe("By property. They never widen what the device says of itself"),
  safe: state.optional().describe("Values that no cap or wear limit ever stops"),
  stale_after: positiveDuration.optional().describe("Silent for this long, it is unavailable"),
  max_age: z
    .union([z.literal("never"), positiveDuration], { error: 'must be a duration, such as 3d, or "never"' })
    .optional()
    .describe(
      "Not freshly reported for this long, a measurement is unknown. Left out: 25h, or a longer `stale_after`",
    ),
  readings: z
    .record(identifier, valueType)
    .default({})
    .describe("Further read-only properties, and their types"),
  events: z.array(identifier).optional().describe("Properties that are button presses, not state"),
});
export type DeviceSettings = z.infer<typeof deviceSettings>;

/** A house variable is a device of the kind `variable`, so setting it has policy, audit, leases and undo. */
export const variableSettings = z
  .strictObject({
    name: z.string().min(1).max(100).optional(),
    initial: value.describe("Its first value, which also fixes its type"),
    ...limits.omit({ fahrenheit_step: true, lapse_minutes: true }).shape,
  })
  .refine(({ initial, values }) => typeof initial !== "string" || values?.includes(initial), {
    path: ["initial"],
    error: 'is text, so "values" must list it and every other value that the variable can take',
  });
export type VariableSettings = z.infer<typeof variableSettings>;

export const device = z.object({
  id: z.string(),
  kind,
  name: z.string(),
  room: z.string().optional(),
  groups: z.array(z.string()),
  available: z.boolean(),
  /** Whether the device is unavailable because it has been silent for longer than `stale_after`. */
  stale: z.boolean(),
  /** The last known values. They are kept while the device is unavailable, a measurement only for its `max_age`. */
  state,
  /** The kind's properties, narrowed by what the device says of itself and then by the config. */
  properties: z.record(z.string(), property),
  events: z.array(z.string()),
  safe: state,
  outside_change: z.enum(["person", "device"]),
  /** Whether it has a timer or watchdog that ends a lease even if the daemon dies. */
  fails_safe: z.boolean(),
  /** It is a battery that has yet to pass `doctor --try`, so only a person can force it. */
  untried: z.boolean().optional(),
  /** It is a room or a hot-water tank of the config, which has members in place of a connector. */
  has_week: z.boolean().optional(),
});
export type Device = z.infer<typeof device>;

/** A device before its first report. Its kind's defaults fill in what `given` leaves out. */
export function newDevice(given: Pick<Device, "id" | "kind" | "properties"> & Partial<Device>): Device {
  const { defaults, virtual } = KINDS[given.kind];
  return {
    id: given.id,
    kind: given.kind,
    name: given.name ?? given.id,
    room: given.room,
    groups: given.groups ?? [],
    available: false,
    stale: false,
    state: {},
    properties: given.properties,
    events: given.events ?? defaults.events,
    safe: given.safe ?? defaults.safe,
    outside_change: given.outside_change ?? defaults.outside_change,
    fails_safe: virtual || given.has_week === true,
    ...(given.has_week && { has_week: true }),
  };
}

export function newVariable(id: string, { name, initial, ...limits }: VariableSettings): Device {
  const value = { ...limits, type: typeof initial as Property["type"], writable: true };
  return newDevice({ id, kind: "variable", name, properties: { value } });
}

export interface DeviceChange {
  /** The device after the change. Each change makes a new object, so an old one can be kept. */
  device: Device;
  previous: Device;
  /** The values that differ from the last known ones. */
  changed: State;
  /** The properties that had a value, and now have none. */
  unknown: readonly string[];
  /** False for a retained report, and for a value's first report since a start. */
  live: boolean;
  /**
   * The writable values that changed although we had not asked for that, and who is taken to have done it.
   * A `sideEffect` follows from our command to another value, or is a value that has become known again.
   * A `correction` is the real state of a device that has just returned, after its old one was replayed.
   */
  outside?: {
    properties: string[];
    origin: Origin;
    user?: string;
    sideEffect?: boolean;
    correction?: boolean;
  };
  /** When a person caused this change, at the device or by a request, on the wall clock. */
  personAtMs?: number;
}

export interface ButtonPress {
  device: string;
  property: string;
  value: z.infer<typeof value>;
}

/** Live state, read-only. */
export interface HomeView {
  device(id: string): Device | undefined;
  devices(): Device[];
  /** When a measurement was last reported afresh, in steady time. Undefined if the device's never age. */
  measuredAtMs(id: string, property: string): number | undefined;
}
