// The home that the fault tests run. Its files are written from these numbers, and the checker reads the same ones.

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;

export type Values = Record<string, unknown>;

export const TERMS = {
  /** For rules, agents and people alike. A dial goes further, and so may a reversal. */
  setpoint: { min: 17, max: 23 },
  dial: { min: 5, max: 35 },
  powerW: { min: 0, max: 3000 },
  modes: ["auto", "charge", "hold"],
  valveModes: ["heat", "off"],
  /** A mode that the daemon has no name for. Only a hand sets it, and only a reversal may send it. */
  foreignMode: "eco",
  frost: { below: 7, until: 10, setpoint: 22 },
  stuffyPpm: 1200,
  heaterStartsAnHour: 4,
  centsAnHour: 500,
  longestLeaseMs: 30 * MINUTE_MS,
};

export type Devices = Record<string, { kind: string; state: Values; settings?: Values }>;

/** Never dialled: a simulated network stands in for the connectors. */
export const NO_BROKER = { mqtt: { url: "mqtt://127.0.0.1:1" } };

export const DEVICES: Devices = {
  living_room: { kind: "thermostat", state: { setpoint: 19, mode: "heat", temperature: 19 } },
  bedroom: { kind: "thermostat", state: { setpoint: 18, mode: "heat", temperature: 18 } },
  heater: { kind: "plug", state: { on: false }, settings: { safe: { on: false } } },
  boiler: { kind: "plug", state: { on: false }, settings: { safe: { on: false } } },
  battery: { kind: "battery", state: { mode: "auto", power_w: 0, reserve: 10, soc: 50, flow_w: 0 } },
  window: { kind: "sensor", state: { open: false, co2: 500 } },
  cellar: { kind: "sensor", state: { temperature: 12 } },
  cellar_heater: { kind: "plug", state: { on: false } },
};

const having = (property: string) =>
  Object.keys(DEVICES).filter((id) => property in (DEVICES[id]?.state ?? {}));
export const VALVES = having("setpoint");
export const PLUGS = having("on");
export const PROBES = having("temperature");

/** Nobody ever asks for another value of these without a lease, so each must always come back to this one. */
export const AT_REST: Record<string, [property: string, value: unknown]> = {
  boiler: ["on", false],
  battery: ["mode", "auto"],
};

export const live = {
  tier: 1,
  undo: "restore",
  dry_run: false,
  hold: "5m",
  max_for: `${TERMS.longestLeaseMs}ms`,
};

const ACTIONS = {
  "thermostat.set": { ...live, params: { setpoint: TERMS.setpoint, mode: { enum: TERMS.valveModes } } },
  "plug.set": {
    ...live,
    params: { on: { type: "boolean" } },
    devices: { heater: { tier: 2, caps: [{ count: TERMS.heaterStartsAnHour, per: "hour" }] } },
  },
  "battery.set": { ...live, params: { mode: { enum: TERMS.modes }, power_w: TERMS.powerW } },
  "api.call": {
    tier: 2,
    undo: "not_needed",
    dry_run: false,
    params: { price: { min: 0, max: 3, required: true } },
    cost: "price",
    caps: [{ amount: TERMS.centsAnHour / 100, per: "hour" }],
  },
};

const set = (action: string, device: string, params: Values, lease?: string) => [
  { action, device, params, for: lease },
];

const frostRule = (probe: string, then: object[]) => ({
  id: `frost_${probe}`,
  while: `home.${probe}.temperature < ${TERMS.frost.below}`,
  until: `home.${probe}.temperature > ${TERMS.frost.until}`,
  protective: true,
  priority: 10,
  then,
});

const RULES = [
  { id: "warm", when: { cron: "0,30 * * * *" }, then: set("thermostat.set", "bedroom", { setpoint: 21 }) },
  { id: "cool", when: { cron: "15,45 * * * *" }, then: set("thermostat.set", "bedroom", { setpoint: 17 }) },
  {
    id: "airing",
    while: "home.window.open",
    protective: true,
    then: set("thermostat.set", "living_room", { setpoint: 17 }),
  },
  {
    id: "airing_off",
    while: "home.window.open",
    protective: true,
    then: set("thermostat.set", "bedroom", { mode: "off" }),
  },
  ...VALVES.map((id) =>
    frostRule(id, set("thermostat.set", id, { mode: "heat", setpoint: TERMS.frost.setpoint })),
  ),
  frostRule("cellar", [
    { action: "plug.set", device: "cellar_heater", params: { on: true }, otherwise: { on: false } },
  ]),
  {
    id: "fumes",
    while: `home.window.co2 > ${TERMS.stuffyPpm}`,
    priority: 5,
    then: set("plug.set", "boiler", { on: false }),
  },
  { id: "make_up", while: "home.window.open", then: set("plug.set", "boiler", { on: true }) },
  {
    id: "stuffy",
    when: { device: "window", property: "co2", above: TERMS.stuffyPpm },
    then: set("plug.set", "heater", { on: true }, "10m"),
  },
];

export function configOf(devices: Devices, more: Values, timeout: string) {
  const entries = Object.entries(devices).map(([id, { kind, settings }]) => {
    const commands = kind === "sensor" ? {} : { command_topic: `home/${id}/set`, timeout };
    return [id, { kind, connector: "mqtt", state_topic: `home/${id}`, ...commands, ...settings }];
  });
  return { timezone: "Europe/Berlin", devices: Object.fromEntries(entries), ...more };
}

/** The files of the home, by path. */
export function homeFiles(config: Values, timeout: string) {
  return {
    "config/hearthgate.yaml": configOf(DEVICES, config, timeout),
    "policies/home.yaml": { actions: ACTIONS },
    "rules/home.yaml": RULES,
  };
}
