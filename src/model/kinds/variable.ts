import { type KindDefinition, NO_LEASE_LIMIT_MS, onOff } from "./definition.js";

/** A house variable. The config gives its `value` a type and limits. */
export const variable = {
  order: 8,
  virtual: true,
  properties: { value: onOff },
  defaults: { safe: {}, outside_change: "device", events: [], maxForMs: NO_LEASE_LIMIT_MS },
  forced: null,
  rest: {},
  putBackOnStop: false,
  gridDraw: null,
  words: {
    action: "Changing house settings",
    tool: "Set a house variable.",
    yesAndNo: { value: ["On", "Off"] },
  },
  app: {
    icon: "M6 21V4M6 5h12l-2.5 4 2.5 4H6",
    main: () => ["value"],
    summary: (_state, { say }) => [say("value")],
  },
} satisfies KindDefinition;
