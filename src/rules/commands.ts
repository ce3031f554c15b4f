import { implement } from "../model/api.js";
import type { Command } from "../model/command.js";
import type { RuleBook } from "../model/rules.js";
import { PEOPLE, READERS } from "../model/source.js";
import type { Engine } from "./engine/engine.js";
import type { OneOffs } from "./one-offs.js";

export function ruleCommands(
  ruleBook: RuleBook,
  engine: Pick<Engine, "pause" | "resume">,
  oneOffs: Pick<OneOffs, "cancel">,
): Command[] {
  return [
    implement("rules.list", {
      summary: "Every rule, with its next run, its last results and what it is waiting for",
      route: { method: "GET", path: "/v1/rules" },
      roles: READERS,
      run: () => ({ rules: ruleBook.rules() }),
    }),
    implement("rules.why", {
      summary: "Why a rule runs or does not, with the value of each part of its conditions",
      route: { method: "GET", path: "/v1/rules/:id/why" },
      roles: READERS,
      run: ({ id }) => ruleBook.explainRule(id),
    }),
    implement("rules.pause", {
      summary: "Stops a rule until it is resumed. A while rule's leases end",
      route: { method: "POST", path: "/v1/rules/:id/pause" },
      roles: PEOPLE,
      run: ({ id }, caller) => engine.pause(id, caller),
    }),
    implement("rules.resume", {
      summary: "Starts a paused rule afresh",
      route: { method: "POST", path: "/v1/rules/:id/resume" },
      roles: PEOPLE,
      run: ({ id }, caller) => engine.resume(id, caller),
    }),
    implement("one_offs.list", {
      summary: "The requests that are scheduled for later, soonest first",
      route: { method: "GET", path: "/v1/one-offs" },
      roles: READERS,
      run: () => ({ one_offs: ruleBook.oneOffs() }),
    }),
    implement("one_offs.cancel", {
      summary: "Cancels a scheduled request",
      route: { method: "DELETE", path: "/v1/one-offs/:id" },
      roles: PEOPLE,
      run({ id }, caller) {
        oneOffs.cancel(id, caller);
        return {};
      },
    }),
    implement("device.why", {
      summary:
        "Who set a device's values, under which policy, and what was stopped. For a room, why it has its target",
      route: { method: "GET", path: "/v1/devices/:id/why" },
      roles: READERS,
      run: ({ id, at }) => ruleBook.explain(id, at),
    }),
  ];
}
