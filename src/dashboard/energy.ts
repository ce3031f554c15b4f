import { batteryMode } from "../model/energy.js";
import { roundToStep } from "../model/rounding.js";
import type { DashboardContext, EnergyReports } from "./context.js";
import { asState, type Entity, type Group, shows, withAttributes } from "./discovery.js";

const SAVING_DAYS = 30;
/** Home Assistant records no attributes over 16 KiB. */
const MAX_CHANGES = 24;

/** The prices, the plan and the saving. */
export function energyGroup({ words, clock }: DashboardContext, energy: EnergyReports): Group {
  const { currency } = energy;
  const { price, export_price, planned_mode } = energy.facts();
  const { changes, detail, battery, credits } = energy.plan();
  const [today, month] = [energy.savings(1), energy.savings(SAVING_DAYS)].map(({ saving, hours }) =>
    hours > 0 ? roundToStep(saving, 0.01) : undefined,
  );
  const [next] = changes;
  const when =
    next &&
    (Date.parse(next.from) > clock.now() ? `at ${words.time(next.from)}` : `until ${words.time(next.until)}`);
  const sensor = (name: string, key: string, rest: object): Entity => ({
    ...{ platform: "sensor", name },
    ...shows(key),
    ...rest,
  });
  const ofPrice = {
    ...{ unit_of_measurement: `${currency}/kWh`, state_class: "measurement" },
    ...{ suggested_display_precision: 3, icon: "mdi:cash" },
  };
  const ofMoney = { device_class: "monetary", unit_of_measurement: currency };
  return {
    path: "energy",
    entities: {
      price: sensor("Price", "price", ofPrice),
      export_price: sensor("Export price", "export_price", ofPrice),
      plan: sensor("Plan", "plan", { icon: "mdi:calendar-clock", ...withAttributes("details") }),
      planned_mode: sensor("Planned battery mode", "planned_mode", {
        ...{ device_class: "enum", options: batteryMode.options, enabled_by_default: battery !== undefined },
      }),
      saving_today: sensor("Saving today", "saving_today", ofMoney),
      saving: sensor(`Saving in ${SAVING_DAYS} days`, "saving", ofMoney),
    },
    state: {
      ...{ price, export_price, planned_mode, saving_today: today, saving: month },
      plan: asState(next ? `${words.state(next.device, next.params)} ${when}` : "No change is planned"),
      details: {
        detail,
        credits,
        changes: changes
          .slice(0, MAX_CHANGES)
          .map(({ device, from, until, params, why }) => ({ device, from, until, params, why })),
      },
    },
  };
}
