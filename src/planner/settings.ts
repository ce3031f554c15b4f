import { z } from "zod";
import { address, serviceUrl } from "../feed/settings.js";
import { identifier } from "../model/device.js";
import { positiveDuration } from "../model/duration.js";
import { WEEKDAYS } from "../model/time-units.js";

const surcharges = {
  fee: z.number().default(0).describe("Added to each kWh, before tax. Below zero, it is a deduction"),
  tax_percent: z.number().min(0).max(100).default(0).describe("Added to the price and the fee"),
  multiply: z.number().default(1).describe("Applied first: an exchange rate, or a supplier's share"),
};

const timeOfDay = z
  .string()
  .regex(/^(([01]?\d|2[0-3]):(00|15|30|45)|24:00)$/, 'must be a time on a quarter-hour, such as "06:30"');

const period = z.strictObject({
  from: timeOfDay,
  to: timeOfDay.describe("Earlier than from, it runs past midnight"),
  price: z.number(),
  days: z.array(z.enum(WEEKDAYS)).min(1).optional().describe("The days on which it starts"),
  months: z.array(z.int().min(1).max(12)).min(1).optional(),
});
export type TariffPeriod = z.infer<typeof period>;

const oneOrMore = (text: z.ZodString): z.ZodType<string | string[], string | string[]> =>
  z.union([text, z.array(text).min(1).max(4)], { error: "must be text, or a list of up to 4" });

/** How to read a source that is none of the named services. */
const document = {
  format: z
    .enum(["list", "awattar", "energy-charts", "nordpool", "tibber", "octopus"])
    .default("list")
    .describe("A list of slots, or the answer of one of the services"),
  path: oneOrMore(z.string()).optional().describe("Where the list is, such as attributes.prices. Or several"),
  fields: z
    .strictObject({
      start: z.string().default("start"),
      end: z.string().default("end"),
      price: z.string().default("price"),
    })
    .prefault({})
    .describe("The keys of a slot in the list"),
  area: z.string().optional().describe("For nordpool: the delivery area"),
};
export type PriceDocument = z.infer<z.ZodObject<typeof document>>;

const tariff = z.discriminatedUnion("source", [
  z.strictObject({ source: z.literal("fixed"), price: z.number().describe("For each kWh"), ...surcharges }),
  z.strictObject({
    source: z.literal("time-of-use"),
    price: z.number().describe("For each kWh outside the periods"),
    periods: z.array(period).min(1).describe("The first that matches wins"),
    ...surcharges,
  }),
  z.strictObject({ source: z.literal("awattar"), url: serviceUrl("https://api.awattar.de"), ...surcharges }),
  z.strictObject({
    source: z.literal("energy-charts"),
    area: z.string().min(1).describe("The bidding zone, such as DE-LU"),
    url: serviceUrl("https://api.energy-charts.info"),
    ...surcharges,
  }),
  z.strictObject({
    source: z.literal("nordpool"),
    area: z.string().min(1).describe("The delivery area, such as SE3"),
    url: serviceUrl("https://dataportal-api.nordpoolgroup.com"),
    ...surcharges,
  }),
  z.strictObject({
    source: z.literal("tibber"),
    token: z.string().meta({ secret: true }).min(1),
    home: z.string().optional().describe("The home's id, if the account has several"),
    url: serviceUrl("https://api.tibber.com"),
    ...surcharges,
  }),
  z.strictObject({
    source: z.literal("octopus"),
    product: z.string().regex(/^[\w-]+$/, "must be a product code such as AGILE-24-10-01"),
    region: z.string().regex(/^[A-P]$/, "must be the letter that ends your tariff code, A to P"),
    url: serviceUrl("https://api.octopus.energy"),
    ...surcharges,
  }),
  z.strictObject({
    source: z.literal("http"),
    url: address,
    authorization: z.string().meta({ secret: true }).optional().describe("Sent as the Authorization header"),
    poll: positiveDuration.refine((ms) => ms >= 60_000, "must be 1m or longer").prefault("15m"),
    ...document,
    ...surcharges,
  }),
  z.strictObject({
    source: z.literal("mqtt"),
    topic: oneOrMore(z.string().min(1)),
    ...document,
    ...surcharges,
  }),
]);
export type TariffSettings = z.infer<typeof tariff>;

