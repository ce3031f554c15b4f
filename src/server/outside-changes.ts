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

/** These requests with the outside changes among them, newest first. */
export function* withOutsideChanges(
  requests: Iterable<Activity>,
  audit: Pick<Audit, "each">,
  { before, device, fromMs, toMs, sourceKind }: AuditQuery,
): Generator<Activity | OutsideChange> {
  const notBy = sourceKind === "person" ? [LEFT_OUT, "automation"] : [LEFT_OUT];
  const rows = audit.each({ kind: "outside_change", notBy, before, device, fromMs, toMs })[Symbol.iterator]();
  let row = rows.next();
  for (const request of requests) {
    for (; !row.done && row.value.sequence > request.sequence; row = rows.next()) yield changeOf(row.value);
    yield request;
  }
  for (; !row.done; row = rows.next()) yield changeOf(row.value);
}
