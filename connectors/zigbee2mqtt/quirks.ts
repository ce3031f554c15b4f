import { z } from "zod";
import { identifier } from "../../src/model/device.js";
import { value } from "../../src/model/kinds.js";

const payload = z
  .record(z.string(), value)
  .refine((keys) => Object.keys(keys).length > 0, "is empty. Give a key and its value");

const quirks = z.strictObject({
  /** Each mode, with the keys that set it and by which it is known. */
  modes: z.record(identifier, payload).optional(),
  /** The values under which it runs its own timetable. */
  timetable: z.record(z.string(), z.array(value)).optional(),
  with_setpoint: payload.optional(),
  mode_first: z.boolean().optional(),
  keys_apart: z.boolean().optional(),
  /** False if the bridge never repeats a command to it as its state. */
  echoes: z.boolean().optional(),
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
