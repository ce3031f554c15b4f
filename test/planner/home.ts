import type { Params } from "../../src/model/action.js";
import { MINUTE_MS, parseDuration } from "../../src/model/duration.js";
import { energyPlan, energySavings } from "../../src/model/energy.js";
import type { Solve } from "../../src/planner/context.js";
import { clamp } from "../../src/planner/numbers.js";
import { planHouse } from "../../src/planner/optimiser/house.js";
import type { HomeFiles } from "../../src/wiring/home-files.js";
import { type PlannerService, wirePlanner } from "../../src/wiring/planner.js";
import type { Core, Service } from "../../src/wiring/service.js";
import { type HouseOptions, OWNER, TestHouse } from "../support/house.js";

const goal = (params: object) => ({ tier: 1, undo: "restore", dry_run: false, params });
const text = { type: "string" };
const number = { type: "number" };
export const GOAL_POLICIES = {
  "goal.battery": goal({ soc: number, by: text }),
  "goal.plug": goal({ device: text, duration: text, by: text }),
  "goal.room": goal({ device: text, temperature: number, by: text }),
  "goal.cancel": goal({ device: text }),
};

export const tariff = (price: number, ...periods: [from: string, to: string, price: number][]) => ({
  source: "time-of-use",
  price,
  periods: periods.map(([from, to, price]) => ({ from, to, price })),
});
export const FLAT = { source: "fixed", price: 0.3 };

interface Options extends Omit<HouseOptions, "wire"> {
  /** Further services. */
  wire?: (core: Core, files: HomeFiles, planner: PlannerService) => Service[];
  /** Adds to the energy section, or replaces its keys. */
  energy?: object;
  soc?: number;
  solve?: Solve;
}

/** The planner behind the real door, with a steady load, and a 10 kWh battery that does what it is told. */
export class EnergyHome extends TestHouse {
  planner!: PlannerService;

  constructor({ energy, soc = 20, solve = async (input) => planHouse(input), wire, ...options }: Options) {
    const wired: { onto?: EnergyHome } = {};
    super({
      now: "2031-01-14T02:00:00+01:00",
      ...options,
      devices: {
        battery: { kind: "battery", state: { mode: "auto", power_w: 0, reserve: 10, soc, flow_w: 0 } },
        meter: { kind: "sensor", state: { power_w: 1000 } },
        heater: { kind: "plug", state: { on: false } },
        office: { kind: "thermostat", state: { setpoint: 17, mode: "heat", temperature: 17 } },
        ...options.devices,
      },
      actions: { ...GOAL_POLICIES, ...options.actions },
      config: {
        energy: {
          import_price: tariff(0.4, ["02:00", "04:00", 0.1]),
          battery: { device: "battery", capacity_kwh: 10, max_charge_w: 5000 },
          load: { device: "meter" },
          daily_load_kwh: 24,
          ...energy,
        },
        ...options.config,
      },
      wire: async (core, files) => {
        const planner = await wirePlanner(core, { solve });
        Object.assign(wired.onto ?? {}, { planner });
        return [planner, ...(wire?.(core, files, planner) ?? [])];
      },
    });
    wired.onto = this;
  }

  override async settle() {
    // The planner waits for the door, whose answers wake the planner.
    for (let round = 0; round < 3; round++) await Promise.all([super.settle(), this.planner.idle()]);
  }

  /** Lets time pass while the battery fills and empties. */
  async live(time: string) {
    const battery = this.device("battery");
    for (let leftMs = Number(parseDuration(time)); leftMs > 0; leftMs -= 5 * MINUTE_MS) {
      const { mode, power_w, soc, reserve } = battery.state as { mode: string } & Record<
        "power_w" | "soc" | "reserve",
        number
      >;
      const wantedW =
        { charge: power_w, discharge: -power_w, hold: 0 }[mode] ??
        -Number(this.device("meter").state.power_w);
      const percentPerW = (wantedW > 0 ? 0.95 : 1 / 0.95) / 1200;
      const next = clamp(soc + wantedW * percentPerW, Math.min(soc, reserve), 100);
      battery.report({ flow_w: (next - soc) / percentPerW });
      await this.advance(5 * MINUTE_MS - 1);
      battery.report({ soc: next });
      await this.advance(1);
    }
  }

  async plan() {
    return energyPlan.parse(await this.call("energy.plan", {}));
  }

  async savings(days = 1) {
    return energySavings.parse(await this.call("energy.savings", { days }));
  }

  async ask(action: string, params: Params, asker = this.owner) {
    const result = await asker.submit({ action, params });
    await this.settle();
    return result;
  }

  state(device: string) {
    return this.device(device).state;
  }

  private call(name: string, input: object) {
    return this.planner.commands
      ?.find((command) => command.name === name)
      ?.run(input, { caller: OWNER } as never);
  }
}

export function energyHome(options: Options = {}) {
  return new EnergyHome(options).start();
}
