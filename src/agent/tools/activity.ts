import { z } from "zod";
import type { Activity } from "../../model/action.js";
import type { Clock } from "../../model/clock.js";
import { type DoorView, MAX_READ_BYTES } from "../../model/door.js";
import { formatLocalTime, inZone } from "../../model/local-time.js";
import { describeSource, sourceKey } from "../../model/source.js";
import { type RequestReader, typedRequest } from "../guards/typed-request.js";
import { type ActionTool, handling, takes, text } from "./action-tool.js";
import { noSuchDevice } from "./home.js";

const MAX_COUNTED = 500;
const MAX_SHOWN = 20;
const ASKERS = ["me", "person", "rule", "planner", "agent"] as const;

const query = z.strictObject({
  days: z.int().min(1).max(31).default(7),
  by: z.enum(ASKERS).nullish(),
  device: z.string().nullish(),
});

export interface ActivityParts extends RequestReader {
  view: Pick<DoorView, "activity">;
  clock: Clock;
}

function describe(activity: Activity, parts: ActivityParts): object {
  const { at, source, request, params, outcome, reason, approved_by, undone_by, purpose } = activity;
  return {
    time: formatLocalTime(Date.parse(at), parts.timeZone),
    asked_by: describeSource(source),
    ...typedRequest({ ...request, params }, Date.parse(at), parts),
    outcome,
    reason: reason === "ok" ? undefined : reason,
    approved_by,
    undone: undone_by && true,
    purpose,
  };
}

export function activityRead(parts: ActivityParts): ActionTool {
  const { view, home, clock, timeZone } = parts;
  return {
    action: "activity.read",
    risk: "read",
    description: "Get what was changed or asked for lately, newest first.",
    parameters: takes({
      days: { type: "integer", description: "1 is today. 7 if left out" },
      by: { type: "string", enum: ASKERS, description: '"agent" is any agent' },
      device: text(),
    }),
    handler: {
      read: true,
      ...handling(query, ({ days, by, device }, { source }) => {
        if (device && !home.device(device)) return noSuchDevice(home);
        const from = inZone(clock.now(), timeZone)
          .subtract({ days: days - 1 })
          .startOfDay();
        const filters = {
          fromMs: from.epochMilliseconds,
          device: device || undefined,
          sourceKind: by === "me" ? source.kind : (by ?? undefined),
          noRoutine: !device,
        };
        const found = view.activity({ ...filters, limit: MAX_COUNTED, maxBytes: MAX_READ_BYTES });
        const all = found.filter(
          (one) => !one.renewal && (by !== "me" || sourceKey(one.source) === sourceKey(source)),
        );
        const outcomes: Record<string, number> = {};
        for (const { outcome } of all) outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
        const last = found.at(-1);
        const oldest =
          last && view.activity({ ...filters, before: last.sequence, limit: 1 }).length > 0 && last;
        const data = {
          counted_since: formatLocalTime(oldest ? Date.parse(oldest.at) : from.epochMilliseconds, timeZone),
          outcomes,
          latest: all.slice(0, MAX_SHOWN).map((one) => describe(one, parts)),
        };
        return { status: "done", data };
      }),
    },
  };
}
