import { z } from "zod";
import { deviceSettings, identifier } from "../../src/model/device.js";
import { duration, positiveDuration } from "../../src/model/duration.js";
import { pollInterval } from "../http/settings.js";
import { mappingChoice } from "../mapping/settings.js";
import { consentKeys, steeringKeys } from "../steering/settings.js";

const LAST_ADDRESS = 0xffff;
const modelId = z.int().min(1).max(0xfffe);
const shortWait = duration.refine((waitMs) => waitMs <= 5000, "must be at most 5s");

/** One value in a device's registers. */
const register = z
  .strictObject({
    address: z
      .int()
      .min(-LAST_ADDRESS)
      .max(LAST_ADDRESS)
      .describe("As sent, from 0. In a model: from its ID, or if below 0, back from its end"),
    model: z
      .union([modelId, z.array(modelId).min(1)])
      .optional()
      .describe("The SunSpec model that holds it. Of a list, the first that the device has"),
    type: z.enum(["uint16", "int16", "uint32", "int32", "float32"]).default("uint16"),
    input: z.boolean().optional().describe("It is an input register, not a holding register"),
    scale: z.number().positive().optional().describe("Our number is the device's times this"),
    scale_factor: z
      .int()
      .min(0)
      .max(LAST_ADDRESS)
      .optional()
      .describe("The address of a register with a power of ten to multiply by"),
    no_value: z
      .int()
      .min(0)
      .max(0xffff_ffff)
      .optional()
      .describe("The bits that mean no value. In a model, SunSpec's own"),
    null_means: z.number().optional().describe("Our number for no value. Left out: unknown"),
    write_only: z.boolean().optional().describe("It is never read"),
    settle: shortWait.optional().describe("How long the device needs after it was written"),
  })
  .refine(({ address, model }) => address >= 0 || model !== undefined, {
    path: ["address"],
    error: 'can be below 0 only with a "model"',
  });
export type Register = z.infer<typeof register>;

const term = z.string().regex(/^-?[A-Za-z]\w{0,63}$/, "must be the name of a point, with a - to subtract it");

/** How a Modbus device speaks. These keys stand in the device or in a mapping file. */
export const modbusMapping = z.strictObject({
  port: z.int().min(1).max(65_535).optional().describe("Left out: its mapping's, or 502"),
  unit_id: z.int().min(0).max(255).optional().describe("Left out: its mapping's, or 1"),
  word_order: z
    .enum(["high_first", "low_first"])
    .optional()
    .describe("Of 32-bit values outside SunSpec models. Left out: high_first"),
  pause: shortWait.optional().describe("Between two calls to its host. Left out: 50ms"),
  warm_up: shortWait.optional().describe("Between connecting and the first call"),
  points: z.record(identifier, register).optional().describe("Its registers, under names of your choice"),
  properties: z
    .record(identifier, z.union([term, z.array(term).min(1).max(16)]))
    .optional()
    .describe("Each reading's point, or a list of points to add up. A - subtracts"),
  ...steeringKeys,
});
export type ModbusMapping = z.infer<typeof modbusMapping>;

export const modbusDevice = deviceSettings.extend({
  connector: z.literal("modbus"),
  kind: deviceSettings.shape.kind.extract(["battery", "sensor"]),
  host: z
    .union([z.ipv6(), z.string().regex(/^[\w.-]+$/)], {
      error: 'must be a name or an address, such as 192.168.1.20. A port goes under "port"',
    })
    .describe("Its name or address"),
  poll: pollInterval.prefault("10s"),
  // A mode takes several calls, and some dongles need a second for each.
  timeout: positiveDuration.prefault("30s").describe("How long the device has to confirm a command"),
  ...modbusMapping.shape,
  ...consentKeys,
  ...mappingChoice,
});
export type ModbusDevice = z.infer<typeof modbusDevice>;
