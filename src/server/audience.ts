import { HOUSEHOLD } from "../model/access.js";
import type { Device } from "../model/device.js";
import { own } from "../model/json.js";
import type { Value } from "../model/kinds.js";
import type { KillState, PauseState } from "../model/oversight.js";
import { type Caller, type Source, sourceKey, sourceOf } from "../model/source.js";

// What each role may read. Nothing that a program reads here taints it, so it gets no free text but its own:
// no one else's reasons, files or conversations, and no words from a device.

export function seesAll({ role }: Caller): boolean {
  return HOUSEHOLD.includes(role);
}

export function isOwn(caller: Caller, { source }: { source?: Source }): boolean {
  return source !== undefined && sourceKey(source) === sourceKey(sourceOf(caller));
}

/** For a request, a card, a standing or an audit row. */
export function maySee(caller: Caller, item: { source?: Source }): boolean {
  return seesAll(caller) || isOwn(caller, item);
}

export function maySeeValue(caller: Caller, device: Device, property: string, value: Value): boolean {
  if (seesAll(caller)) return true;
  const declared = own(device.properties, property);
  return typeof value === "string" ? (declared?.values?.includes(value) ?? false) : true;
}

export function deviceFor(caller: Caller, device: Device): Device {
  if (seesAll(caller)) return device;
  const facts = Object.entries(device.state).filter(([name, value]) =>
    maySeeValue(caller, device, name, value),
  );
  return { ...device, state: Object.fromEntries(facts) };
}

export function switchFor(caller: Caller, state: KillState): KillState {
  return seesAll(caller) ? state : { engaged: state.engaged, since: state.since };
}

export function pauseFor(caller: Caller, state: PauseState): PauseState {
  return seesAll(caller) ? state : { paused: state.paused, since: state.since };
}
