import { firstPolicy } from "../../src/wiring/first-policy.js";
import { type HouseOptions, OWNER } from "../support/house.js";
import { agentHouse } from "./house.js";
import type { ModelRequest } from "./scripted-model.js";

const valve = { kind: "thermostat", state: { setpoint: 19, mode: "heat", temperature: 18.5 } };
const first_week = { "mon-fri": { "06:30": 21, "22:00": 17 }, "sat,sun": { "08:00": 21, "23:00": 17 } };

const ENERGY = {
  import_price: { source: "time-of-use", price: 0.3, periods: [{ from: "17:00", to: "20:00", price: 0.32 }] },
  battery: { device: "battery", capacity_kwh: 10, max_charge_w: 5000 },
  load: { device: "meter" },
};

/** The answer to a model's latest call. A script that is built from these uses only what the model was shown. */
export function lastResult({ messages }: ModelRequest) {
  return JSON.parse(messages.findLast(({ role }) => role === "tool")?.content ?? "{}").untrusted_data;
}

export const promptOf = ({ messages }: ModelRequest) => messages[0]?.content ?? "";

/** Rooms and a battery under the policies that `init` writes, with their rehearsals over. `planned` adds a tariff. */
export async function stewardHouse({
  planned = false,
  rehearsing = false,
  ...options
}: HouseOptions & { agent?: object; planned?: boolean; rehearsing?: boolean } = {}) {
  const house = await agentHouse({
    ...options,
    devices: {
      bedroom_valve: valve,
      bathroom_valve: valve,
      dryer: { kind: "plug", state: { on: false, power_w: 0 } },
      battery: { kind: "battery", state: { mode: "auto", power_w: 0, reserve: 10, soc: 10, flow_w: 0 } },
      meter: { kind: "sensor", state: { power_w: 400 } },
    },
    config: {
      rooms: {
        bedroom: { thermostats: ["bedroom_valve"], first_week },
        bathroom: { thermostats: ["bathroom_valve"], first_week: { daily: { "09:00": 21, "22:00": 17 } } },
      },
      energy: planned ? ENERGY : undefined,
      ...options.config,
    },
    files: { ...firstPolicy(), "policies/home.yaml": { actions: {} }, ...options.files },
  });
  house.settle = async () => {
    const { planner, climate, weather } = house.wired;
    // Each waits for the door, whose answers wake the others.
    for (let round = 0; round < 3; round++)
      await Promise.all([house.owned.store.idle(), planner.idle(), climate.idle(), weather.idle()]);
  };
  for (const { action } of rehearsing ? [] : house.view.rehearsals())
    await house.controls.endRehearsal(OWNER, action);
  await house.advance(0);
  await house.settle();
  return Object.assign(house, {
    room: (id: string) => house.wired.climate.status().rooms.find((room) => room.id === id),
    /** Approves the card, which must be the only one. */
    async approve() {
      const [card, ...others] = house.view.approvals();
      if (!card || others.length > 0) throw new Error(`${house.view.approvals().length} cards wait.`);
      const result = await house.controls.approve(OWNER, card.id);
      await house.settle();
      return result;
    },
    /** What a model is told by one read. */
    async ask(tool: string, given: object = {}) {
      await house.say([[tool, given]]);
      return house.model.results()[0].untrusted_data;
    },
  });
}
