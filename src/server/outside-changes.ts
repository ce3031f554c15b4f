import type { Activity } from "../model/action.js";
import type { Audit, AuditQuery, AuditRow, OutsideChange } from "../model/audit.js";
import type { EventBus } from "../model/events.js";

// The changes that were made at a device or by another system, beside the door's own requests.

/** What a device does by itself is left out: a battery changes its mode all day. */
const LEFT_OUT = "device";

function changeOf({ sequence, at, device = "", data }: AuditRow<"outside_change">): OutsideChange {
  const { property, from, to, by, user } = data;
  return { sequence, at, device, property, from, to, by, user };
}

export function announceOutsideChanges(audit: Pick<Audit, "watch">, events: Pick<EventBus, "emit">): void {
  audit.watch("outside_change", (row) => {
    if (row.data.by !== LEFT_OUT)
      events.emit("broadcast", { method: "outside.changed", params: changeOf(row) });
  });
}

/** The newest `limit` of these requests and the outside changes among them. */
export function withOutsideChanges(
  requests: readonly Activity[],
  audit: Pick<Audit, "query">,
  { before, limit, device, fromMs, toMs, sourceKind }: AuditQuery & { limit: number },
): (Activity | OutsideChange)[] {
  // Nothing older than a full page of requests can be on this page, so the search stops there.
  const after = requests[limit - 1]?.sequence;
  const rows = audit.query({
    kind: "outside_change",
    notBy: sourceKind === "person" ? [LEFT_OUT, "automation"] : [LEFT_OUT],
    before,
    after,
    limit,
    device,
    fromMs,
    toMs,
  });
  return [...requests, ...rows.map(changeOf)].sort((a, b) => b.sequence - a.sequence).slice(0, limit);
}
