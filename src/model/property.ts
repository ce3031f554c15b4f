import { z } from "zod";

export const value = z.union([z.number(), z.boolean(), z.string()]);
export type Value = z.infer<typeof value>;

export const state = z.record(z.string(), value);
export type State = Record<string, Value>;

export const limits = z.strictObject({
  min: z.number().optional(),
  max: z.number().optional(),
  step: z.number().positive().optional(),
  /** For a device that counts in °F. It replaces `step`; values and bounds stay in °C. */
  fahrenheit_step: z.number().positive().optional(),
  values: z.array(z.string()).min(1).optional(),
  /** For an input that the device gives up unless it is sent again within this many minutes. */
  lapse_minutes: z.number().positive().optional(),
});
export type Limits = z.infer<typeof limits>;

export const valueType = z.enum(["number", "boolean", "string"]);

export const property = limits.extend({
  type: valueType,
  values: z.array(z.string()).optional(),
  writable: z.boolean().optional(),
  unit: z.string().optional(),
  /** Whether the property reports values in between while it moves, as a cover's position does. */
  travels: z.boolean().optional(),
  /** A rare property, which a device has only if its connector offers it or its config gives it limits. */
  optional: z.boolean().optional(),
  /** A setting that only the room controller uses. People and agents are not shown it, and its changes are no dial. */
  internal: z.boolean().optional(),
});
export type Property = z.infer<typeof property>;
export type Properties = Readonly<Record<string, Property>>;
