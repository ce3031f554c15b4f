import type { KindDefinition } from "../../src/model/kinds/definition.js";

/** A kind that exists only in the tests. */
export const fountain = {
  order: 99,
  virtual: false,
  properties: {
    jet: { type: "string", writable: true, values: ["still", "spray"] },
    height: { type: "number", writable: true, unit: "m", min: 1, max: 9, step: 1 },
  },
  defaults: { safe: { jet: "still" }, outside_change: "person", events: [], maxForMs: 3_600_000 },
  forced: { property: "jet", rest: "still", leaseMs: 600_000 },
  rest: {},
  putBackOnStop: false,
  gridDraw: null,
  words: { action: "Running fountains", tool: "Run a fountain.", labels: { height: "Reach" } },
  app: { icon: "M12 20V4", main: () => ["height"] },
} satisfies KindDefinition;
