import { z } from "zod";
import { type Device, identifier, newDevice } from "./device.js";
import { duration, positiveDuration } from "./duration.js";
import { mapValues } from "./json.js";
import { ROOM_MODES, type RoomMode, TARGET_REASONS, type TargetReason } from "./kinds/room.js";
import { degrees } from "./kinds/thermostat.js";
import { WATER } from "./kinds/water-heater.js";
import { KINDS, state } from "./kinds.js";
import { source } from "./source.js";

export const SET_ROOM = "room.set";
export const SET_HOLIDAY = "holiday.set";
export const CANCEL_HOLIDAY = "holiday.cancel";
export const SET_PRESENCE = "presence.set";
export const ROOMS_UPDATED = "rooms.updated";

const MAX_MEMBERS = 20;
const members = z.array(identifier).max(MAX_MEMBERS).default([]);

/** Days, then times, then the setpoint from that time on. */
export const week = z.record(z.string(), z.record(z.string(), z.number()));
export type Week = z.infer<typeof week>;

const driftDegrees = z.number().min(0).max(30);
const drift = z.strictObject({
  below: driftDegrees.optional().describe("By how many degrees the planner may lower its week's setpoint"),
  above: driftDegrees.optional().describe("By how many it may raise it"),
  min: z
    .number()
    .min(degrees.min)
    .optional()
    .describe("It lowers it no further. Alone, it may always go to this"),
  max: z
    .number()
    .max(WATER.max)
    .optional()
    .describe("It raises it no further. Alone, it may always go to this"),
});
export type Drift = z.infer<typeof drift>;

export function mayDrift(limits: Drift): boolean {
  return Object.values(limits).some(Boolean);
}

export const roomSettings = z.strictObject({
  name: z.string().min(1).max(100).optional().describe("What people call it"),
  thermostats: members.describe("Its valves and other thermostats"),
  heaters: members.describe("Plugs that its sensor regulates"),
  sensor: identifier.optional().describe("A device that reports `temperature`"),
  windows: members.describe("Devices that report `open`"),
  window_delay: duration.prefault("2m").describe("How long a window is open before the heating stops"),
  first_week: week.optional().describe("Its week until somebody sets one"),
  calls_heat_source: z.boolean().default(true).describe("False for a room whose thermostats need no boiler"),
  warm_up: z
    .boolean()
    .default(true)
    .describe("With weather, it is at each slot's setpoint when the slot begins"),
  drift: drift
    .default({})
    .describe("How far the planner may move it to use cheap power. By default, not at all"),
  max_lead: z
    .number()
    .min(0.5)
    .max(30)
    .default(1.4)
    .describe("A planned setpoint is at most this far over the room, so that no backup heater starts"),
});
export type RoomSettings = z.infer<typeof roomSettings>;

const waterDegrees = z.number().min(WATER.min).max(WATER.max);

export const tankSettings = z.strictObject({
  name: z.string().min(1).max(100).default("Hot water").describe("What people call it"),
  water_heater: identifier.optional().describe("A device of that kind, which has its own thermostat"),
  plug: identifier.optional().describe("Or else a plug that heats the water, which `sensor` regulates"),
  sensor: identifier.optional().describe("A device that reports the water's `temperature`"),
  first_week: week.default({ daily: { "00:00": 50 } }).describe("Its week until somebody sets one"),
  on_holiday: waterDegrees.default(WATER.min).describe("Its target during a holiday"),
  hygiene: z
    .strictObject({
      enabled: z.boolean().default(true),
      days: z.string().default("sun").describe("As in a week"),
      at: z.string().default("02:00"),
      temperature: z.number().min(50).max(70).default(60).describe("What the water must reach"),
      for: positiveDuration.prefault("30m").describe("How long it must stay there"),
    })
    .prefault({})
    .describe("A weekly run against legionella"),
  calls_heat_source: z.boolean().default(false).describe("True for a tank that the heat source heats"),
  drift: drift
    .pick({ above: true, max: true })
    .default({})
    .describe("How much hotter the planner may make it with cheap power. It never goes under its week"),
  max_lead: z.number().min(1).max(70).default(12).describe("As for a room"),
});
export type TankSettings = z.infer<typeof tankSettings>;

export const climateSettings = z.strictObject({
  setback: z
    .number()
    .min(degrees.min)
    .max(degrees.max)
    .default(16)
    .describe("The target while nobody is home, and of a holiday that names none"),
  heat_source: z
    .strictObject({
      device: identifier.describe("A plug that switches the boiler or heat pump. It must declare `safe`"),
      min_on: duration.prefault("10m").describe("The shortest run"),
      min_off: duration.prefault("5m").describe("The shortest rest"),
    })
    .optional(),
  presence: z
    .strictObject({
      devices: z
        .array(z.string().regex(/^[A-Za-z]\w*(\.[A-Za-z][\w-]*)?$/, "must be a device, or DEVICE.PROPERTY"))
        .max(MAX_MEMBERS)
        .describe("Each is true while somebody is home. Write DEVICE, or DEVICE.PROPERTY"),
      after: duration.prefault("30m").describe("How long all are away before the rooms set back"),
    })
    .optional(),
});
export type ClimateSettings = z.infer<typeof climateSettings>;

export const climateSections = {
  rooms: z.record(identifier, roomSettings).default({}),
  hot_water: z.record(identifier, tankSettings).default({}),
  climate: climateSettings.prefault({}),
};
export interface ClimateSections {
  rooms: Readonly<Record<string, RoomSettings>>;
  hot_water: Readonly<Record<string, TankSettings>>;
  climate: ClimateSettings;
}

const zoneKind = z.enum(["room", "water_heater"]);

