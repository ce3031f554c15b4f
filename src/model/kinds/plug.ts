import { type KindDefinition, NO_LEASE_LIMIT_MS, onOff } from "./definition.js";

export const plug = {
  order: 4,
  virtual: false,
  properties: {
    on: onOff,
    power_w: { type: "number", unit: "W" },
    energy_kwh: { type: "number", unit: "kWh" },
  },
  defaults: { safe: {}, outside_change: "person", events: [], maxForMs: NO_LEASE_LIMIT_MS },
  forced: null,
  rest: { on: false },
  putBackOnStop: true,
  gridDraw: null,
  readingsRest: ({ on }) => on === false,
  words: {
    action: "Switching plugs",
    tool: "Switch a plug on or off.",
  },
  app: {
    icon: "M9 3v5M15 3v5M6.5 8h11v3.5a5.5 5.5 0 0 1-11 0zM12 17v4",
    main: () => ["on"],
    summary: ({ on }, { say }) => [say("on"), on === true && say("power_w")],
    boost: ({ on }, settable) => (settable.on && on === false ? { on: true } : undefined),
  },
} satisfies KindDefinition;
