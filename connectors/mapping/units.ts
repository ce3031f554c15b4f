/** The units that a device may count in: our unit, and the factor to it. °F is not a factor, and stands apart. */
export const UNITS = {
  "°C": ["°C", 1],
  "°F": ["°C", 1],
  mW: ["W", 0.001],
  W: ["W", 1],
  kW: ["W", 1000],
  Ws: ["kWh", 1 / 3_600_000],
  Wmin: ["kWh", 1 / 60_000],
  Wh: ["kWh", 0.001],
  kWh: ["kWh", 1],
  "%": ["%", 1],
} as const satisfies Record<string, readonly [string, number]>;

export type Unit = keyof typeof UNITS;