const meter = z.strictObject({
  device: identifier,
  property: identifier.default("power_w"),
  multiply: z.number().default(1).describe("1000 for a reading in kW, -1 for the opposite sign"),
});
export type MeterSettings = z.infer<typeof meter>;

/** Hardly any battery gives out its last tenth, and the level that it stops at is often set where nothing can read it. */
export const USUAL_RESERVE_PERCENT = 10;

const battery = z.strictObject({
  device: identifier,
  capacity_kwh: z.number().positive().max(1000).describe("What it holds between 0 and 100 %"),
  max_charge_w: z.number().min(100).describe("In watts"),
  max_discharge_w: z.number().min(100).optional().describe("Left out, the same as max_charge_w"),
  reserve: z
    .number()
    .min(0)
    .max(100)
    .optional()
    .describe(
      "In %: no plan goes below it, nor below the battery's own. Left out: 10, unless that can be set",
    ),
  efficiency: z.number().min(0.5).max(1).default(0.95).describe("Each way"),
  wear_per_kwh: z.number().nonnegative().default(0.02).describe("The cost of each kWh that it gives out"),
  charges_in_hold: z
    .boolean()
    .optional()
    .describe("Whether spare sun still charges it in hold. Left out, as its connector or mapping says"),
});
export type BatterySettings = z.infer<typeof battery>;

const roof = z.strictObject({
  kwp: z.number().positive().max(1000),
  tilt: z.number().min(0).max(90).describe("Degrees from flat"),
  facing: z.number().min(0).max(360).describe("Compass degrees: 90 east, 180 south, 270 west"),
});
export type Roof = z.infer<typeof roof>;

const roofs = z.array(roof).min(1).max(6);

const solar = z.discriminatedUnion("source", [
  z.strictObject({ source: z.literal("open-meteo"), roofs, url: serviceUrl("https://api.open-meteo.com") }),
  z.strictObject({
    source: z.literal("forecast-solar"),
    roofs,
    api_key: z.string().meta({ secret: true }).min(1).optional(),
    url: serviceUrl("https://api.forecast.solar"),
  }),
]);
export type SolarSettings = z.infer<typeof solar>;

export const currencyCode = z.string().regex(/^[A-Z]{3}$/, "must be a code such as EUR or GBP");

const energy = z.strictObject({
  currency: currencyCode.default("EUR"),
  import_price: tariff.describe("What a kWh from the grid costs"),
  export_price: tariff.prefault({ source: "fixed", price: 0 }).describe("What a kWh to the grid earns"),
  battery: battery.optional().describe("Left out, the planner has only rooms, tanks and goals to work on"),
  load: meter.optional().describe("What the house uses, without the battery"),
  pv: meter.optional().describe("What the panels make"),
  grid: meter.optional().describe("Positive is import. It stands in for load"),
  daily_load_kwh: z.number().positive().default(10).describe("Assumed until there is a history"),
  max_import_w: z.number().min(100).optional().describe("All that is planned stays under it together"),
  max_export_w: z.number().nonnegative().optional().describe("A forced discharge stays under it"),
  solar: solar.optional().describe("A weather forecast for the panels"),
  rated_w: z
    .record(identifier, z.number().positive())
    .default({})
    .describe("What a plug, a tank or a room's heating draws while it runs"),
  meters: z
    .record(identifier, meter)
    .default({})
    .describe("What measures a room's or a tank's own draw, such as a heat pump's meter"),
});
export type EnergySettings = z.infer<typeof energy>;

export const plannerSections = {
  energy: energy.optional().describe("Prices, the battery and the meters, for the planner"),
};

/** For a home with no `energy` section, whose planner only warms its rooms on time. */
export function noTariff(): EnergySettings {
  return energy.parse({ import_price: { source: "fixed", price: 0 } });
}
