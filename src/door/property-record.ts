import type { Value } from "../model/kinds.js";
import type { Earlier, HoldRecord, LeaseRecord, PendingValue, PropertyRecord } from "../model/records.js";

export const BLANK_RECORD: PropertyRecord = { stamp: "", pending: [] };

export interface IntentEvent {
  type: "intent";
  actionId: string;
  value: Value;
  pendingUntilMs: number;
  /** For a reversal: the stamp that the value had before. */
  stamp?: string;
  lease?: LeaseRecord;
  hold?: HoldRecord;
}

export interface ReportEvent {
  type: "report";
  value: Value;
  retained: boolean;
  /** If no command of ours explains it, a person did it. */
  personal: boolean;
  travels: boolean;
  holdMs: number;
  /** An action whose intent is written but whose command has not left, so that nothing can confirm it yet. */
  unsent?: string;
}

export type PropertyEvent =
  | IntentEvent
  | ReportEvent
  | { type: "failed"; actionId: string }
  | { type: "set_hold"; hold?: HoldRecord }
  | { type: "end_lease" | "time_passed" };

function expectedPending({ pending }: PropertyRecord): PendingValue[] {
  return pending.filter(({ overtaken }) => !overtaken);
}

/**
 * A request with no lease ends the lease, but for good only once its value arrives. Until then the lease is
 * set aside, and it comes back if that value never does: a lost command must not leave a heater on.
 */
export function currentLease(record: PropertyRecord): LeaseRecord | undefined {
  const { lease } = record;
  const setAside = expectedPending(record).some(
    ({ ends, value }) => ends === lease?.actionId && value !== lease?.returnsTo,
  );
  return setAside ? undefined : lease;
}

/** The property as the next request finds it. A pending value counts. */
export function earlierOf(record: PropertyRecord): Earlier | undefined {
  const { value = record.reported, stamp = record.stamp } = expectedPending(record).at(-1) ?? {};
  return value === undefined ? undefined : { value, stamp, lease: currentLease(record) };
}

/**
 * The pending values that a report confirms. A retained one has no age, so it must differ to prove anything.
 * So must one for a value that is confirmed already, since devices repeat themselves.
 */
export function arrivals(record: PropertyRecord, { value, retained, unsent }: ReportEvent): PendingValue[] {
  const repeats = value === record.reported;
  if (retained && repeats) return [];
  return record.pending.filter(
    (pending) => pending.value === value && pending.actionId !== unsent && !(pending.confirmed && repeats),
  );
}

export type Cause = "repeat" | "command" | "on_its_way" | "lease_end" | "person" | "device";

export function causeOf(record: PropertyRecord, report: ReportEvent, nowMs: number): Cause {
  const { lease } = record;
  const expected = expectedPending(record);
  if (arrivals(record, report).length > 0) return "command";
  if (report.value === record.reported) return "repeat";
  if (expected.some(({ value }) => report.travels || value === report.value)) return "on_its_way";
  if (lease && lease.untilMs <= nowMs && report.value === lease.returnsTo && !report.retained)
    return "lease_end";
  return report.personal ? "person" : "device";
}

/** Changes the lease wherever it is kept, so that a failed request cannot bring back an older state of it. */
function withLeases(
  record: PropertyRecord,
  change: (lease: LeaseRecord) => LeaseRecord | undefined,
): PropertyRecord {
  return {
    ...record,
    lease: record.lease && change(record.lease),
    pending: record.pending.map((pending) => {
      const { lease, hold } = pending.replaced;
      return { ...pending, replaced: { hold, lease: lease && change(lease) } };
    }),
  };
}

function dueBy(lease: LeaseRecord, nowMs: number): LeaseRecord {
  return { ...lease, untilMs: Math.min(lease.untilMs, nowMs) };
}

function intend(record: PropertyRecord, event: IntentEvent, nowMs: number): PropertyRecord {
  const { actionId, value } = event;
  const { lease, hold } = record;
  const earlier = earlierOf(record);
  const pending: PendingValue = {
    actionId,
    value,
    stamp: event.stamp ?? (earlier?.value === value ? earlier.stamp : actionId),
    untilMs: event.pendingUntilMs,
    starts: event.lease,
    ends: event.lease ? undefined : lease?.actionId,
    replaced: { lease, hold },
  };
  return {
    ...record,
    pending: [...record.pending, pending],
    // Asking for the value that a lease returns to is ending it early, and that end is owed like any other.
    lease: event.lease ?? (lease && lease.returnsTo === value ? dueBy(lease, nowMs) : lease),
    hold: event.hold ?? hold,
  };
}

