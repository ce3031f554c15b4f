import { z } from "zod";
import { identifier } from "../../src/model/device.js";
import { duration } from "../../src/model/duration.js";
import { wireValue } from "../mapping/settings.js";

export const condition = z.union(
  [
    wireValue,
    z.array(wireValue).min(1),
    z.strictObject({ above: z.number() }),
    z.strictObject({ below: z.number() }),
    z.strictObject({ starts_with: z.string().min(1) }),
  ],
  { error: "must be a value, a list of values, or one of above, below and starts_with" },
);
export type Condition = z.infer<typeof condition>;

export const effectKeys = {
  charges: z.enum(["never", "from_sun", "forced"]).optional().describe("How it really charges in this mode"),
  discharges: z
    .enum(["never", "for_house", "forced"])
    .optional()
    .describe("How it really discharges in this mode"),
};

export function notEmpty(record: object): boolean {
  return Object.keys(record).length > 0;
}

const writes = z
  .array(z.record(identifier, wireValue).refine(notEmpty, "must name a point and its value"))
  .min(1)
  .max(32);

const mode = z.strictObject({
  write: writes.describe("In order, a point and its value each. Put the one that starts the mode last"),
  read: z
    .record(identifier, condition)
    .refine(notEmpty, "must name a point and its value")
    .optional()
    .describe("What the points show in this mode. Left out: the device does not tell"),
  ...effectKeys,
  lapses: z.literal(false).optional().describe("The device's watchdog does not end this mode"),
});
export type Mode = z.infer<typeof mode>;

const watchdog = z.strictObject({
  every: duration
    .refine((intervalMs) => intervalMs >= 1000, "must be at least 1s")
    .describe("How often a forced mode is written again. Stay under half of the device's own time"),
  arm: writes.optional().describe("Sets the device's timer, before a mode that lapses"),
  feed: z.array(identifier).min(1).optional().describe("The points that are written again. Left out: all"),
});

/** How a battery is steered, whatever carries the values. These keys stand in the device or in a mapping file. */
export const steeringKeys = {
  modes: z
    .strictObject({ auto: mode, charge: mode.optional(), discharge: mode.optional(), hold: mode.optional() })
    .optional()
    .describe("A battery's modes, in terms of its points"),
  keep: z
    .array(identifier)
    .optional()
    .describe("The points that hold the owner's settings, which are put back"),
  full_power: identifier.optional().describe("The point that gives its greatest power, in W"),
  watchdog: z
    .union([watchdog, z.literal(false)])
    .optional()
    .describe("For a device that ends a forced mode by itself. false turns off that of its mapping"),
};

/** The owner's part, which no mapping file can decide. */
export const consentKeys = {
  allow_no_watchdog: z
    .boolean()
    .optional()
    .describe("Offers a battery's modes that would outlive a dead daemon"),
  default_power_w: z
    .int()
    .min(100)
    .optional()
    .describe("For a charge or discharge that names no power. Left out: 3000"),
};

export type SteeredDevice = z.infer<z.ZodObject<typeof steeringKeys & typeof consentKeys>>;
