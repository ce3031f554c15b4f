import { MINUTE_MS } from "../model/duration.js";
import { type Property, sameValue, type Value } from "../model/kinds.js";
import type {
  Earlier,
  Echo,
  HoldRecord,
  LeaseRecord,
  PendingValue,
  PropertyRecord,
  PutAside,
  SideEffect,
} from "../model/records.js";
import { type Source, sourceKey } from "../model/source.js";

/** For this long, an unanswered command may still arrive, and a bridge's echo may turn out to be empty. */
export const PENDING_MS = 10 * MINUTE_MS;
/** A thermostat that keeps whole degrees, and has not said so, lands less than this from what it was sent. */
const COARSEST_DEGREES = 1;

export const LEASE_END: Source = { kind: "system", name: "end of a lease" };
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
  /** It leaves the displaced leases waiting, and with a lease of its own, adds the one that it replaces. */
  keepsDisplaced?: boolean;
  personAtMs?: number;
}

export interface ReportEvent {
  type: "report";
  value: Value;
  retained: boolean;
  /** If no command of ours explains it, a person did it. */
  personal: boolean;
  /** The device itself says that a person did it. */
  byHand?: boolean;
  byBridge?: boolean;
  /** The command to another property that explains a change of this one. */
  follows?: Omit<SideEffect, "before">;
  property: Partial<Property>;
  holdMs: number;
  /** An action whose intent is written but whose command has not left, so that nothing can confirm it yet. */
  unsent?: string;
}

export type PropertyEvent =
  | IntentEvent
  | ReportEvent
  | { type: "failed"; actionId: string }
  | { type: "set_hold"; hold?: HoldRecord }
  | { type: "put_aside"; putAside?: PutAside }
  | { type: "owe_put_aside" }
  | { type: "drop_displaced"; matches: (lease: LeaseRecord) => boolean }
  | { type: "unknown" | "end_lease" | "suspend_lease" | "drop_lease" | "time_passed" };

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

/** The reported value as the record knows it: 21.11 is the 21 that was asked for. */
export function asRecorded(
  { pending, reported }: PropertyRecord,
  value: Value,
  property: Partial<Property>,
): Value {
  const known = [...pending.map((one) => one.value).reverse(), reported];
  return known.includes(value) ? value : (known.find((one) => sameValue(one, value, property)) ?? value);
}

/**
 * The pending values that a report confirms. A retained one has no age, so it must differ to prove anything.
 * So must one for a value that is confirmed already, since devices repeat themselves.
 */
export function arrivals(record: PropertyRecord, report: ReportEvent): PendingValue[] {
  const { value, retained, unsent, personal, byBridge } = report;
  const repeats = value === record.reported;
  if (retained && repeats) return [];
  return record.pending.filter(
    (pending) =>
      pending.value === value &&
      pending.actionId !== unsent &&
      !(pending.confirmed && repeats) &&
      // A bridge echoes commands, and never a hand.
      !(pending.superseded && personal && !byBridge),
  );
}

export type Cause =
  "repeat" | "command" | "on_its_way" | "lost_command" | "lease_end" | "side_effect" | "person" | "device";

function isRoundingOf(wanted: Value | undefined, { value, property, byHand }: ReportEvent): boolean {
  return !byHand && property.unit === "°C" && Math.abs(Number(wanted) - Number(value)) < COARSEST_DEGREES;
}

function isHeadingFor(wanted: Value, report: ReportEvent): boolean {
  return report.property.travels || wanted === report.value || isRoundingOf(wanted, report);
}

function openEchoes({ echoes = [] }: PropertyRecord, nowMs: number): Echo[] {
  return echoes.filter(({ untilMs }) => nowMs < untilMs);
}

/** The echoes that the device contradicts, by restating the value from before them. */
export function emptyEchoes(record: PropertyRecord, { value, property }: ReportEvent, nowMs: number): Echo[] {
  const open = openEchoes(record, nowMs);
  const first = open.findLastIndex(({ before }) => sameValue(before.value, value, property));
  return first < 0 ? [] : open.slice(first);
}

