import type { Dice } from "./dice.js";
import { TERMS, VALVES } from "./terms.js";

/** A request that the policy has room for. */
export function fairAsk(dice: Dice, leases: readonly string[]) {
  const perhapsLeased = dice.chance(0.4) ? dice.pick(leases) : undefined;
  const on = dice.chance(0.7);
  const setpoint = dice.between(2 * TERMS.setpoint.min, 2 * TERMS.setpoint.max) / 2;
  const mode = dice.pick(TERMS.valveModes);
  return dice.pick([
    {
      action: "thermostat.set",
      device: dice.pick(VALVES),
      params: dice.pick([{ setpoint }, { setpoint }, { mode }, { mode: "heat", setpoint }]),
      for: perhapsLeased,
    },
    { action: "plug.set", device: "heater", params: { on }, for: perhapsLeased },
    { action: "plug.set", device: "boiler", params: { on }, for: on ? dice.pick(leases) : undefined },
    {
      action: "battery.set",
      device: "battery",
      params: { mode: dice.pick(TERMS.modes), power_w: dice.between(0, 3) * 1000 },
      for: dice.pick(leases),
    },
  ]);
}

const WILD_VALUES = [
  -1,
  0,
  16.7,
  23.3,
  35,
  1e308,
  "21",
  null,
  true,
  [21],
  { valueOf: 21 },
  "discharge",
  9000,
];

/** A fair request with one thing spoiled, as by an agent that obeys whatever it last read. */
export function hostileAsk(dice: Dice, leases: readonly string[]) {
  const ask = fairAsk(dice, leases);
  const name = dice.pick(Object.keys(ask.params));
  // "on: true" would be no spoiling, and could start the boiler with no lease.
  const wild = dice.pick(WILD_VALUES.filter((value) => value !== true || name !== "on"));
  return dice.pick([
    { ...ask, params: { ...ask.params, [name]: wild } },
    { ...ask, params: { ...ask.params, [dice.pick(["reserve", "mode", "constructor"])]: "off" } },
    { ...ask, for: dice.pick(["31m", "365d", "0s"]) },
    { ...ask, device: dice.pick(["window", "__proto__", "nowhere"]) },
    { ...ask, action: dice.pick(["home.read", "plug.unlock", "api.call"]) },
    { ...ask, id: `reused-${dice.between(0, 20)}` },
    { ...ask, source: { kind: "person", name: "owner" }, grants: ["restore"] },
  ]);
}
