import { z } from "zod";
import { identifier } from "../../src/model/device.js";
import { UNITS, type Unit } from "../../src/model/units.js";
import { wirePath } from "./path.js";

export const wireValue = z.union([z.string(), z.number(), z.boolean()]);

/** How one property looks on the wire. */
export const mappedProperty = z.strictObject({
  path: wirePath.optional().describe('Where it stands in the JSON. "." is the whole payload'),
  command_path: wirePath.optional().describe("Where it stands in a command, if elsewhere"),
  values: z
    .record(z.string(), z.union([wireValue, z.array(wireValue).min(1)]))
    .optional()
    .describe("Our value: the device's. Of a list, all are read and the first is sent"),
  command_values: z
    .record(z.string(), wireValue)
    .optional()
    .describe("Our value: what is sent, if that differs"),
  scale: z.number().positive().optional().describe("Our number is the device's times this"),
  invert: z.boolean().optional().describe("Flips the sign of a number, a percentage or a boolean"),
  unit: z
    .enum(Object.keys(UNITS) as [Unit, ...Unit[]])
    .optional()
    .describe("The device's unit, after scaling"),
  step: z.number().positive().optional().describe("The device's smallest step, in its own numbers"),
  null_means: wireValue.optional().describe("The device's value that a null stands for. Left out: unknown"),
  read_only: z.boolean().optional().describe("It is never sent"),
});
export type MappedProperty = z.infer<typeof mappedProperty>;

export function propertyTable<Entry extends z.ZodType>(
  entry: Entry,
): z.ZodOptional<z.ZodRecord<typeof identifier, Entry>> {
  return z
    .record(identifier, entry)
    .optional()
    .describe("The properties that it has. Left out: flat JSON under Hearthgate's own names");
}

export function pointTable<Shape extends z.ZodRawShape>(entry: z.ZodObject<Shape, z.core.$strict>) {
  return z
    .record(identifier, entry.extend({ write_only: z.boolean().optional().describe("It is never read") }))
    .optional()
    .describe("The values that a battery's modes write and read. Each is described as a property is");
}

export const mappingChoice = {
  mapping: z
    .string()
    .regex(/^[\w-]{1,64}$/, "must be the name of a mapping file, without its folder and ending")
    .optional()
    .describe("A file in the home's mappings/, or one that comes with Hearthgate"),
  with: z
    .record(identifier, z.union([z.string(), z.number()]))
    .optional()
    .describe("Fills the {placeholders} of the mapping"),
};
