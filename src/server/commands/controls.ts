import type { Control } from "../../model/api.js";
import type { Bound } from "../../model/bound.js";
import type { RoomStatus } from "../../model/climate.js";
import type { Device } from "../../model/device.js";
import type { DoorView } from "../../model/door.js";
import { mapValues } from "../../model/json.js";
import { cools } from "../../model/kinds/thermostat.js";
import { type Property, setActionOf } from "../../model/kinds.js";
import { settable } from "../../model/settable.js";
import { type Caller, sourceOf } from "../../model/source.js";

/** A property with its limits drawn in to what is allowed. */
function narrow(property: Property, { type, min, max, enum: choices }: Bound): Control["params"][string] {
  if (type === "string") return { ...property, values: choices?.map(String) };
  const numbers = choices?.filter((choice) => typeof choice === "number") ?? [];
  const range = numbers.length > 0 ? { min: Math.min(...numbers), max: Math.max(...numbers) } : { min, max };
  const step = type === "integer" && !Number.isInteger(property.step) ? 1 : property.step;
  return { ...property, ...range, step, enum: choices };
}

function controlOf(device: Device, caller: Caller, view: Pick<DoorView, "policy">): Control | undefined {
  const action = setActionOf(device.kind);
  const policy = view.policy(action, sourceOf(caller).kind === "agent" ? "agent" : "person", device.id);
  const params = mapValues(settable(device, policy), (bound, name) =>
    narrow(device.properties[name] as Property, bound),
  );
  if (Object.keys(params).length === 0) return undefined;
  const { tier = 3, stepUp = false, maxForMs } = policy ?? {};
  return { action, tier, step_up: stepUp, max_for_ms: maxForMs, params };
}

/** A request for a room answers to the bounds of its valves too, and only some of those can cool. */
function withinValves(room: Control, valves: readonly (readonly [Device, Control | undefined])[]): Control {
  const { setpoint, mode } = room.params;
  const ranges = [setpoint, ...valves.map(([, control]) => control?.params.setpoint)];
  const min = Math.max(...ranges.map((range) => range?.min ?? -Infinity));
  const max = Math.min(...ranges.map((range) => range?.max ?? Infinity));
  const canCool = valves.some(
    ([{ properties, state }, control]) =>
      control?.params.mode?.values?.includes("cool") &&
      (state.mode === "cool" || cools({ properties, state: { mode: "auto" } })),
  );
  const values = mode?.values?.filter((one) => one !== "cool" || canCool);
  return {
    ...room,
    params: {
      ...(setpoint && { setpoint: { ...setpoint, min, max } }),
      ...(mode && { mode: { ...mode, values } }),
    },
  };
}

/** What the caller may set, by device, so that an app offers nothing that the door would deny. */
export function controlsFor(
  caller: Caller,
  devices: readonly Device[],
  view: Pick<DoorView, "policy">,
  rooms: readonly RoomStatus[],
): Record<string, Control> {
  if (caller.role === "viewer") return {};
  const withControl = (device: Device): [Device, Control | undefined] => [
    device,
    controlOf(device, caller, view),
  ];
  return Object.fromEntries(
    devices.map(withControl).flatMap(([{ id }, control]) => {
      const room = rooms.find((one) => one.id === id);
      const valves =
        room && devices.filter((device) => room.thermostats.includes(device.id)).map(withControl);
      return control ? [[id, valves ? withinValves(control, valves) : control]] : [];
    }),
  );
}
