import { z } from "zod";
import { identifier } from "../../src/model/device.js";
import { positiveDuration } from "../../src/model/duration.js";
import { value } from "../../src/model/kinds.js";

const payload = z
  .record(z.string(), value)
  .refine((keys) => Object.keys(keys).length > 0, "is empty. Give a key and its value");

/** An input for the reading of another sensor. Only one that lapses is safe, since a dead daemon leaves it as it was. */
const externalInput = z.strictObject({
  key: z.string(),
  /** Its number for 1 °C. */
  per_degree: z.number().positive().default(1),
  /** Its number for "no value". */
  none: z.number().optional(),
  /** The key that chooses the sensor, with its words for each in every version of the bridge. */
  select: z.strictObject({ key: z.string(), on: z.array(value), off: z.array(value) }).optional(),
  lapses_after: positiveDuration,
  /** A shorter time, while these keys have these values. */
  sooner: z.strictObject({ while: payload, lapses_after: positiveDuration }).optional(),
});
export type ExternalInput = z.infer<typeof externalInput>;

/** Any name but ours is a foreign mode, so `Heat` would silently leave the valve with no way to heat. */
const modeName = identifier.refine(
  (name) => name === name.toLowerCase(),
  "has a capital. Write a mode's name in small letters",
);

const quirks = z.strictObject({
  /** Each mode, with the keys that set it and by which it is known. */
  modes: z.record(modeName, payload).optional(),
  /** The values under which it runs its own timetable. */
  timetable: z.record(z.string(), z.array(value)).optional(),
  with_setpoint: payload.optional(),
  mode_first: z.boolean().optional(),
  keys_apart: z.boolean().optional(),
  /** False if the bridge never repeats a command to it as its state. */
  echoes: z.boolean().optional(),
  external_input: externalInput.optional(),
  /** False if its `local_temperature_calibration` must not be used. */
  calibration: z.boolean().optional(),
});
export type Quirks = z.infer<typeof quirks>;

export const quirkTable = z.array(
  quirks.extend({
    models: z.union([z.literal("any"), z.array(z.string()).min(1)], {
      error: 'must be "any", or a list of model names with numbers in quotes, such as [TRVZB, "4512737"]',
    }),
    source: z.string().min(1),
  }),
);
export type QuirkTable = z.infer<typeof quirkTable>;

export const QUIRKS = {
  shipped: "zigbee2mqtt/quirks.yaml",
  own: "config/zigbee-quirks.yaml",
  schema: quirkTable,
};

/** A model's own rows overrule those for any model, and a later row an earlier one, key by key. */
export function quirksOf(table: QuirkTable, model = ""): Quirks {
  const general = table.filter(({ models }) => models === "any");
  const particular = table.filter(({ models }) => models !== "any" && models.includes(model));
  return Object.assign({}, ...general, ...particular);
}
