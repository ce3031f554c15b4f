import { HOUR_MS } from "../time-units.js";
import { type KindDefinition, percent } from "./definition.js";

/** A flow below this many watts is shown as resting. */
const IDLE_W = 20;

export const battery = {
  order: 3,
  virtual: false,
  properties: {
    mode: { type: "string", writable: true, values: ["auto", "charge", "discharge", "hold"] },
    power_w: { type: "number", writable: true, unit: "W", min: 0, step: 1 },
    reserve: { ...percent, writable: true, step: 1 },
    soc: percent,
    flow_w: { type: "number", unit: "W" },
  },
  defaults: { safe: { mode: "auto" }, outside_change: "device", events: [], maxForMs: 4 * HOUR_MS },
  forced: { property: "mode", rest: "auto", leaseMs: HOUR_MS },
  rest: {},
  putBackOnStop: false,
  gridDraw: { property: "mode", value: "charge", power: "power_w" },
  words: {
    action: "Steering the battery",
    tool: "Set the house battery.",
    labels: { soc: "Charge level", flow_w: "Flow" },
  },
  app: {
    icon: "M5 7h11a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V9a2 2 0 0 1 2-2zM21 10.5v3M7 10.5v3M10.5 10.5v3",
    main: () => ["mode"],
    // `power_w` is only the commanded power, so charts show the measured `flow_w` instead.
    uncharted: ["power_w"],
    summary: ({ flow_w: flow }, { say, amount }) => [
      say("soc", " full"),
      typeof flow === "number" &&
        (Math.abs(flow) < IDLE_W
          ? "Resting"
          : `${flow > 0 ? "Charging" : "Supplying"} ${amount(Math.abs(flow), "W")}`),
    ],
    tone: () => "good",
  },
} satisfies KindDefinition;
