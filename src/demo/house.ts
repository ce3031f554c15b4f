import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../model/duration.js";
import { mapValues } from "../model/json.js";
import { roundToStep, type State } from "../model/kinds.js";
import { type Outside, outsideAt } from "./outside.js";

type Valve = { setpoint: number; mode?: string; temperature: number; humidity: number; heating: boolean };
type Plug = { on: boolean; power_w: number; energy_kwh: number };

const STEP_MS = MINUTE_MS;
const HEATING_C_PER_HOUR = 4;
/** The share of the difference to outdoors that a room loses in an hour. */
const LOSS_PER_HOUR = { shut: 0.06, open: 0.9 };
/** What the boiler burns for one room whose radiators are all open. */
const ROOM_GAS_KW = 2;
const DRY_BATHROOM_PERCENT = 55;
const DRYING_PER_HOUR = { still: 1, fan: 8 };
const BATTERY = { capacityWh: 10_000, maxW: 5000, efficiency: 0.95 };
const PLUG_W = { immersion: 2000, car: 2300, fan: 35, freezer: 90 };
/** 200 litres. Of the difference to the cold main, a tap takes this share in an hour for each kW of the household's load. */
const TANK = { kwhPerDegree: 0.23, lossPerHour: 0.01, drawPerKwHour: 0.06, coldC: 12 };

/** By room: its valves, and how much too warm each reads. */
export const RADIATORS = {
  living_room: { sofa_valve: 3, bay_valve: 0 },
  bedroom: { bedroom_valve: 0 },
  nursery: { nursery_valve: 0 },
  bathroom: { bathroom_valve: 0 },
} as const;
type Room = keyof typeof RADIATORS;
const BLINDS_PERCENT_PER_SECOND = 25;

function valve(setpoint: number, humidity: number): Valve {
  return { setpoint, temperature: 0, humidity, heating: false };
}

function plug(on: boolean): Plug {
  return { on, power_w: 0, energy_kwh: 0 };
}

function clamp(amount: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, amount));
}

/** The devices of `config/hearthgate.yaml`, with simple physics. It does no I/O and reads no clock. */
export class SimulatedHouse {
  /** How warm each room really is. */
  readonly air: Record<Room, number> = { living_room: 19.6, bedroom: 18.2, nursery: 20.1, bathroom: 20.7 };
  /** Since it was made. In dark hours it had no power at all. */
  readonly totals = { boughtKwh: 0, soldKwh: 0, gasKwh: 0, darkHours: 0 };
  private readonly devices = {
    sofa_valve: { ...valve(23, 45), mode: "heat" },
    bay_valve: { ...valve(20, 45), mode: "heat" },
    bedroom_valve: { ...valve(18, 52), mode: "heat" },
    nursery_valve: { ...valve(20, 48), mode: "heat" },
    // Like some real valves, it names its mode only once it has been given one.
    bathroom_valve: valve(21, 61),
    wall_sensor: { temperature: 0 },
    boiler: { on: false },
    immersion: plug(false),
    tank_probe: { temperature: 52 },
    window: { open: false },
    outdoors: { temperature: 7 },
    battery: { mode: "auto", power_w: 0, reserve: 10, soc: 55, flow_w: 0 },
    meter: { pv_w: 0, load_w: 0, grid_w: 0 },
    car: plug(false),
    fan: plug(false),
    freezer: plug(true),
    lamp: { on: false, brightness: 70 },
    blinds: { position: 100 },
  };
  private isDark = false;
  private blindsTarget = 100;
  private wasAiring = false;

  constructor(
    private timeMs: number,
    readonly timeZone: string,
    private readonly outside: (timeMs: number, timeZone: string) => Outside = outsideAt,
  ) {
    this.step(0);
  }

  ids(): string[] {
    return Object.keys(this.devices);
  }

  /** What the device would report now. */
  state(id: string): State {
    return mapValues(this.device(id), (value, name) => {
      if (typeof value !== "number") return value;
      return roundToStep(value, name.endsWith("_w") ? 1 : name === "energy_kwh" ? 0.01 : 0.1);
    });
  }

  /** A command, or a hand on the device. */
  apply(id: string, params: State): void {
    if (id === "blinds") this.blindsTarget = Number(params.position);
    else Object.assign(this.device(id), params);
    this.step(0);
  }

  /** Steams up the bathroom, which dries slowly unless the fan runs. */
  shower(): void {
    this.devices.bathroom_valve.humidity = 85;
  }

  /** Sets its calendar back, and leaves all else as it is. */
  rewind(durationMs: number): void {
    this.timeMs -= durationMs;
  }

  advance(durationMs: number): void {
    for (let leftMs = durationMs; leftMs > 0; leftMs -= STEP_MS) this.step(Math.min(leftMs, STEP_MS));
  }

