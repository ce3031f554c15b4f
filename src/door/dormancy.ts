import { isDormant, switchOf } from "../model/behaviour.js";
import type { Device } from "../model/device.js";
import type { PropertyRecord, PutAside } from "../model/records.js";
import { currentLease, type PropertyEvent } from "./property-record.js";

// A valve that is off may show 5 °C, and may come on with any setpoint. So while a device is off, the value that a setting
// should return to is stored as `putAside`, and is sent once the device is on again.

type DeviceRecords = Readonly<Record<string, PropertyRecord>>;

/** The put-aside value, unless the property has since been commanded or has taken another value. */
export function putAsideOf({ putAside, lastCommand, reported }: PropertyRecord): PutAside | undefined {
  const isUntouched = putAside?.lastActionId === lastCommand?.actionId;
  return isUntouched && (reported === undefined || putAside?.leftAt.includes(reported))
    ? putAside
    : undefined;
}

function whileOff(record: PropertyRecord, main: PropertyRecord, nowMs: number): PropertyEvent | undefined {
  const { reported, sideEffect, lastCommand } = record;
  const lease = currentLease(record);
  const lastActionId = lastCommand?.actionId;
  if (lease) {
    const { actionId, value, returnsTo, returnStamp: stamp, untilMs } = lease;
    const goesBackWithSwitch = (currentLease(main)?.untilMs ?? Infinity) <= nowMs;
    const wasSetWhileOff = reported === value && (lastCommand?.atMs ?? 0) > (main.changedAtMs ?? -Infinity);
    if (untilMs > nowMs || returnsTo === undefined || goesBackWithSwitch || wasSetWhileOff) return undefined;
    const leftAt = [value, reported ?? value];
    return { type: "put_aside", putAside: { actionId, value: returnsTo, stamp, leftAt, lastActionId } };
  }
  if (!sideEffect || reported === undefined || putAsideOf(record)) return undefined;
  const { actionId, before } = sideEffect;
  return { type: "put_aside", putAside: { actionId, ...before, leftAt: [reported], lastActionId } };
}

/** The event that puts a setting's value aside while its device is off, or settles that value once it is on. */
export function dormancyEvent(
  device: Device,
  records: DeviceRecords,
  property: string,
  nowMs: number,
): PropertyEvent | undefined {
  const record = records[property] as PropertyRecord;
  const main = records[switchOf(device, property) ?? ""];
  if (main?.reported === undefined) return undefined;
  if (isDormant(device, property)) return whileOff(record, main, nowMs);
  if (!record.putAside || record.reported === undefined) return undefined;
  const putAside = putAsideOf(record);
  const isOwed = putAside && !record.lease && putAside.value !== record.reported;
  return isOwed ? { type: "owe_put_aside" } : { type: "put_aside" };
}
