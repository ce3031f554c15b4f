import { z } from "zod";
import { type Command, defineCommand } from "../model/command.js";
import { explanation, oneOff, type RuleDesk, ruleStatus } from "../model/rules.js";
import { PEOPLE, READERS } from "../model/source.js";
import type { Engine } from "./engine/engine.js";
import type { OneOffs } from "./one-offs.js";

const nothing = z.strictObject({});
const byId = z.strictObject({ id: z.string().min(1).max(128) });

export function ruleCommands(
  desk: RuleDesk,
  engine: Pick<Engine, "pause" | "resume">,
  oneOffs: Pick<OneOffs, "cancel">,
): Command[] {
  return [
    defineCommand({
      name: "rules.list",
      summary: "Every rule, with its next run, its last results and what it is waiting for",
      route: { method: "GET", path: "/v1/rules" },
      roles: READERS,
      input: nothing,
      output: z.object({ rules: z.array(ruleStatus) }),
      run: () => ({ rules: desk.rules() }),
    }),
    defineCommand({
      name: "rules.pause",
      summary: "Stops a rule until it is resumed. A while rule's leases end",
      route: { method: "POST", path: "/v1/rules/:id/pause" },
      roles: PEOPLE,
      input: byId,
      output: ruleStatus,
      run: ({ id }, caller) => engine.pause(id, caller),
    }),
    defineCommand({
      name: "rules.resume",
      summary: "Starts a paused rule afresh",
      route: { method: "POST", path: "/v1/rules/:id/resume" },
      roles: PEOPLE,
      input: byId,
      output: ruleStatus,
      run: ({ id }, caller) => engine.resume(id, caller),
    }),
    defineCommand({
      name: "one_offs.list",
      summary: "The requests that are scheduled for later, soonest first",
      route: { method: "GET", path: "/v1/one-offs" },
      roles: READERS,
      input: nothing,
      output: z.object({ one_offs: z.array(oneOff) }),
      run: () => ({ one_offs: desk.oneOffs() }),
    }),
    defineCommand({
      name: "one_offs.cancel",
      summary: "Cancels a scheduled request",
      route: { method: "DELETE", path: "/v1/one-offs/:id" },
      roles: PEOPLE,
      input: byId,
      output: z.object({}),
      run({ id }, caller) {
        oneOffs.cancel(id, caller);
        return {};
      },
    }),
    defineCommand({
      name: "device.why",
      summary: "Who set a device's values, under which policy, and what was stopped",
      route: { method: "GET", path: "/v1/devices/:id/why" },
      roles: READERS,
      input: byId.extend({
        at: z.string().max(64).optional().describe("A local or ISO time. Left out, now"),
      }),
      output: explanation,
      run: ({ id, at }) => desk.explain(id, at),
    }),
  ];
}
