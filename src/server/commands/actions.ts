import { result } from "../../model/action.js";
import { implement } from "../../model/api.js";
import type { Audit, AuditKind } from "../../model/audit.js";
import type { Command } from "../../model/command.js";
import type { DoorClient, DoorControls, DoorView } from "../../model/door.js";
import { CallError } from "../../model/errors.js";
import { PEOPLE, READERS, role, type Source, sourceOf } from "../../model/source.js";
import { maySee, seesAll } from "../audience.js";
import { withOutsideChanges } from "../outside-changes.js";
import { readPage } from "./paging.js";

export interface ActionParts {
  view: DoorView;
  controls: DoorControls;
  audit: Pick<Audit, "each">;
  bind(source: Source): DoorClient;
}

export function actionCommands({ view, controls, audit, bind }: ActionParts): Command[] {
  return [
    implement("action.submit", {
      summary: "Ask for an action",
      route: { method: "POST", path: "/v1/actions" },
      roles: [...PEOPLE, "agent"],
      run: (request, caller) => bind(sourceOf(caller)).submit(request),
    }),
    implement("action.get", {
      summary: "Get a request's latest result",
      route: { method: "GET", path: "/v1/actions/:id" },
      roles: role.options,
      run({ id }, caller) {
        const action = view.action(id);
        if (!action || !maySee(caller, action)) throw new CallError("not_found", "There is no such action.");
        return result.parse(action);
      },
    }),
    implement("action.undo", {
      summary: "Take an action back",
      route: { method: "POST", path: "/v1/actions/:id/undo" },
      roles: PEOPLE,
      run: ({ id, force }, caller) => controls.undo(caller, id, { force }),
    }),
    implement("action.run", {
      summary: "Run what only rehearsed, as your own request",
      route: { method: "POST", path: "/v1/actions/:id/run" },
      roles: PEOPLE,
      run: ({ id }, caller) => controls.runRehearsed(caller, id),
    }),
    implement("group.undo", {
      summary: "Take back one rule run or agent turn, newest first",
      route: { method: "POST", path: "/v1/groups/:group/undo" },
      roles: PEOPLE,
      run: async ({ group, force }, caller) => ({
        results: await controls.undoGroup(caller, group, { force }),
      }),
    }),
    implement("undo.many", {
      summary: "Take several actions back, newest first",
      route: { method: "POST", path: "/v1/undo" },
      roles: PEOPLE,
      run: async ({ ids, ...options }, caller) => ({
        results: await controls.undoMany(caller, ids, options),
      }),
    }),
    implement("undo.preview", {
      summary: "Say what taking these actions back would do, and change nothing",
      route: { method: "POST", path: "/v1/undo/preview" },
      roles: PEOPLE,
      run: ({ ids }, caller) => ({ previews: controls.previewUndo(caller, ids) }),
    }),
    implement("activity.list", {
      summary: "List requests with their latest results, newest first",
      route: { method: "GET", path: "/v1/activity" },
      roles: READERS,
      run({ action, group, outcome, reads, outside, no_routine, ...page }, caller) {
        const filters = { action, group, outcome, reads, noRoutine: no_routine };
        // An outside change has no action, group or outcome. Unless an automation made it, it counts as a person's.
        const mixes =
          outside &&
          seesAll(caller) &&
          !(action ?? group ?? outcome) &&
          (page.source_kind ?? "person") === "person";
        const { items, next } = readPage(page, caller, (query) => {
          const requests = view.eachActivity({ ...query, ...filters });
          return mixes ? withOutsideChanges(requests, audit, query) : requests;
        });
        return {
          activity: items.filter((item) => "request" in item),
          outside: outside ? items.filter((item) => "property" in item) : undefined,
          next,
        };
      },
    }),
    implement("audit.query", {
      summary: "Read the audit log, newest first",
      route: { method: "GET", path: "/v1/audit" },
      roles: READERS,
      run({ kind, action_id, source_name, ...page }, caller) {
        const filters = { kind: kind as AuditKind | undefined, actionId: action_id, sourceName: source_name };
        const { items, next } = readPage(page, caller, (query) => audit.each({ ...query, ...filters }));
        return { rows: items, next };
      },
    }),
  ];
}