/** A zone is whatever has a week: a room, or a hot-water tank. A tank's own thermostat is among `thermostats`. */
export type ZoneSettings = RoomSettings & { kind: z.infer<typeof zoneKind> };

export function zoneOfTank({ water_heater, plug, ...tank }: TankSettings): ZoneSettings {
  const { name, sensor, first_week, calls_heat_source, drift, max_lead } = tank;
  return {
    ...{ kind: "water_heater", name, sensor, first_week, calls_heat_source, windows: [], window_delay: 0 },
    ...{ warm_up: true, drift, max_lead },
    thermostats: water_heater === undefined ? [] : [water_heater],
    heaters: plug === undefined ? [] : [plug],
  };
}

/** The rooms and then the tanks, by id. */
export function zonesOf({
  rooms = {},
  hot_water = {},
}: Partial<ClimateSections>): Record<string, ZoneSettings> {
  return {
    ...mapValues(rooms, (room): ZoneSettings => ({ ...room, kind: "room" })),
    ...mapValues(hot_water, zoneOfTank),
  };
}

export function newZone(id: string, { kind, name }: ZoneSettings): Device {
  const { setpoint, temperature, heating, reason, until } = KINDS.room.properties;
  const ofTank = {
    setpoint: { ...setpoint, ...WATER },
    temperature,
    heating,
    reason,
    until,
  } as Device["properties"];
  const properties = kind === "room" ? KINDS.room.properties : ofTank;
  return newDevice({ id, kind, name, room: name, properties, has_week: true });
}

/** Whether a zone's heat comes from the heat source. */
export function needsHeatSource({ kind, thermostats, calls_heat_source }: ZoneSettings): boolean {
  return calls_heat_source && (kind !== "room" || thermostats.length > 0);
}

/** The devices that a zone commands. */
export function membersOf({ thermostats, heaters }: Pick<RoomSettings, "thermostats" | "heaters">): string[] {
  return [...thermostats, ...heaters];
}

export function roomOfMember(rooms: readonly RoomStatus[], device: string): string | undefined {
  return rooms.find((room) => membersOf(room).includes(device))?.id;
}

export const roomStatus = z.object({
  id: z.string(),
  kind: zoneKind,
  name: z.string(),
  mode: z.enum(ROOM_MODES),
  setpoint: z.number().optional(),
  temperature: z.number().optional(),
  heating: z.boolean(),
  reason: z.enum(TARGET_REASONS),
  /** Who set the override that gives the target, and by which request. */
  by: source.optional(),
  action_id: z.string().optional(),
  /** The next change that is known. */
  next: z.object({ at: z.string(), mode: z.enum(ROOM_MODES), setpoint: z.number().optional() }).optional(),
  /** Whether `room.resume` has an override to end. */
  overridden: z.boolean(),
  /** By day, from `mon` to `sun`. A day with no slot is left out. */
  week,
  thermostats: z.array(z.string()),
  heaters: z.array(z.string()),
  sensor: z.string().optional(),
  windows: z.array(z.string()),
  calls_heat_source: z.boolean(),
  /** A tank's weekly run: when it was last seen to pass, and when the next is due. */
  hygiene: z.object({ passed_at: z.string().optional(), next_at: z.string().optional() }).optional(),
  /** A sentence for each member that is not doing what the room wants, and the like. */
  problems: z.array(z.string()),
});
export type RoomStatus = z.infer<typeof roomStatus>;

export const climateStatus = z.object({
  /** The rooms, and then the hot-water tanks. */
  rooms: z.array(roomStatus),
  /** One that is running, or to come. */
  holiday: z
    .object({ from: z.string(), until: z.string(), setpoint: z.number(), running: z.boolean(), by: source })
    .optional(),
  presence: z.object({
    /** Whether the rooms take somebody to be home. */
    home: z.boolean(),
    /** Who said so, against the devices or without any. */
    by: source.optional(),
    /** `home` is left out while a device's word is unknown. */
    devices: z.array(z.object({ device: z.string(), home: z.boolean().optional() })),
    setback: z.number(),
  }),
  heat_source: z
    .object({
      device: z.string(),
      demand: z.boolean(),
      /** Whether it is on under the kill switch, and after a stop. */
      rests_on: z.boolean(),
      /** It waits out its least on or off time until then. */
      waits_until: z.string().optional(),
      problem: z.string().optional(),
    })
    .optional(),
});
export type ClimateStatus = z.infer<typeof climateStatus>;

export function noRooms({ setback }: ClimateSettings): ClimateStatus {
  return { rooms: [], presence: { home: true, devices: [], setback } };
}

export const roomExplanation = z.object({
  status: roomStatus,
  members: z.array(
    z.object({
      device: z.string(),
      available: z.boolean(),
      values: state,
      /** What is added to the room's target for a valve that reads warmer than the room, in °C. */
      shift: z.number().optional(),
      /** Why it does not follow the room. */
      obstacle: z.string().optional(),
    }),
  ),
  /** Left out if the room calls on none. */
  heat_source: climateStatus.shape.heat_source.unwrap().extend({ on: z.boolean().optional() }).optional(),
  sentences: z.array(z.string()),
});
export type RoomExplanation = z.infer<typeof roomExplanation>;

/** How the reason starts of a room's request that follows from a person's change to one of its valves. */
export const DIAL_REASON = "Set at ";

/** A stretch in which a zone has one target. */
export interface TargetSpan {
  fromMs: number;
  untilMs: number;
  mode: RoomMode;
  setpoint?: number;
  reason: TargetReason;
}

/** A zone's targets from now until some time, as they would be with no plan and if nobody asked for anything. */
export type PlainTargets = (id: string, untilMs: number) => TargetSpan[];
