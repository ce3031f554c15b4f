import { type KindDefinition, NO_LEASE_LIMIT_MS } from "./definition.js";

export const sensor = {
  order: 7,
  virtual: false,
  properties: {},
  defaults: { safe: {}, outside_change: "person", events: ["action"], maxForMs: NO_LEASE_LIMIT_MS },
  forced: null,
  rest: {},
  putBackOnStop: false,
  gridDraw: null,
  takesAnyReading: true,
  words: {
    action: "Setting sensors",
    tool: "A sensor cannot be set.",
    labels: { pv_w: "Sun", load_w: "Home use", co2: "CO₂" },
    yesAndNo: { open: ["Open", "Closed"], present: ["Home", "Away"] },
  },
  app: {
    icon: "M12 11a1 1 0 1 0 .01 0zM8.5 8.5a5 5 0 0 0 0 7M15.5 8.5a5 5 0 0 1 0 7M5.6 5.6a9 9 0 0 0 0 12.8M18.4 5.6a9 9 0 0 1 0 12.8",
    main: () => [],
  },
} satisfies KindDefinition;