  private device(id: string): State {
    if (!Object.hasOwn(this.devices, id)) throw new Error(`The simulated house has no device "${id}".`);
    return this.devices[id as keyof typeof this.devices];
  }

  private step(durationMs: number): void {
    this.timeMs += durationMs;
    const outside = this.outside(this.timeMs, this.timeZone);
    const { window, outdoors, blinds } = this.devices;
    // The people open and shut the window at their hours. In between, it stays as anyone leaves it.
    if (outside.airing !== this.wasAiring) window.open = outside.airing;
    this.wasAiring = outside.airing;
    outdoors.temperature = outside.temperatureC;

    const reach = (BLINDS_PERCENT_PER_SECOND * durationMs) / SECOND_MS;
    blinds.position += clamp(this.blindsTarget - blinds.position, -Math.ceil(reach), Math.ceil(reach));
    this.warmRooms(outside, durationMs / HOUR_MS);
    this.warmWater(outside, durationMs / HOUR_MS);
    this.flowPower(outside, durationMs / HOUR_MS);
  }

  private warmRooms({ temperatureC }: Outside, hours: number): void {
    const { air } = this;
    const { bathroom_valve: bathroom, wall_sensor, window, fan, boiler } = this.devices;
    bathroom.humidity -=
      (bathroom.humidity - DRY_BATHROOM_PERCENT) * DRYING_PER_HOUR[fan.on ? "fan" : "still"] * hours;
    for (const room of Object.keys(RADIATORS) as Room[]) {
      const radiators = Object.entries(RADIATORS[room]).map(
        ([id, error]) => [this.device(id) as Valve, error] as const,
      );
      const open = radiators.filter(([{ heating }]) => heating).length / radiators.length;
      const share = boiler.on && !this.isDark ? open : 0;
      this.totals.gasKwh += share * ROOM_GAS_KW * hours;
      const loss = LOSS_PER_HOUR[room === "bedroom" && window.open ? "open" : "shut"];
      air[room] += (share * HEATING_C_PER_HOUR - loss * (air[room] - temperatureC)) * hours;
      for (const [valve, error] of radiators) {
        valve.temperature = air[room] + error;
        const switchesAt = valve.setpoint + (valve.heating ? 0.3 : -0.3);
        valve.heating = valve.mode !== "off" && valve.mode !== "cool" && valve.temperature < switchesAt;
      }
    }
    wall_sensor.temperature = air.living_room;
  }

  private warmWater({ householdW }: Outside, hours: number): void {
    const { tank_probe: tank, immersion } = this.devices;
    const loss = TANK.lossPerHour + (TANK.drawPerKwHour * Math.max(0, householdW - 400)) / 1000;
    const gain = immersion.power_w / 1000 / TANK.kwhPerDegree;
    tank.temperature += (gain - loss * (tank.temperature - TANK.coldC)) * hours;
  }

  private flowPower({ solarW, householdW, gridDown }: Outside, hours: number): void {
    const { battery, meter, lamp } = this.devices;
    const { capacityWh, maxW, efficiency } = BATTERY;
    this.totals[meter.grid_w > 0 ? "boughtKwh" : "soldKwh"] += (Math.abs(meter.grid_w) * hours) / 1000;
    if (this.isDark) this.totals.darkHours += hours;
    const storedWh = battery.flow_w * hours * (battery.flow_w > 0 ? efficiency : 1 / efficiency);
    battery.soc = clamp(battery.soc + (100 * storedWh) / capacityWh, 0, 100);

    this.isDark = gridDown === true && battery.soc === 0;
    let loadW = householdW + (lamp.on ? lamp.brightness / 10 : 0);
    for (const [id, ratedW] of Object.entries(PLUG_W)) {
      const plug = this.devices[id as keyof typeof PLUG_W];
      plug.energy_kwh += (plug.power_w * hours) / 1000;
      plug.power_w = plug.on && !this.isDark ? ratedW : 0;
      loadW += plug.power_w;
    }

    if (gridDown) {
      battery.flow_w = this.isDark ? 0 : solarW - loadW;
      Object.assign(meter, { pv_w: solarW, load_w: this.isDark ? 0 : loadW, grid_w: 0 });
      return;
    }
    const forcedW = battery.power_w || maxW;
    const wantedW = { auto: solarW - loadW, charge: forcedW, discharge: -forcedW }[battery.mode] ?? 0;
    battery.flow_w = clamp(wantedW, battery.soc > battery.reserve ? -maxW : 0, battery.soc < 100 ? maxW : 0);
    Object.assign(meter, { pv_w: solarW, load_w: loadW, grid_w: loadW - solarW + battery.flow_w });
  }
}
