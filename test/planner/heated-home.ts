import { HOUR_MS, MINUTE_MS, parseDuration } from "../../src/model/duration.js";
import { energyPlan, energySavings } from "../../src/model/energy.js";
import { formatLocalTime } from "../../src/model/local-time.js";
import type { WeatherView } from "../../src/model/weather.js";
import { series } from "../../src/planner/numbers.js";
import { planHouse } from "../../src/planner/optimiser/house.js";
import { QUARTER_MS } from "../../src/planner/quarters.js";
import { type PlannerService, wirePlanner } from "../../src/wiring/planner.js";
import type { Core } from "../../src/wiring/service.js";
import { live, RoomHouse, type RoomOptions } from "../climate/support.js";
import { OWNER } from "../support/house.js";
import { GOAL_POLICIES } from "./home.js";

const STEP_MS = 5 * MINUTE_MS;
const OUTDOOR_C = 2;
export const PUMP_W = 3000;
export const WEEK = { daily: { "06:30": 21, "22:00": 17 } };

/** A room that is not built as the planner's model is: its radiator lags, and its walls leak too. */
export class Physics {
  air = 18;
  private walls = 18;
  private radiator = 0;
  isOn = false;

  /** Five minutes under an on and off thermostat. */
  step(setpoint: number) {
    this.isOn = this.air < setpoint + (this.isOn ? 0.2 : -0.2);
    this.radiator += 0.6 * (Number(this.isOn) - this.radiator);
    const toWalls = 0.03 * (this.air - this.walls);
    this.air += 0.27 * this.radiator - toWalls - 0.003 * (this.air - OUTDOOR_C);
    this.walls += 0.25 * toWalls - 0.0003 * (this.walls - OUTDOOR_C);
    return this.isOn;
  }
}

interface Options extends RoomOptions {
  /** Further keys of the lounge. */
  lounge?: object;
  /** Left out, the home has no energy section. */
  energy?: object;
  /** Days of history that the planner starts with, and what spoils each reading in them. */
  days?: number;
  noise?: (quarter: number) => number;
}

/** The real door, rooms and planner around one heated room, in steady weather. It starts at midnight. */
export class HeatedHome extends RoomHouse {
  planner!: PlannerService;
  readonly physics = new Physics();
  readonly trace: { time: string; air: number; setpoint: number; isOn: boolean }[] = [];
  private hasForecast = true;
  private readonly weatherListeners = new Set<() => void>();

  constructor({ lounge, energy, days = 0, noise = () => 0, ...options }: Options) {
    super({
      now: "2031-01-14T00:00:00+01:00",
      rooms: { lounge: { thermostats: ["pump"], windows: ["window"], first_week: WEEK, ...lounge } },
      ...options,
      devices: {
        pump: { kind: "thermostat", state: { setpoint: 17, mode: "heat", temperature: 18, heating: false } },
        window: { kind: "sensor", state: { open: false } },
        meter: { kind: "sensor", state: { power_w: 500 } },
        ...options.devices,
      },
      actions: {
        "water_heater.set": { ...live, params: { setpoint: { min: 10, max: 70 } } },
        ...GOAL_POLICIES,
        ...options.actions,
      },
      config: {
        ...(energy && {
          energy: { load: { device: "meter" }, daily_load_kwh: 12, rated_w: { lounge: PUMP_W }, ...energy },
        }),
        ...options.config,
      },
      wire: async (core) => {
        if (!this.planner) this.remember(core, days, noise);
        const { plainTargets } = this.climate;
        this.planner = await wirePlanner(core, {
          weather: this.weather(),
          plainTargets,
          solve: async (input) => planHouse(input),
        });
        return [this.planner];
      },
    });
  }

  override async settle() {
    for (let round = 0; round < 2; round++) await Promise.all([super.settle(), this.planner.idle()]);
  }

  async loseForecast() {
    this.hasForecast = false;
    for (const listener of this.weatherListeners) listener();
    await this.settle();
  }

  async live(time: string) {
    const { physics } = this;
    for (let leftMs = Number(parseDuration(time)); leftMs > 0; leftMs -= STEP_MS) {
      const setpoint = Number(this.device("pump").state.setpoint);
      const { air } = physics;
      const isOn = physics.step(setpoint);
      this.trace.push({
        time: formatLocalTime(this.clock.now(), "Europe/Berlin").slice(8),
        air,
        setpoint,
        isOn,
      });
      this.device("pump").report({ heating: isOn });
      this.device("meter").report({ power_w: 500 + PUMP_W * Number(isOn) });
      await this.advance(STEP_MS - 1);
      this.device("pump").report({ temperature: Math.round(10 * physics.air) / 10 });
      await this.advance(1);
    }
  }

  /** The trace between two times such as `14 06:30`. */
  during(from: string, until: string) {
    return this.trace.filter(({ time }) => from <= time && time < until);
  }

  async plan() {
    return energyPlan.parse(await this.call("energy.plan", {}));
  }

  async zone(id = "lounge") {
    return (await this.plan()).zones.find((zone) => zone.id === id);
  }

  async savings() {
    return energySavings.parse(await this.call("energy.savings", { days: 2 }));
  }

  private call(name: string, input: object) {
    return this.planner.commands
      ?.find((command) => command.name === name)
      ?.run(input, { caller: OWNER } as never);
  }

  private weather(): WeatherView {
    const hours = (fromMs: number, count: number) =>
      series(count, (hour) => ({
        startMs: (Math.floor(fromMs / HOUR_MS) + hour) * HOUR_MS,
        outdoorC: OUTDOOR_C,
      }));
    return {
      now: () => ({ outdoorC: OUTDOOR_C }),
      forecast: () => (this.hasForecast ? hours(this.clock.now(), 30) : []),
      past: (fromMs, untilMs) => hours(fromMs, Math.ceil((untilMs - fromMs) / HOUR_MS) + 1),
      onChange: (listener) => {
        this.weatherListeners.add(listener);
        return () => this.weatherListeners.delete(listener);
      },
    };
  }

  /** Stores the days before the start, as lived on the plain week. */
  private remember(core: Core, days: number, noise: (quarter: number) => number) {
    const { physics } = this;
    for (let quarter = 0; quarter < 96 * days; quarter++) {
      const setpoint = quarter % 96 >= 26 && quarter % 96 < 88 ? 21 : 17;
      const runs = series(3, () => physics.step(setpoint)).filter(Boolean).length;
      const startMs = this.clock.now() - (96 * days - quarter) * QUARTER_MS;
      core.keyValues("energy_draws").putLater(new Date(startMs).toISOString(), {
        lounge: { share: runs / 3, endC: physics.air + noise(quarter), setpoint },
        tank: { share: quarter % 12 === 0 ? 1 : 0, endC: 51.5 - (quarter % 12) / 4, setpoint: 50 },
      });
    }
    this.device("pump").state.temperature = Math.round(10 * physics.air) / 10;
  }
}

export async function heatedHome(options: Options = {}) {
  const home = await new HeatedHome(options).start();
  await home.advance(0);
  return home;
}
