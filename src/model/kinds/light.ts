import { type KindDefinition, NO_LEASE_LIMIT_MS, onOff, percent } from "./definition.js";

export const light = {
  order: 5,
  virtual: false,
  properties: { on: onOff, brightness: { ...percent, writable: true, step: 1 } },
  defaults: { safe: {}, outside_change: "person", events: [], maxForMs: NO_LEASE_LIMIT_MS },
  forced: null,
  rest: { on: false },
  putBackOnStop: false,
  gridDraw: null,
  mainSwitch: { property: "on", off: false },
  words: {
    action: "Switching lights",
    tool: "Switch or dim a light.",
  },
  app: {
    icon: "M9 16.5C9 14 6 13 6 9a6 6 0 0 1 12 0c0 4-3 5-3 7.5zM10 20.5h4",
    main: () => ["on"],
    summary: ({ on }, { say }) => [say("on"), on === true && say("brightness")],
    tone: ({ on }) => on === true && "warn",
    boost: ({ on }, settable) => (settable.on && on === false ? { on: true } : undefined),
  },
} satisfies KindDefinition;
