import { z } from "zod";
import { connectedDevice, connectionSections } from "../../connectors/settings.js";
import { agentSections } from "../agent/settings.js";
import { climateSections } from "../model/climate.js";
import { identifier, variableSettings } from "../model/device.js";
import { notifySections } from "../notify/settings.js";
import { currencyCode, plannerSections } from "../planner/settings.js";
import { serverSections } from "../server/settings.js";
import { storageSections } from "../store/settings.js";
import { weatherSections } from "../weather/settings.js";

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** `config/hearthgate.yaml`. Each service declares its own sections. */
export const settings = z.strictObject({
  timezone: z.string().refine(isTimeZone, "is not a known time zone. Write a name such as Europe/Berlin"),
  temperature_unit: z
    .enum(["celsius", "fahrenheit"])
    .default("celsius")
    .describe("What the app, notices and the shell show"),
  currency: currencyCode
    .optional()
    .describe("What amounts of money are shown in. Left out, `energy.currency`"),
  location: z
    .strictObject({ latitude: z.number().min(-90).max(90), longitude: z.number().min(-180).max(180) })
    .optional()
    .describe("For sunrise, sunset, the weather and solar forecasts"),
  devices: z.record(identifier, connectedDevice).default({}),
  variables: z.record(identifier, variableSettings).default({}),
  ...climateSections,
  ...connectionSections,
  ...serverSections,
  ...notifySections,
  ...agentSections,
  ...plannerSections,
  ...weatherSections,
  ...storageSections,
});
export type Settings = z.infer<typeof settings>;

/** Undefined where the config names none. An amount is then shown bare, and not in a guessed one. */
export function currencyOf({ currency, energy }: Settings): string | undefined {
  return currency ?? energy?.currency;
}
