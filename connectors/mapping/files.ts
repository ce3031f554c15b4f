import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { isRecord, mapValues, own } from "../../src/model/json.js";
import { type HttpDevice, httpMapping } from "../http/settings.js";
import { type ModbusDevice, modbusMapping } from "../modbus/settings.js";
import { type MqttDevice, mqttMapping } from "../mqtt/settings.js";

export type GenericDevice = MqttDevice | HttpDevice;

/** A device that can have a mapping file. */
export type MappedDevice = GenericDevice | ModbusDevice;

export function isMapped(device: { connector: string }): device is MappedDevice {
  return ["mqtt", "http", "modbus"].includes(device.connector);
}

const about = {
  description: z.string().optional().describe("The device that it is for"),
  with: z
    .record(z.string(), z.union([z.string(), z.number()]))
    .optional()
    .describe("Defaults for its {placeholders}"),
};

/** `mappings/NAME.yaml`: a vendor as data. */
export const mappingFile = z.discriminatedUnion("connector", [
  mqttMapping.extend({ connector: z.literal("mqtt"), ...about }),
  httpMapping.extend({ connector: z.literal("http"), ...about }),
  modbusMapping.extend({ connector: z.literal("modbus"), ...about }),
]);
export type MappingFile = z.infer<typeof mappingFile>;

export const SHIPPED = fileURLToPath(new URL("..", import.meta.url));

/** Every mapping by name, as a folder and a file within it. The home's own win. */
export function findMappings(homeDirectory: string): Map<string, { root: string; file: string }> {
  const found = [SHIPPED, homeDirectory].flatMap((root) => {
    const folder = join(root, "mappings");
    return (existsSync(folder) ? readdirSync(folder) : []).flatMap((file) => {
      const name = /^([\w-]+)\.ya?ml$/i.exec(file)?.[1];
      return name ? [[name, { root, file: `mappings/${file}` }] as const] : [];
    });
  });
  return new Map(found);
}

/** Fills the placeholders in every text of a checked mapping, so that a value can never change its structure. */
function filled(node: unknown, lookUp: (name: string) => string): unknown {
  if (typeof node === "string")
    return node.replace(/\{(\w+)\}/g, (written, name: string) => (name === "value" ? written : lookUp(name)));
  if (Array.isArray(node)) return node.map((item) => filled(item, lookUp));
  return isRecord(node) ? mapValues(node, (item) => filled(item, lookUp)) : node;
}

/** A device with its mapping file written out, and the names of that file's placeholders. Its own keys win. */
export function applyMapping(
  device: MappedDevice,
  { description: _, with: defaults, ...mapping }: MappingFile,
): { device: MappedDevice; placeholders: Set<string>; missing: Set<string> } {
  const [placeholders, missing] = [new Set<string>(), new Set<string>()];
  const base = filled(mapping, (name) => {
    const given = own(device.with, name) ?? own(defaults, name);
    placeholders.add(name);
    if (given === undefined) missing.add(name);
    return String(given);
  }) as MappingFile;
  const properties = (base.properties ?? device.properties) && { ...base.properties, ...device.properties };
  const points = (base.points ?? device.points) && { ...base.points, ...device.points };
  return { device: { ...base, ...device, properties, points } as MappedDevice, placeholders, missing };
}
