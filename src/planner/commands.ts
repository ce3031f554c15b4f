import { z } from "zod";
import { type Command, defineCommand } from "../model/command.js";
import { type EnergyPlan, type EnergySavings, energyPlan, energySavings } from "../model/energy.js";
import { READERS } from "../model/source.js";

/** How far back the record of the home's energy goes. */
export const LEDGER_DAYS = 92;

export const savingsQuery = z.strictObject({
  days: z.coerce.number().int().min(1).max(LEDGER_DAYS).default(30).describe("Local dates, today among them"),
});

export interface Reports {
  plan(): EnergyPlan;
  savings(days: number): EnergySavings;
}

export function noSavings(currency: string): EnergySavings {
  return { currency, bill: 0, auto_bill: 0, saving: 0, hours: 0, days: [] };
}

/** For a home with no `energy` section. */
export const PLANNER_OFF: Reports = {
  plan: () => ({
    status: "off",
    detail: "The planner is off. Add an energy section with your tariff to config/hearthgate.yaml.",
    currency: "EUR",
    slots: [],
    changes: [],
    goals: [],
    credits: [],
  }),
  savings: () => noSavings("EUR"),
};

export function energyCommands(reports: Reports): Command[] {
  return [
    defineCommand({
      name: "energy.plan",
      summary: "Prices, forecasts, the planned changes and the goals",
      route: { method: "GET", path: "/v1/energy/plan" },
      roles: READERS,
      input: z.strictObject({}),
      output: energyPlan,
      run: () => reports.plan(),
    }),
    defineCommand({
      name: "energy.savings",
      summary: "The saving, or the loss, against a battery that stays in auto",
      route: { method: "GET", path: "/v1/energy/savings" },
      roles: READERS,
      input: savingsQuery,
      output: energySavings,
      run: ({ days }) => reports.savings(days),
    }),
  ];
}
