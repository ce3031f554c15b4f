import { z } from "zod";
import { parseJson } from "../../src/model/json.js";
import { topic } from "../mqtt/settings.js";

/** A network of some hundred devices describes itself in a few megabytes. */
export const MAX_LIST_BYTES = 16 * 1024 * 1024;

const wire = z.union([z.string(), z.number(), z.boolean()]);

const feature = z.object({
  type: z.string(),
  name: z.string().nullish(),
  property: z.string().nullish(),
  endpoint: z.string().nullish(),
  category: z.string().nullish(),
  access: z.number().default(0),
  unit: z.string().nullish(),
  value_min: z.number().nullish(),
  value_max: z.number().nullish(),
  value_step: z.number().nullish(),
  value_on: wire.nullish(),
  value_off: wire.nullish(),
  values: z.array(wire).nullish(),
});
export type Feature = z.infer<typeof feature>;

/** The items that pass: one odd expose or device must not hide the rest. */
function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.array(z.unknown()).transform((items) => items.flatMap((one) => item.safeParse(one).data ?? []));
}

const expose = feature.extend({ features: listOf(feature).optional() });
export type Expose = z.infer<typeof expose>;

const listedDevice = z.object({
  ieee_address: z.string().regex(/^0x[\da-f]{16}$/i),
  friendly_name: topic,
  type: z.string().nullish(),
  disabled: z.boolean().optional(),
  /** The coordinator has none, nor has a device whose interview failed. */
  definition: z
    .object({ vendor: z.string().optional(), model: z.string().optional(), exposes: listOf(expose) })
    .nullish(),
});
export type ListedDevice = z.infer<typeof listedDevice>;

/** Reads `bridge/devices`. */
export function parseDeviceList(text: string): ListedDevice[] | undefined {
  return listOf(listedDevice).safeParse(parseJson(text)).data;
}