function fail(record: PropertyRecord, actionId: string): PropertyRecord {
  const failed = record.pending.find((pending) => pending.actionId === actionId);
  if (!failed) return record;
  const rest = { ...record, pending: record.pending.filter((pending) => pending !== failed) };
  return failed.overtaken ? rest : { ...rest, lease: failed.replaced.lease, hold: failed.replaced.hold };
}

function overtake(pending: PendingValue): PendingValue {
  return { ...pending, overtaken: true };
}

/**
 * A report confirms every command for its value, yet it answers only the first in line. A slow device may
 * still work through the rest and report each, which is no person's doing.
 */
function stillToReport(line: PendingValue[], arrived: PendingValue[], moved: boolean): PendingValue[] {
  const first = moved ? line.findIndex((one) => arrived.includes(one) || !one.confirmed) : 0;
  return line
    .slice(line[first] === arrived[0] ? first + 1 : first)
    .map((one) => overtake(arrived.includes(one) ? { ...one, confirmed: true } : one));
}

function confirm(record: PropertyRecord, report: ReportEvent, nowMs: number): PropertyRecord {
  const arrived = arrivals(record, report);
  const newest = arrived.at(-1) as PendingValue;
  const place = record.pending.indexOf(newest);
  const pending = [
    ...stillToReport(record.pending.slice(0, place + 1), arrived, report.value !== record.reported),
    ...record.pending.slice(place + 1),
  ];
  const confirmed = withLeases({ ...record, stamp: newest.stamp, pending }, (lease) =>
    arrived.some(({ ends }) => ends === lease.actionId) ? undefined : lease,
  );
  const { reported } = record;
  if (
    !newest.overtaken ||
    !newest.starts ||
    confirmed.lease ||
    reported === undefined ||
    reported === report.value
  ) {
    return confirmed;
  }
  // A leased value has landed after its lease was over, as a sleeping device's can. Its end is owed again.
  return {
    ...confirmed,
    lease: { ...dueBy(newest.starts, nowMs), returnsTo: reported, returnStamp: record.stamp },
  };
}

function observe(record: PropertyRecord, report: ReportEvent, nowMs: number): PropertyRecord {
  const cause = causeOf(record, report, nowMs);
  if (cause === "repeat") return record;
  const moved = record.reported !== undefined && record.reported !== report.value;
  const seen = { reported: report.value, changedAtMs: moved ? nowMs : record.changedAtMs };
  const stamp = `${report.value} at ${nowMs}`;
  switch (cause) {
    case "command":
      return { ...confirm(record, report, nowMs), ...seen };
    case "on_its_way":
      return { ...record, ...seen };
    case "lease_end": {
      // A leased command that is still on its way no longer says where the property is heading.
      const pending = record.pending.map((one) => (one.starts ? overtake(one) : one));
      const ended = withLeases({ ...record, pending }, () => undefined);
      return { ...ended, ...seen, stamp: record.lease?.returnStamp ?? stamp };
    }
    case "device":
      return { ...record, ...seen, stamp };
    case "person": {
      const hold = report.holdMs > 0 ? { sinceMs: nowMs, untilMs: nowMs + report.holdMs } : undefined;
      return {
        ...seen,
        stamp,
        hold,
        // A leased command may yet land on top of this change, and then its end is owed.
        pending: record.pending.filter(({ confirmed, starts }) => !confirmed || starts).map(overtake),
      };
    }
  }
}

function expire(record: PropertyRecord, nowMs: number): PropertyRecord {
  const pending = record.pending.filter(({ untilMs }) => untilMs > nowMs);
  const hold = record.hold && record.hold.untilMs > nowMs ? record.hold : undefined;
  return pending.length === record.pending.length && hold === record.hold
    ? record
    : { ...record, pending, hold };
}

/** The one function that changes a property's record. Where nothing changes, it returns the same object. */
export function nextRecord(record: PropertyRecord, event: PropertyEvent, nowMs: number): PropertyRecord {
  switch (event.type) {
    case "intent":
      return intend(record, event, nowMs);
    case "failed":
      return fail(record, event.actionId);
    case "report":
      return observe(record, event, nowMs);
    case "end_lease":
      return record.lease ? withLeases(record, (lease) => dueBy(lease, nowMs)) : record;
    case "set_hold":
      return { ...record, hold: event.hold };
    case "time_passed":
      return expire(record, nowMs);
  }
}
