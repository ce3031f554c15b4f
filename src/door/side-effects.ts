import { isDormant, isInternal } from "../model/behaviour.js";
import type { Device } from "../model/device.js";
import { SECOND_MS } from "../model/duration.js";
import { mapValues } from "../model/json.js";
import type { State } from "../model/kinds.js";
import type { Earlier, LastCommand, PropertyRecord, SideEffect } from "../model/records.js";

// A command can change more than it asked for: a valve answers "off" with a setpoint of 5 °C.

type DeviceRecords = Readonly<Record<string, PropertyRecord>>;

/** The report that is being judged, and when it came. */
interface Timing {
  values: State;
  nowMs: number;
  pollMs?: number;
  unsent?: string;
  isOff: boolean;
}

const SETTLE_MS = 10 * SECOND_MS;
/** A poll takes a moment to be answered. */
const POLL_SLACK_MS = 2 * SECOND_MS;

/** Our recent command to another property, if there is one that explains a change of this one. */
export function commandBehind(
  device: Device,
  records: DeviceRecords,
  property: string,
  timing: Timing,
): Omit<SideEffect, "before"> | undefined {
  const { nowMs, pollMs = 0, isOff } = timing;
  let latestMs = nowMs - Math.max(SETTLE_MS, pollMs + POLL_SLACK_MS);
  let found: Omit<SideEffect, "before"> | undefined;
  for (const other of Object.keys(records)) {
    const lastCommand = lastSent(records, other, timing);
    if (other === property || isInternal(device, other) || !lastCommand || lastCommand.atMs < latestMs)
      continue;
    const { actionId, atMs, moves, returnStamp } = lastCommand;
    // Resending an unchanged value, as "heat" in "heat at 21", causes no side effect, unless the device is off.
    const onlyRestates = !moves && !isOff && lastSent(records, property, timing)?.actionId === actionId;
    if (onlyRestates) continue;
    latestMs = atMs;
    found = { of: other, actionId, returnStamp };
  }
  return found;
}

/** Adds to a reversal the values that the reversed command changed as side effects, unless leased or dormant. */
export function withSideEffects(
  device: Device,
  records: DeviceRecords,
  restores: Readonly<Record<string, Earlier>>,
  isReversed: (effect: SideEffect) => boolean,
): Record<string, Earlier> {
  const values = mapValues(restores, ({ value }) => value);
  const further = Object.entries(records).flatMap(([property, { sideEffect, putAside, lease }]) =>
    sideEffect && !lease && isReversed(sideEffect) && !isDormant(device, property, values)
      ? [[property, putAside ? { value: putAside.value, stamp: putAside.stamp } : sideEffect.before]]
      : [],
  );
  return { ...Object.fromEntries(further), ...restores };
}

/**
 * A command that has yet to leave hides none before it. One that is still awaited may be landing right now, if its
 * value cannot be read or this report moves it.
 */
function lastSent(
  records: DeviceRecords,
  name: string,
  { unsent, nowMs, values }: Timing,
): LastCommand | undefined {
  const { lastCommand, pending = [], reported } = records[name] ?? {};
  const waiting = pending.at(-1);
  if (waiting && waiting.actionId === unsent) return waiting.replaced.lastCommand;
  const isLanding = reported === undefined || (values[name] ?? reported) !== reported;
  return waiting && isLanding
    ? { actionId: waiting.actionId, moves: true, ...lastCommand, atMs: nowMs }
    : lastCommand;
}
