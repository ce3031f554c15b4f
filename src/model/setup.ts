import { z } from "zod";
import { roomSettings } from "./climate.js";
import { identifier } from "./device.js";
import { kind } from "./kinds.js";
import { source } from "./source.js";
import { WEEKDAYS } from "./time-units.js";

// What an owner can change of the config through the API. No address, secret or command is among it.

const name = z.string().trim().min(1).max(100);
const code = z.string().regex(/^[\w-]{1,64}$/, "must be a code of letters, digits and dashes");
const timeOfDay = z.string().regex(/^\d?\d:\d\d$/, 'must be a time such as "06:30"');

export const revision = z
  .string()
  .max(64)
  .optional()
  .describe("From `setup.get`. The call is refused if that part has changed since");

export const roomChoice = roomSettings
  .pick({ thermostats: true, heaters: true, sensor: true, windows: true, calls_heat_source: true })
  .extend({ name });
export type RoomChoice = z.infer<typeof roomChoice>;

export const heatSourceChoice = z.strictObject({
  device: identifier,
  rests_on: z.boolean().describe("Whether it is on under the kill switch, and while the daemon is stopped"),
});
export type HeatSourceChoice = z.infer<typeof heatSourceChoice>;

const period = z.strictObject({
  from: timeOfDay,
  to: timeOfDay,
  price: z.number(),
  days: z.array(z.enum(WEEKDAYS)).max(7).optional(),
  months: z.array(z.int()).max(12).optional(),
});
export type PricePeriod = z.infer<typeof period>;

/** Some of a tariff's keys in the config, whose own check says which of them a source needs. */
export const priceChoice = z.strictObject({
  source: z.enum(["fixed", "time-of-use", "awattar", "energy-charts", "nordpool", "octopus"]),
  price: z.number().optional(),
  periods: z.array(period).max(24).optional(),
  area: code.optional(),
  product: code.optional(),
  region: code.optional(),
  fee: z.number().default(0),
  tax_percent: z.number().default(0),
});
export type PriceChoice = z.infer<typeof priceChoice>;

export const PRICES = ["import_price", "export_price"] as const;

/** A price that is left out stays as it is. */
export const tariffChoice = z.strictObject({
  currency: code,
  import_price: priceChoice.optional(),
  export_price: priceChoice.optional(),
});
export type TariffChoice = z.infer<typeof tariffChoice>;

export const deviceChoice = z.strictObject({
  key: z.string().max(64).describe("Of a device in the last search"),
  name: name.optional(),
});
export type DeviceChoice = z.infer<typeof deviceChoice>;

export const configChange = z.object({
  change: z.enum([
    ...(["devices_added", "room_added", "room_changed", "room_removed"] as const),
    ...(["heat_source_set", "heat_source_removed", "tariff_set", "files_loaded", "taken_back"] as const),
  ]),
  /** The names of the devices or the room. */
  names: z.array(z.string()),
});
export type ConfigChange = z.infer<typeof configChange>;

const found = z.object({ name: z.string(), model: z.string() });

export const deviceSearch = z.object({
  at: z.string(),
  devices: z.array(found.extend({ key: z.string(), kind, connector: z.string(), added: z.boolean() })),
  unusable: z.array(found.extend({ why: z.string() })),
  /** A sentence for each place that could not be searched. */
  faults: z.array(z.string()),
});
export type DeviceSearch = z.infer<typeof deviceSearch>;

export const setupStatus = z.object({
  /** Changes are taken only while the files on disk are `in_force`. `edited` and `broken` are by someone's hand. */
  files: z.enum(["in_force", "applying", "edited", "broken"]),
  /** Why the files are broken, or why the last change or load did not take effect. */
  problems: z.array(z.string()),
  rooms: z.array(z.object({ id: z.string(), revision: z.string(), room: roomChoice })),
  /** Rooms that the devices' names and areas suggest. */
  proposals: z.array(roomChoice),
  /** `plugs` could be the heat source, the likeliest first. */
  heat_source: z.object({
    revision: z.string(),
    choice: heatSourceChoice.optional(),
    plugs: z.array(z.string()),
  }),
  /** `by_hand` names the prices that need a secret or an address, which only the file can change. */
  tariff: z.object({
    revision: z.string(),
    choice: tariffChoice.optional(),
    by_hand: z.array(z.enum(PRICES)),
  }),
  /** The lines that rooms need and the policy lacks, and the limits that keep a room from working. */
  policy: z.object({ missing: z.array(z.string()), warnings: z.array(z.string()) }),
  searching: z.boolean(),
  search: deviceSearch.optional(),
  /** The newest first. */
  changes: z.array(configChange.extend({ at: z.string(), by: source.optional() })),
});
export type SetupStatus = z.infer<typeof setupStatus>;
