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

/** How long an unanswered command may still arrive, and a bridge's echo may still prove false. */
export const PENDING_MS = 10 * MINUTE_MS;
/** A thermostat that rounds to whole degrees without declaring it reports less than this from the value sent. */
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
  /** Keeps the displaced leases. If the intent has a lease, the lease that it replaces is added to them. */
  keepsDisplaced?: boolean;
  personAtMs?: number;
}

export interface ReportEvent {
  type: "report";
  value: Value;
  retained: boolean;
  /** Whether to blame a person for the change if no command of ours explains it. */
  personal: boolean;
  /** The device itself says that a person did it. */
  byHand?: boolean;
  byBridge?: boolean;
  /** The value is the device's safe one, or else its kind's rest. */
  safe?: boolean;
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
  | { type: "end_lease" | "suspend_lease"; by: Source }
  | { type: "unknown" | "drop_lease" | "time_passed" };

function expectedPending({ pending }: PropertyRecord): PendingValue[] {
  return pending.filter(({ overtaken }) => !overtaken);
}

/**
 * The lease in force. A request with no lease ends it for good only once the new value arrives. Until then the lease is
 * hidden, and it comes back if that value never arrives: a lost command must not leave a heater on.
 */
export function currentLease(record: PropertyRecord): LeaseRecord | undefined {
  const { lease } = record;
  const setAside = expectedPending(record).some(
    ({ ends, value }) => ends === lease?.actionId && value !== lease?.returnsTo,
  );
  return setAside ? undefined : lease;
}

/** The value, stamp and lease that the next request would replace. A pending value counts as the value. */
export function earlierOf(record: PropertyRecord): Earlier | undefined {
  const { value = record.reported, stamp = record.stamp } = expectedPending(record).at(-1) ?? {};
  return value === undefined ? undefined : { value, stamp, lease: currentLease(record) };
}

/** Snaps a reported value to a pending or last reported one that it matches, such as 21.11 to 21. */
export function asRecorded(
  { pending, reported }: PropertyRecord,
  value: Value,
  property: Partial<Property>,
): Value {
  const known = [...pending.map((one) => one.value).reverse(), reported];
  return known.includes(value) ? value : (known.find((one) => sameValue(one, value, property)) ?? value);
}

/**
 * The pending values that a report confirms. A report that repeats the last value confirms nothing if it is retained,
 * since its age is unknown, and does not confirm a value twice, since devices repeat themselves.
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
      // A superseded value that reappears may be a person's change, unless the report is a bridge's echo.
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

/** The bridge echoes that a report proves false, by restating the value from before them. */
export function emptyEchoes(record: PropertyRecord, report: ReportEvent, nowMs: number): Echo[] {
  const open = openEchoes(record, nowMs);
  // Where that was unknown, any other value may be it.
  const first = open.findLastIndex(({ before }) =>
    before.value === undefined
      ? !isRoundingOf(record.reported, report)
      : sameValue(before.value, report.value, report.property),
  );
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
  // The bridge echoed the exact value sent, and the device now reports it rounded.
  if (openEchoes(record, nowMs).length > 0 && isRoundingOf(record.reported, report)) return "on_its_way";
  if (report.follows) return "side_effect";
  return report.personal ? "person" : "device";
}

/** Changes the lease and its copies in pending values, so that a failed request cannot restore an older version. */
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

/** The displaced leases plus the running one. Standing and owned leases are left out: their sources ask again. */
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
    // A request for the lease's return value ends the lease early, so it is retried like any lease's end.
    lease: event.lease ?? (lease && lease.returnsTo === value ? dueBy(lease, nowMs) : lease),
    hold: event.hold ?? hold,
    displaced: event.keepsDisplaced ? stillDisplaced : undefined,
    lastCommand: { actionId, atMs: nowMs, moves, returnStamp: event.lease?.returnStamp },
    // Keep the side effect while a command reverts it, since that command may be lost and need a retry.
    sideEffect: sideEffect?.before.value === value ? sideEffect : undefined,
  };
}

function fail(record: PropertyRecord, actionId: string): PropertyRecord {
  const failed = record.pending.find((pending) => pending.actionId === actionId);
  if (!failed) return record;
  const pending = record.pending.filter((one) => one !== failed);
  const { lease, hold, displaced, lastCommand } = failed.replaced;
  // Restore `lastCommand`, since the previous command may still arrive and cause side effects.
  const rest = { ...record, pending, lastCommand, sideEffect: undefined };
  return failed.overtaken ? rest : { ...rest, lease, hold, displaced };
}

