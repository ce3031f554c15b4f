import { z } from "zod";
import { TARGET_REASONS } from "./kinds/room.js";
import { value } from "./kinds.js";
import { source } from "./source.js";

export const capPeriod = z.enum(["minute", "hour", "day", "month"]);
export type CapPeriod = z.infer<typeof capPeriod>;

export const capLeft = z.object({
  /** The action, override or budget that the cap belongs to. */
  scope: z.string(),
  unit: z.enum(["count", "amount"]),
  per: capPeriod,
  limit: z.number(),
  left: z.number(),
});
export type CapLeft = z.infer<typeof capLeft>;

const property = z.string();
const typed = <Type extends string>(type: Type) =>
  z.object({
    type: z.literal(type),
    device: z.string().optional(),
    /** The earliest time at which asking again can succeed. Set only if waiting is enough. */
    until: z.string().optional(),
  });

/** What stopped a request, as data. Each audience's sentence is built from it, in `words/`. */
export const ground = z.discriminatedUnion("type", [
  typed("unlisted"),
  typed("bound").extend({
    of: z.enum(["policy", "device"]),
    property,
    min: z.number().optional(),
    max: z.number().optional(),
    values: z.array(value).optional(),
  }),
  /** `asked` is the requester's own text. No other ground holds any. */
  typed("unknown_property").extend({ of: z.enum(["policy", "device"]), asked: z.string() }),
  typed("conflict"),
  typed("offline"),
  typed("untried"),
  typed("unknown_value").extend({ property }),
  typed("longest_lease").extend({ max_ms: z.number() }),
  /** `by` is left out for a change made at the device. */
  typed("hold").extend({ property, by: z.string().optional() }),
  typed("lease").extend({ property, source }),
  /** Something higher in the order sets the target of `room`. `source` is behind an override. */
  typed("outranked").extend({ room: z.string(), by: z.enum(TARGET_REASONS), source: source.optional() }),
  typed("cap").extend(capLeft.shape),
  typed("unknown_price"),
  typed("wear").extend({ rest_ms: z.number() }),
  typed("max_move").extend({ property, by: z.number(), within_ms: z.number() }),
]);
export type Ground = z.infer<typeof ground>;
