import { type ClimateSections, membersOf, type RoomSettings, type TankSettings } from "../model/climate.js";
import type { Device } from "../model/device.js";
import { DAY_MS, formatDuration, HOUR_MS, MINUTE_MS } from "../model/duration.js";
import { setActionOf } from "../model/kinds.js";
import { mostADay, type Policy } from "../model/policy.js";
import type { KeyPath } from "../model/problem.js";
import { settable } from "../model/settable.js";
import { MAX_SHIFT } from "./correction.js";
import { WINDOW } from "./target.js";

/** A valve's week, its windows and its corrections take about this many commands on a busy day. */
const VALVE_COMMANDS_A_DAY = 50;
const TANK_COMMANDS_A_DAY = 12;
/** A member that must rest for longer misses an open window, or overshoots. */
const LONGEST_REST_MS = 10 * MINUTE_MS;
/** A lease is renewed this long before its end, and more. */
const SHORTEST_LEASE_MS = 5 * MINUTE_MS;

/** What a device's policy keeps the controller from. */
export interface Hindrance {
  action: string;
  device: string;
  /** Where the config names the device. */
  path: KeyPath;
  /** The end of a sentence about the controller. */
  fault: string;
}

interface Need {
  commandsADay: number;
  longestRestMs: number;
}

function* anyFaults(policy: Policy, { commandsADay, longestRestMs }: Need): Generator<string> {
  const most = mostADay(policy.caps, "count");
  if (policy.tier === 3) yield "must ask a person for every command, since that is tier 3";
  if (policy.dryRun) yield 'only rehearses, since the policy has "dry_run: true"';
  if (most < commandsADay) yield `is capped at ${most} commands a day, and may need ${commandsADay}`;
  if (policy.minIntervalMs > longestRestMs)
    yield `must wait ${formatDuration(policy.minIntervalMs)} between changes, and may need one every ${formatDuration(longestRestMs)}`;
}

function* valveFaults(device: Device, policy: Policy, room: RoomSettings): Generator<string> {
  yield* anyFaults(policy, { commandsADay: VALVE_COMMANDS_A_DAY, longestRestMs: LONGEST_REST_MS });
  const { setpoint, mode } = settable(device, policy);
  if (!setpoint) {
    yield "may not set a setpoint";
    return;
  }
  const { min = -Infinity, max = Infinity } = setpoint;
  const setpoints = Object.values(room.first_week ?? {}).flatMap(Object.values);
  const highest = Math.max(...setpoints) + (room.sensor ? MAX_SHIFT : 0);
  if (!mode?.enum?.some((one) => one === "heat" || one === "auto"))
    yield "may not set the mode to heat, so a valve that is off stays off, even in frost";
  if (min > WINDOW.atMost && !mode?.enum?.includes("off"))
    yield `may set no less than ${min} °C and may not switch off, so the heating goes on in a room that is off or has a window open`;
  if (max < Math.min(highest, device.properties.setpoint?.max ?? Infinity))
    yield `may set no more than ${max} °C, and the week needs up to ${highest}${room.sensor ? " for a valve that reads too warm" : ""}`;
  if (policy.maxMove.setpoint) yield 'has a "max_move", which a setback or its end may go over';
}

function* tankFaults(device: Device, policy: Policy, { hygiene }: TankSettings): Generator<string> {
  yield* anyFaults(policy, { commandsADay: TANK_COMMANDS_A_DAY, longestRestMs: HOUR_MS });
  const { max = -Infinity } = settable(device, policy).setpoint ?? {};
  if (max === -Infinity) yield "may not set a setpoint";
  else if (hygiene.enabled && max < hygiene.temperature)
    yield `may set no more than ${max} °C, and the hygiene run needs ${hygiene.temperature}`;
}

function* plugFaults(device: Device, policy: Policy, need: Need): Generator<string> {
  yield* anyFaults(policy, need);
  if (settable(device, policy).on?.enum?.length !== 2) yield "may not switch both on and off";
  if (policy.maxForMs < SHORTEST_LEASE_MS)
    yield `may lease it for only ${formatDuration(policy.maxForMs)}, which is too short to renew`;
}

/** Where the policy keeps the controller from its job. */
export function hindrances(
  { rooms, hot_water, climate }: ClimateSections,
  devices: readonly Device[],
  policyOf: (action: string, device: string) => Policy | undefined,
): Hindrance[] {
  const of = (
    id: string,
    path: KeyPath,
    find: (device: Device, policy: Policy) => Iterable<string>,
  ): Hindrance[] => {
    const device = devices.find((one) => one.id === id);
    if (!device) return [];
    const action = setActionOf(device.kind);
    const policy = policyOf(action, id);
    const faults = policy
      ? [...find(device, policy)]
      : ["must ask a person for every command, since it is not listed"];
    return faults.map((fault) => ({ action, device: id, path, fault }));
  };
  const ofHeater = { commandsADay: DAY_MS / (3 * LONGEST_REST_MS), longestRestMs: LONGEST_REST_MS };
  const ofRooms = Object.entries(rooms).flatMap(([id, room]) =>
    membersOf(room).flatMap((member) =>
      of(member, ["rooms", id], (device, policy) =>
        device.kind === "plug" ? plugFaults(device, policy, ofHeater) : valveFaults(device, policy, room),
      ),
    ),
  );
  const ofTanks = Object.entries(hot_water).flatMap(([id, tank]) =>
    of(tank.water_heater ?? tank.plug ?? "", ["hot_water", id], (device, policy) =>
      device.kind === "plug" ? plugFaults(device, policy, ofHeater) : tankFaults(device, policy, tank),
    ),
  );
  if (!climate.heat_source) return [...ofRooms, ...ofTanks];
  const { device: source, min_on, min_off } = climate.heat_source;
  const need = {
    commandsADay: Math.ceil(DAY_MS / Math.max(min_on + min_off, LONGEST_REST_MS)),
    longestRestMs: Math.max(min_on, min_off, LONGEST_REST_MS),
  };
  return [
    ...ofRooms,
    ...ofTanks,
    ...of(source, ["climate", "heat_source"], (device, policy) => plugFaults(device, policy, need)),
  ];
}