function overtake(pending: PendingValue): PendingValue {
  return { ...pending, overtaken: true };
}

/**
 * The commands that the device may still report. A report confirms every command for its value, but answers only the
 * first. A slow device may go on to report the rest, which must not be taken for a person's changes.
 */
function stillToReport(line: PendingValue[], arrived: PendingValue[], moved: boolean): PendingValue[] {
  const first = moved ? line.findIndex((one) => arrived.includes(one) || !one.confirmed) : 0;
  const passedOver = moved ? line.slice(0, line.indexOf(arrived[0] as PendingValue)) : line;
  return line.slice(line[first] === arrived[0] ? first + 1 : first).map((one) => {
    if (arrived.includes(one)) return overtake({ ...one, confirmed: true });
    return overtake(passedOver.includes(one) ? { ...one, superseded: true } : one);
  });
}

/** The commands that only a bridge has confirmed, each with the state to restore if it proves lost. */
function echoesAfter(
  record: PropertyRecord,
  report: ReportEvent,
  actionId: string,
  nowMs: number,
): Echo[] | undefined {
  const { reported, stamp, lease, echoes } = record;
  if (!report.byBridge) return undefined;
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
  // A person's change forgets the last command, but one that arrives after it can still have side effects.
  const command = record.lastCommand ?? { actionId: newest.actionId, moves: true };
  const lastCommand = { ...command, atMs: nowMs };
  const echoes = echoesAfter(record, report, newest.actionId, nowMs);
  const confirmed = withLeases({ ...record, stamp: newest.stamp, pending, lastCommand, echoes }, (lease) =>
    arrived.some(({ ends }) => ends === lease.actionId) ? undefined : lease,
  );
  const { reported } = record;
  if (
    !newest.overtaken ||
    !newest.starts ||
    // A command that was confirmed before may have arrived then, and this may be a hand. A safe value can stay.
    (newest.confirmed && report.safe) ||
    confirmed.lease ||
    reported === undefined ||
    reported === report.value
  ) {
    return confirmed;
  }
  // A leased value arrived after its lease ended, as on a sleeping device, so the lease must be ended again.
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
      // The command never took effect, so restore the lease that it ended.
      const { before } = emptyEchoes(record, report, nowMs)[0] as Echo;
      return { ...record, ...seen, stamp: before.stamp, lease: record.lease ?? before.lease };
    }
    case "side_effect": {
      const { reported, sideEffect: earlier } = record;
      // If one command causes several changes, keep the value from before the first.
      const isSameCause = earlier && earlier.actionId === report.follows?.actionId;
      const before = reported === undefined ? undefined : { value: reported, stamp: record.stamp };
      const sideEffect = isSameCause ? earlier : before && report.follows && { ...report.follows, before };
      return { ...record, ...seen, stamp, sideEffect };
    }
    case "on_its_way":
      return { ...record, ...seen };
    case "lease_end": {
      // The lease is over, so stop expecting the value of any leased command that is still pending.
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
        // Keep leased commands pending: one may still arrive after this change, and its lease must then be ended.
        pending: record.pending.filter(({ confirmed, starts }) => !confirmed || starts).map(overtake),
      };
    }
  }
}

/** Drops the matching displaced leases, and the copies that a failed request would restore. */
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

/** Turns the put-aside value into an expired lease, so that it is sent and retried like any lease's end. */
function owePutAside({ putAside, ...record }: PropertyRecord, nowMs: number): PropertyRecord {
  if (!putAside || record.reported === undefined) return record;
  const { actionId, value: returnsTo, stamp: returnStamp } = putAside;
  const terms = { source: LEASE_END, untilMs: nowMs, protective: false, standing: false };
  return { ...record, lease: { ...terms, actionId, value: record.reported, returnsTo, returnStamp } };
}

/** The hold that came with a person's boost ends with it. */
function endEarly(record: PropertyRecord, endedBy: Source, nowMs: number): PropertyRecord {
  const { lease, hold } = record;
  if (!lease) return record;
  const isBoostsHold = lease.source.kind === "person" && hold?.by === lease.source.name;
  return withLeases({ ...record, hold: isBoostsHold ? undefined : hold }, (one) =>
    one.untilMs > nowMs ? { ...dueBy(one, nowMs), endedBy } : one,
  );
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
      return endEarly(record, event.by, nowMs);
    case "suspend_lease":
      return {
        ...endEarly(record, event.by, nowMs),
        hold: record.hold,
        displaced: withSuspended(record, nowMs),
      };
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
