import type { ActionRequest } from "../../src/model/action.js";
import { climateStatus, type RoomStatus } from "../../src/model/climate.js";
import type { State } from "../../src/model/kinds.js";
import { parseMoment } from "../../src/model/moment.js";
import { type ClimateService, wireClimate } from "../../src/wiring/climate.js";
import { type DeviceSpec, type HouseOptions, TestHouse } from "../support/house.js";

export const live = { tier: 1, undo: "restore", dry_run: false, hold: "2h" };
const degrees = { min: 5, max: 30 };
const mode = { enum: ["heat", "cool", "off"] };

export const ROOM_POLICY = {
  "thermostat.set": { ...live, params: { setpoint: degrees, mode } },
  "plug.set": { ...live, params: { on: { type: "boolean" } } },
  "variable.set": { ...live, params: { value: {} } },
  "room.set": { ...live, params: { setpoint: degrees, mode } },
  "room.resume": live,
  "week.set": { ...live, params: { week: {} } },
  "holiday.set": {
    ...live,
    params: { from: {}, until: {}, setpoint: degrees },
  },
  "holiday.cancel": live,
  "presence.set": { ...live, params: { home: { type: "boolean" } } },
};

const valve = { kind: "thermostat", state: { setpoint: 19, mode: "heat", temperature: 18.5 } };
export const ROOM_DEVICES: Record<string, DeviceSpec> = {
  left: valve,
  right: valve,
  wall: { kind: "sensor", state: { temperature: 18.5 } },
  window: { kind: "sensor", state: { open: false } },
  boiler: { kind: "plug", safe: { on: false }, state: { on: false } },
  heater: { kind: "plug", state: { on: false } },
  desk: { kind: "sensor", state: { temperature: 18.5 } },
  phone: { kind: "sensor", state: { present: true } },
};

export const WEEK = { daily: { "06:00": 20, "22:00": 17 } };
export const LOUNGE = {
  thermostats: ["left", "right"],
  sensor: "wall",
  windows: ["window"],
  first_week: WEEK,
};
export const STUDY = { heaters: ["heater"], sensor: "desk", first_week: WEEK };

export const lounge = (params: State, rest?: Partial<ActionRequest>): ActionRequest => ({
  action: "room.set",
  device: "lounge",
  params,
  ...rest,
});
export const week = (written: unknown): ActionRequest => ({
  action: "week.set",
  device: "lounge",
  params: { week: written },
});
export const holiday = (params: State = { until: "2031-01-24 18:00", setpoint: 12 }): ActionRequest => ({
  action: "holiday.set",
  params,
});
export const CANCEL = { action: "holiday.cancel", params: {} };
export const RESUME = { action: "room.resume", device: "lounge", params: {} };
export const atHome = (home: boolean): ActionRequest => ({ action: "presence.set", params: { home } });

export interface RoomOptions extends HouseOptions {
  rooms?: Record<string, unknown>;
  climate?: Record<string, unknown>;
  /** Further first values of some devices. */
  states?: Record<string, State>;
}

/** A test house with the real room controller. It starts at noon on a Tuesday, when its week says 20 °C. */
export class RoomHouse extends TestHouse {
  climate!: ClimateService;

  constructor({ rooms = { lounge: LOUNGE }, climate, states = {}, wire, ...options }: RoomOptions) {
    super({
      devices: ROOM_DEVICES,
      ...options,
      config: { rooms, climate, ...options.config },
      wire: async (core, files) => {
        this.climate = wireClimate(core);
        return [this.climate, ...((await wire?.(core, files)) ?? [])];
      },
    });
    for (const [id, state] of Object.entries(states)) Object.assign(this.device(id).state, state);
  }

  override writePolicy(actions: Record<string, unknown> = {}) {
    super.writePolicy({ ...ROOM_POLICY, ...actions });
  }

  /** A request leads to others, each with a commit of its own. */
  override async settle() {
    for (let round = 0; round < 3; round++) await super.settle();
  }

  get status() {
    return climateStatus.parse(this.climate.status());
  }

  room(id = "lounge") {
    return this.status.rooms.find((room) => room.id === id) as RoomStatus;
  }

  /** A room's target and its reason, as `20 week`. */
  target(id = "lounge") {
    const { setpoint, reason } = this.room(id);
    return `${setpoint} ${reason}`;
  }

  valves() {
    return ["left", "right"].map((id) => this.device(id).state.setpoint);
  }

  isOn(id: string) {
    return this.device(id).state.on;
  }

  async ask(request: ActionRequest, client = this.owner, context = {}) {
    const result = await client.submit(request, context);
    await this.settle();
    return result;
  }

  async undo({ id }: { id: string }) {
    const result = await this.controls.undo({ name: "owner", role: "owner" }, id);
    await this.settle();
    return result;
  }

  async report(id: string, change: State) {
    this.device(id).report(change);
    await this.settle();
  }

  /** The lounge's sensor and both its valves read this. */
  async warmTo(temperature: number) {
    for (const id of ["wall", "left", "right"]) this.device(id).report({ temperature });
    await this.settle();
  }

  until(moment: string) {
    return this.advance(
      (parseMoment(moment, this.clock.now(), "Europe/Berlin") as number) - this.clock.now(),
    );
  }

  told(event = "room") {
    return this.notices.filter((notice) => notice.event === event).map(({ title }) => title);
  }
}

export function roomHouse(options: RoomOptions = {}) {
  return new RoomHouse(options).start();
}
