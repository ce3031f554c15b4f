import { type KindDefinition, NO_LEASE_LIMIT_MS } from "./definition.js";
import { boost, degrees } from "./thermostat.js";

export const ROOM_MODES = ["heat", "cool", "off"] as const;
export type RoomMode = (typeof ROOM_MODES)[number];

/** Why a room's target is what it is, in order of precedence. With `manual`, nothing sets one. */
export const TARGET_REASONS = [
  "frost",
  "off",
  "window",
  "hygiene",
  "protection",
  "person",
  "holiday",
  "away",
  "override",
  "plan",
  "week",
  "manual",
] as const;
export type TargetReason = (typeof TARGET_REASONS)[number];

export const SET_WEEK = "week.set";
export const RESUME_ROOM = "room.resume";
/** These name any device that has a week. */
export const WEEK_ACTIONS: readonly string[] = [SET_WEEK, RESUME_ROOM];

/** A room of the config's `rooms`. `src/climate` carries out its actions, and reports its state. */
export const room = {
  order: 0,
  virtual: true,
  properties: {
    setpoint: degrees,
    mode: { type: "string", writable: true, values: [...ROOM_MODES] },
    temperature: { type: "number", unit: "°C" },
    heating: { type: "boolean" },
    reason: { type: "string", values: [...TARGET_REASONS] },
    // When the target is next due to change, as an ISO time.
    until: { type: "string" },
  },
  defaults: { safe: {}, outside_change: "device", events: [], maxForMs: NO_LEASE_LIMIT_MS },
  forced: null,
  rest: {},
  putBackOnStop: false,
  gridDraw: null,
  words: {
    action: "Setting rooms",
    tool: "Set a room's temperature or mode. Use this, and not the room's own thermostats.",
    hints: { setpoint: "Without `for`, a setpoint lasts until the room's week next changes." },
  },
  app: {
    icon: "M4 11l8-7 8 7M6 9.5V20h12V9.5M10 20v-5h4v5",
    main: () => ["setpoint"],
    hidden: () => ["reason", "until"],
    uncharted: ["reason", "until"],
    summary: ({ mode, heating }, { say }) => [
      say("temperature", " now"),
      mode !== "heat" && say("mode"),
      heating === true && "Heating",
    ],
    boost,
  },
} satisfies KindDefinition;
