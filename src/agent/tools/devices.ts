import type { ActionRequest, Params } from "../../model/action.js";
import { describeBound } from "../../model/bound.js";
import { membersOf, type RoomStatus } from "../../model/climate.js";
import type { Device, HomeView } from "../../model/device.js";
import type { DoorView } from "../../model/door.js";
import { own } from "../../model/json.js";
import { KIND_NAMES, KINDS, type Kind, setActionOf } from "../../model/kinds.js";
import type { Policy } from "../../model/policy.js";
import { settable } from "../../model/settable.js";
import type { Tool } from "../../model/tool.js";
import { deviceVerdictOf, takes, text, toolName } from "./action-tool.js";

export interface DeviceToolParts {
  home: HomeView;
  view: Pick<DoorView, "policy">;
  rooms(): RoomStatus[];
  timeZone: string;
}

function describeReach(device: Device, policy: Policy | undefined): string {
  const ranges = Object.entries(settable(device, policy)).map(([name, bound]) =>
    [name, describeBound(bound), device.properties[name]?.unit].filter(Boolean).join(" "),
  );
  return [...ranges, ...(policy && policy.tier < 3 ? [] : ["only with a person's approval"])].join(", ");
}

/** `device`, `for` and `reason` belong to the request. All else reaches the door as it was written. */
export function deviceRequest(
  action: string,
  { device, for: lease, reason, ...params }: Params,
): ActionRequest {
  // The door checks these against its schema. Small models fill an argument that they do not need with nothing.
  return { action, device, params, for: lease || undefined, reason: reason || undefined } as ActionRequest;
}

/** Steers a model from the valves and heaters among some devices to their rooms. */
function roomHints(devices: readonly Device[], rooms: readonly RoomStatus[]): string[] {
  return rooms.flatMap((room) => {
    const members = membersOf(room).filter((member) => devices.some(({ id }) => id === member));
    return members.length > 0 ? `Use ${room.kind}_set on ${room.id} in place of ${members.join(", ")}.` : [];
  });
}

function deviceTool(
  deviceKind: Kind,
  devices: Device[],
  rooms: readonly RoomStatus[],
  { view, timeZone }: DeviceToolParts,
): Tool {
  const action = setActionOf(deviceKind);
  const { tool, hints } = KINDS[deviceKind].words;
  const byReach = new Map<string, string[]>();
  const properties: Record<string, { type?: string }> = {};
  for (const device of devices) {
    const policy = view.policy(action, "agent", device.id);
    const reach = describeReach(device, policy);
    byReach.set(reach, [...(byReach.get(reach) ?? []), device.id]);
    // No ranges here: a server that enforces the schema would turn "70" into a value that nobody asked for.
    for (const [name, { type }] of Object.entries(settable(device, policy)))
      properties[name] = (properties[name] ?? { type }).type === type ? { type } : {};
  }
  const reaches = [...byReach].map(([reach, ids]) => `${ids.join(", ")}: ${reach}.`);
  return {
    name: toolName(action),
    risk: "write_reversible",
    description: [
      tool,
      ...roomHints(devices, rooms),
      ...Object.keys(properties).flatMap((name) => own(hints, name) ?? []),
      ...reaches,
    ].join(" "),
    parameters: takes(
      { device: text(), ...properties, for: text("Only for a temporary change: how long, in m or h") },
      ["device"],
    ),
    async run(rawArguments, { submit }) {
      const result = await submit(deviceRequest(action, rawArguments));
      // The door names the first bound that was broken, which may be the device's own and wider than the policy's.
      const reach = [...byReach].find(([, ids]) => ids.includes(String(rawArguments.device)))?.[0];
      const allowed = result.reason === "bounds" ? reach : undefined;
      return { content: { ...deviceVerdictOf(result, timeZone), allowed } };
    },
  };
}

/** One tool for each kind of device that the home has and that can be set. */
export function deviceTools(parts: DeviceToolParts): Tool[] {
  const all = parts.home.devices().filter((device) => Object.keys(settable(device, undefined)).length > 0);
  const rooms = parts.rooms();
  return KIND_NAMES.flatMap((deviceKind) => {
    const devices = all.filter((device) => device.kind === deviceKind);
    return devices.length > 0 ? deviceTool(deviceKind, devices, rooms, parts) : [];
  });
}
