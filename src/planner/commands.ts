import { implement } from "../model/api.js";
import type { Command } from "../model/command.js";
import type { EnergyPlan, EnergySavings } from "../model/energy.js";
import { READERS } from "../model/source.js";

export interface Reports {
  plan(): EnergyPlan;
  savings(days: number): EnergySavings;
}

export function noSavings(currency: string): EnergySavings {
  return {
    currency,
    bill: 0,
    auto_bill: 0,
    extra_wear: 0,
    extra_charge: 0,
    saving: 0,
    heating_saving: 0,
    hours: 0,
    days: [],
  };
}

/** For a home with no `energy` section. */
export const PLANNER_OFF: Reports = {
  plan: () => ({
    status: "off",
    detail: "The planner is off. Add an energy section with your tariff to config/hearthgate.yaml.",
    currency: "EUR",
    slots: [],
    changes: [],
    zones: [],
    goals: [],
    credits: [],
  }),
  savings: () => noSavings("EUR"),
};

export function energyCommands(reports: Reports): Command[] {
  return [
    implement("energy.plan", {
      summary: "Prices, forecasts, each room's plan, the planned changes and the goals",
      route: { method: "GET", path: "/v1/energy/plan" },
      roles: READERS,
      run: () => reports.plan(),
    }),
    implement("energy.savings", {
      summary: "The saving, or the loss, against a home with no plan",
      route: { method: "GET", path: "/v1/energy/savings" },
      roles: READERS,
      run: ({ days }) => reports.savings(days),
    }),
  ];
}
