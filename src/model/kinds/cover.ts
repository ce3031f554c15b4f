import { cells, type KindDefinition, NO_LEASE_LIMIT_MS, percent } from "./definition.js";

export const cover = {
  order: 6,
  virtual: false,
  properties: { position: { ...percent, writable: true, step: 1, travels: true }, ...cells },
  defaults: { safe: {}, outside_change: "person", events: [], maxForMs: NO_LEASE_LIMIT_MS },
  forced: null,
  rest: {},
  putBackOnStop: false,
  gridDraw: null,
  words: { action: "Moving blinds", tool: "Move blinds. To close, position is 0. To open, it is 100." },
  app: {
    icon: "M3 4h18M5 4v10h14V4M5 9h14M12 14v4M12 18a1.3 1.3 0 1 0 .01 0z",
    main: () => ["position"],
    summary: (_state, { say }) => [say("position", " open")],
  },
} satisfies KindDefinition;
