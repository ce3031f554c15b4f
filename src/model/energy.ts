import { z } from "zod";
import type { Cancel } from "./clock.js";
import { source } from "./source.js";

// Prices are per kWh and amounts are in the home's currency. Both are signed, and absent where unknown.

export const batteryMode = z.enum(["auto", "charge", "discharge", "hold"]);
export type BatteryMode = z.infer<typeof batteryMode>;

/** One quarter-hour: measured if it is over, and otherwise expected. */
export const energySlot = z.object({
  start: z.string(),
  /** It is not over, so its load and sun are forecasts. */
  forecast: z.boolean().optional(),
  import_price: z.number().optional(),
  export_price: z.number().optional(),
  load_w: z.number().optional(),
  pv_w: z.number().optional(),
  /** The parts of the load that go to the rooms and to hot water, where they are known. */
  rooms_w: z.number().optional(),
  water_w: z.number().optional(),
  outdoor_c: z.number().optional(),
  mode: batteryMode.optional(),
  /** The charge level in % at the slot's start, as planned and as it really was. */
  planned_soc: z.number().optional(),
  soc: z.number().optional(),
});
export type EnergySlot = z.infer<typeof energySlot>;

/** A stretch in which the planner means to command a device. */
export const plannedChange = z.object({
  device: z.string(),
  from: z.string(),
  until: z.string(),
  /** A battery's `power_w` is the mean of the whole stretch, and a room's `setpoint` the furthest from its week. */
  params: z.record(z.string(), z.union([z.number(), z.boolean(), z.string()])),
  /** What the battery is expected to take in or give out. */
  energy_kwh: z.number().optional(),
  why: z.string(),
  /** Why it is not being carried out, although it is due. */
  obstacle: z.string().optional(),
  /** The id of the goal that it serves. */
  goal: z.string().optional(),
});
export type PlannedChange = z.infer<typeof plannedChange>;

export const goalKind = z.enum(["battery", "plug", "room"]);
export type GoalKind = z.infer<typeof goalKind>;

export const goal = z.object({
  /** A device has one goal at a time, so this is the device's id. */
  id: z.string(),
  kind: goalKind,
  device: z.string(),
  by: z.string(),
  soc: z.number().optional(),
  duration: z.string().optional(),
  temperature: z.number().optional(),
  /** Such as "Battery at 80 % by 17:00 on Thu 14 Jan". */
  summary: z.string(),
  /** A room's goal stays for an hour past its deadline, as `met` or `missed`. */
  status: z.enum(["planned", "waiting_for_prices", "out_of_reach", "met", "missed"]),
  /** What it adds to the bill. */
  extra_cost: z.number().optional(),
  source,
  /** The request that set it, which an undo takes back. */
  action_id: z.string(),
});
export type Goal = z.infer<typeof goal>;

export const zoneFit = z.object({
  /** `learning`: it warms up on time, and does not drift yet. `poor`: its plain week runs. */
  quality: z.enum(["learning", "good", "poor"]),
  /** How much history it has learnt from. */
  days: z.number(),
  /** By how much its model typically missed the temperature two hours ahead, in the last week. */
  error_c: z.number().optional(),
});
export type ZoneFit = z.infer<typeof zoneFit>;

/** A value for each of the plan's slots, and null where there is none. */
const bySlot = z.array(z.number().nullable());

/** A room's or a tank's part in the plan. */
export const zonePlan = z.object({
  id: z.string(),
  /** `gives_way`: a person, a window or the like has it now. `plain`: it has no plan, so its week runs as written. */
  status: z.enum(["planning", "gives_way", "plain"]),
  detail: z.string(),
  fit: zoneFit.optional(),
  /** At each slot's end: as measured, and then as its model expects. */
  temperatures: bySlot,
  setpoints: bySlot,
  /** What the slots to come would have with no plan. */
  plain_setpoints: bySlot,
});
export type ZonePlan = z.infer<typeof zonePlan>;

export const energyPlan = z.object({
  /** `off`: no `energy` section. `fallback`: there is no battery plan, so the battery is left in `auto`. */
  status: z.enum(["off", "planning", "fallback"]),
  /** A sentence on the status, and on whatever stops the plan from being carried out. */
  detail: z.string(),
  currency: z.string(),
  battery: z.string().optional(),
  made_at: z.string().optional(),
  /** Later prices are not out yet. */
  prices_until: z.string().optional(),
  /** From 24 hours ago to 48 hours ahead. */
  slots: z.array(energySlot),
  /** Soonest first. Between them the battery is in `auto`. */
  changes: z.array(plannedChange),
  zones: z.array(zonePlan),
  goals: z.array(goal),
  /** Credit that the services in use ask to have shown. */
  credits: z.array(z.string()),
});
export type EnergyPlan = z.infer<typeof energyPlan>;

const saving = z.object({
  bill: z.number(),
  /** The same hours with no plan, as modelled: the battery always in `auto`, and rooms and tanks on their weeks. */
  auto_bill: z.number(),
  /** What the battery's wear cost beyond that in `auto`. */
  extra_wear: z.number(),
  /** The worth of the charge that it gained over a battery in `auto`. */
  extra_charge: z.number(),
  /** `auto_bill - bill - extra_wear + extra_charge`. Below zero, it is a loss. */
  saving: z.number(),
  /** The part of the saving that the rooms and tanks made. The rest is the battery's. */
  heating_saving: z.number(),
  /** How many hours had all their readings and prices, and so were counted. */
  hours: z.number(),
});

export const energySavings = saving.extend({
  currency: z.string(),
  /** Oldest first, by local date. */
  days: z.array(saving.extend({ date: z.string() })),
});
export type EnergySavings = z.infer<typeof energySavings>;

/** The `broadcast`, with no parameters, that says the plan, the goals or the savings are worth reading again. */
export const ENERGY_UPDATED = "energy.updated";

/** What a rule's condition can read under `energy`, with each one's type. */
export const ENERGY_FACTS = {
  price: "number",
  export_price: "number",
  /** How many of today's hours are cheaper than now. Under 3, this is one of the cheapest three. */
  cheaper_hours: "number",
  planned_mode: "string",
} as const;

/** A fact that is left out is unknown. */
export interface EnergyFacts {
  price?: number;
  export_price?: number;
  cheaper_hours?: number;
  planned_mode?: BatteryMode;
}

export interface EnergyView {
  facts(): EnergyFacts;
  /** The prices that applied at a past time, for a replay. */
  factsAt(atMs: number): EnergyFacts;
  onChange(listener: () => void): Cancel;
}

/** How far back the record of the home's energy goes. */
export const LEDGER_DAYS = 92;

export const savingsQuery = z.strictObject({
  days: z.coerce.number().int().min(1).max(LEDGER_DAYS).default(30).describe("Local dates, today among them"),
});