export function causeOf(record: PropertyRecord, report: ReportEvent, nowMs: number): Cause {
  const { lease } = record;
  if (arrivals(record, report).length > 0) return "command";
  if (report.value === record.reported) return "repeat";
  if (expectedPending(record).some(({ value }) => isHeadingFor(value, report))) return "on_its_way";
  if (lease && lease.untilMs <= nowMs && report.value === lease.returnsTo && !report.retained)
    return "lease_end";
  if (report.byHand && report.personal) return "person";
  if (emptyEchoes(record, report, nowMs).length > 0) return "lost_command";
  // The bridge echoed what was sent, and the device keeps it more coarsely.
  if (openEchoes(record, nowMs).length > 0 && isRoundingOf(record.reported, report)) return "on_its_way";
  if (report.follows) return "side_effect";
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
      const { lease } = pending.replaced;
      return { ...pending, replaced: { ...pending.replaced, lease: lease && change(lease) } };
    }),
  };
}

function dueBy(lease: LeaseRecord, nowMs: number): LeaseRecord {
  return { ...lease, untilMs: Math.min(lease.untilMs, nowMs) };
}

/** The displaced leases, with the running one on top. A rule or the planner takes its own lease up again. */
function withSuspended(record: PropertyRecord, nowMs: number, next?: LeaseRecord): LeaseRecord[] | undefined {
  const lease = currentLease(record);
  const waiting = [
    ...(record.displaced ?? []),
    ...(lease && !lease.standing && !lease.owner ? [lease] : []),
  ].filter(
    ({ source, untilMs }) => untilMs > nowMs && !(next && sourceKey(source) === sourceKey(next.source)),
  );
  return waiting.length > 0 ? waiting : undefined;
}

function intend(record: PropertyRecord, event: IntentEvent, nowMs: number): PropertyRecord {
  const { actionId, value, personAtMs } = event;
  const { lease, hold, displaced, sideEffect, lastCommand } = record;
  const earlier = earlierOf(record);
  const moves = earlier?.value !== value;
  const pending: PendingValue = {
    actionId,
    value,
    stamp: event.stamp ?? (earlier && !moves ? earlier.stamp : actionId),
    untilMs: event.pendingUntilMs,
    personAtMs,
    starts: event.lease,
    ends: event.lease ? undefined : lease?.actionId,
    replaced: { lease, hold, displaced, lastCommand },
  };
  const stillDisplaced = event.lease ? withSuspended(record, nowMs, event.lease) : displaced;
  return {
    ...record,
    pending: [...record.pending, pending],
    // Asking for the value that a lease returns to is ending it early, and that end is owed like any other.
    lease: event.lease ?? (lease && lease.returnsTo === value ? dueBy(lease, nowMs) : lease),
    hold: event.hold ?? hold,
    displaced: event.keepsDisplaced ? stillDisplaced : undefined,
    lastCommand: { actionId, atMs: nowMs, moves, returnStamp: event.lease?.returnStamp },
    // A try at taking a side effect back can be lost, and the next try must still know of it.
    sideEffect: sideEffect?.before.value === value ? sideEffect : undefined,
  };
}

function fail(record: PropertyRecord, actionId: string): PropertyRecord {
  const failed = record.pending.find((pending) => pending.actionId === actionId);
  if (!failed) return record;
  const pending = record.pending.filter((one) => one !== failed);
  const { lease, hold, displaced, lastCommand } = failed.replaced;
  // The command before it may still arrive, and bring its side effects.
  const rest = { ...record, pending, lastCommand, sideEffect: undefined };
  return failed.overtaken ? rest : { ...rest, lease, hold, displaced };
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
  const passedOver = moved ? line.slice(0, line.indexOf(arrived[0] as PendingValue)) : line;
  return line.slice(line[first] === arrived[0] ? first + 1 : first).map((one) => {
    if (arrived.includes(one)) return overtake({ ...one, confirmed: true });
    return overtake(passedOver.includes(one) ? { ...one, superseded: true } : one);
  });
}

/** What must be remembered of the commands that only a bridge has confirmed. */
function echoesAfter(
  record: PropertyRecord,
  report: ReportEvent,
  actionId: string,
  nowMs: number,
): Echo[] | undefined {
  const { reported, stamp, lease, echoes } = record;
  if (!report.byBridge || reported === undefined) return undefined;
  if (reported === report.value) return echoes;
  const echo = { actionId, untilMs: nowMs + PENDING_MS, before: { value: reported, stamp, lease } };
  return [...openEchoes(record, nowMs), echo];
}

