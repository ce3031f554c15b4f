import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../model/duration.js";
import { mapValues } from "../model/json.js";
import { roundToStep, type State } from "../model/kinds.js";
import { type Outside, outsideAt } from "./outside.js";

type Room = { setpoint: number; mode?: string; temperature: number; humidity: number; heating: boolean };
type Plug = { on: boolean; power_w: number; energy_kwh: number };

const STEP_MS = MINUTE_MS;
const HEATING_C_PER_HOUR = 4;
/** The share of the difference to outdoors that a room loses in an hour. */
const LOSS_PER_HOUR = { shut: 0.06, open: 0.9 };
const DRY_BATHROOM_PERCENT = 55;
const DRYING_PER_HOUR = { still: 1, fan: 8 };
const BATTERY = { capacityWh: 10_000, maxW: 5000, efficiency: 0.95 };
const PLUG_W = { water_heater: 2000, fan: 35, freezer: 90 };
const BLINDS_PERCENT_PER_SECOND = 25;

function room(setpoint: number, temperature: number, humidity: number): Room {
  return { setpoint, temperature, humidity, heating: false };
}

function plug(on: boolean): Plug {
  return { on, power_w: 0, energy_kwh: 0 };
}

function clamp(amount: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, amount));
}

/** The devices of `config/hearthgate.yaml`, with simple physics. It does no I/O and reads no clock. */
export class SimulatedHouse {
  private readonly devices = {
    living_room: { ...room(20, 19.6, 45), mode: "heat" },
    bedroom: { ...room(18, 18.2, 52), mode: "heat" },
    nursery: { ...room(20, 20.1, 48), mode: "heat" },
    // Like some real valves, it names its mode only once it has been given one.
    bathroom: room(21, 20.7, 61),
    window: { open: false },
    outdoors: { temperature: 7 },
    battery: { mode: "auto", power_w: 0, reserve: 10, soc: 55, flow_w: 0 },
    meter: { pv_w: 0, load_w: 0, grid_w: 0 },
    water_heater: plug(false),
    fan: plug(false),
    freezer: plug(true),
    lamp: { on: false, brightness: 70 },
    blinds: { position: 100 },
  };
  private blindsTarget = 100;
  private wasAiring = false;

  constructor(
    private timeMs: number,
    private readonly timeZone: string,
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
    this.devices.bathroom.humidity = 85;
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
    const outside = outsideAt(this.timeMs, this.timeZone);
    const { window, outdoors, blinds } = this.devices;
    // The people open and shut the window at their hours. In between, it stays as anyone leaves it.
    if (outside.airing !== this.wasAiring) window.open = outside.airing;
    this.wasAiring = outside.airing;
    outdoors.temperature = outside.temperatureC;

    const reach = (BLINDS_PERCENT_PER_SECOND * durationMs) / SECOND_MS;
    blinds.position += clamp(this.blindsTarget - blinds.position, -Math.ceil(reach), Math.ceil(reach));
    this.warmRooms(outside, durationMs / HOUR_MS);
    this.flowPower(outside, durationMs / HOUR_MS);
  }

  private warmRooms({ temperatureC }: Outside, hours: number): void {
    const { living_room, bedroom, nursery, bathroom, window, fan } = this.devices;
    bathroom.humidity -=
      (bathroom.humidity - DRY_BATHROOM_PERCENT) * DRYING_PER_HOUR[fan.on ? "fan" : "still"] * hours;
    for (const room of [living_room, bedroom, nursery, bathroom]) {
      const loss = LOSS_PER_HOUR[room === bedroom && window.open ? "open" : "shut"];
      const gain = room.heating ? HEATING_C_PER_HOUR : 0;
      room.temperature += (gain - loss * (room.temperature - temperatureC)) * hours;
      const switchesAt = room.setpoint + (room.heating ? 0.3 : -0.3);
      room.heating = room.mode !== "off" && room.mode !== "cool" && room.temperature < switchesAt;
    }
  }

  private flowPower({ solarW, householdW }: Outside, hours: number): void {
    const { battery, meter, lamp } = this.devices;
    const { capacityWh, maxW, efficiency } = BATTERY;
    const storedWh = battery.flow_w * hours * (battery.flow_w > 0 ? efficiency : 1 / efficiency);
    battery.soc = clamp(battery.soc + (100 * storedWh) / capacityWh, 0, 100);

    let loadW = householdW + (lamp.on ? lamp.brightness / 10 : 0);
    for (const [id, ratedW] of Object.entries(PLUG_W)) {
      const plug = this.devices[id as keyof typeof PLUG_W];
      plug.energy_kwh += (plug.power_w * hours) / 1000;
      plug.power_w = plug.on ? ratedW : 0;
      loadW += plug.power_w;
    }

    const forcedW = battery.power_w || maxW;
    const wantedW = { auto: solarW - loadW, charge: forcedW, discharge: -forcedW }[battery.mode] ?? 0;
    battery.flow_w = clamp(wantedW, battery.soc > battery.reserve ? -maxW : 0, battery.soc < 100 ? maxW : 0);
    Object.assign(meter, { pv_w: solarW, load_w: loadW, grid_w: loadW - solarW + battery.flow_w });
  }
}