function confirm(record: PropertyRecord, report: ReportEvent, nowMs: number): PropertyRecord {
  const arrived = arrivals(record, report);
  const newest = arrived.at(-1) as PendingValue;
  const place = record.pending.indexOf(newest);
  const pending = [
    ...stillToReport(record.pending.slice(0, place + 1), arrived, report.value !== record.reported),
    ...record.pending.slice(place + 1),
  ];
  const lastCommand = record.lastCommand && { ...record.lastCommand, atMs: nowMs };
  const echoes = echoesAfter(record, report, newest.actionId, nowMs);
  const confirmed = withLeases({ ...record, stamp: newest.stamp, pending, lastCommand, echoes }, (lease) =>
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
  if (cause === "repeat") {
    const deviceAgrees = record.echoes && !report.byBridge && !report.retained;
    return deviceAgrees ? { ...record, echoes: undefined } : record;
  }
  const moved = record.reported !== undefined && record.reported !== report.value;
  const changedAtMs = moved ? nowMs : record.changedAtMs;
  const seen = { reported: report.value, changedAtMs, sideEffect: undefined, echoes: undefined };
  const stamp = `${report.value} at ${nowMs}`;
  switch (cause) {
    case "command": {
      const confirmed = confirm(record, report, nowMs);
      return { ...confirmed, ...seen, echoes: confirmed.echoes };
    }
    case "lost_command": {
      // The lease that the command ended is not over after all.
      const { before } = emptyEchoes(record, report, nowMs)[0] as Echo;
      return { ...record, ...seen, stamp: before.stamp, lease: record.lease ?? before.lease };
    }
    case "side_effect": {
      const { reported, sideEffect: earlier } = record;
      // Of several steps that follow from one command, the first says what there was before it.
      const isSameCause = earlier && earlier.actionId === report.follows?.actionId;
      const before = reported === undefined ? undefined : { value: reported, stamp: record.stamp };
      const sideEffect = isSameCause ? earlier : before && report.follows && { ...report.follows, before };
      return { ...record, ...seen, stamp, sideEffect };
    }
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

/** Also from where a failed request could bring them back. */
function dropDisplaced(record: PropertyRecord, matches: (lease: LeaseRecord) => boolean): PropertyRecord {
  const holders = [record, ...record.pending.map(({ replaced }) => replaced)];
  if (!holders.some(({ displaced }) => displaced?.some(matches))) return record;
  const without = <Holder extends Pick<PropertyRecord, "displaced">>(holder: Holder): Holder => {
    const kept = holder.displaced?.filter((lease) => !matches(lease));
    return { ...holder, displaced: kept?.length ? kept : undefined };
  };
  const pending = record.pending.map((one) => ({ ...one, replaced: without(one.replaced) }));
  return { ...without(record), pending };
}

/** Its return is asked for like the end of any lease. */
function owePutAside({ putAside, ...record }: PropertyRecord, nowMs: number): PropertyRecord {
  if (!putAside || record.reported === undefined) return record;
  const { actionId, value: returnsTo, stamp: returnStamp } = putAside;
  const terms = { source: LEASE_END, untilMs: nowMs, protective: false, standing: false };
  return { ...record, lease: { ...terms, actionId, value: record.reported, returnsTo, returnStamp } };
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
    case "suspend_lease":
      return { ...nextRecord(record, { type: "end_lease" }, nowMs), displaced: withSuspended(record, nowMs) };
    case "put_aside":
      return { ...(event.putAside ? withLeases(record, () => undefined) : record), putAside: event.putAside };
    case "owe_put_aside":
      return owePutAside(record, nowMs);
    case "drop_lease":
      return withLeases(record, () => undefined);
    case "drop_displaced":
      return dropDisplaced(record, event.matches);
    case "unknown":
      return record.reported === undefined
        ? record
        : { ...record, reported: undefined, stamp: `unknown at ${nowMs}`, echoes: undefined };
    case "set_hold":
      return { ...record, hold: event.hold };
    case "time_passed":
      return expire(record, nowMs);
  }
}
