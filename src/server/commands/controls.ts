import type { Control } from "../../model/api.js";
import type { Bound } from "../../model/bound.js";
import type { Device } from "../../model/device.js";
import type { DoorView } from "../../model/door.js";
import { own } from "../../model/json.js";
import { type Property, setActionOf } from "../../model/kinds.js";
import { type Caller, sourceOf } from "../../model/source.js";

function tighter(choose: (...numbers: number[]) => number, ...limits: unknown[]): number | undefined {
  const numbers = limits.filter((limit) => typeof limit === "number");
  return numbers.length > 0 ? choose(...numbers) : undefined;
}

/** What both the device and the policy allow, if anything. */
function narrow(property: Property, bound: Bound): Property | undefined {
  const allowed = bound.enum ?? [];
  const min = tighter(Math.max, property.min, bound.min, tighter(Math.min, ...allowed));
  const max = tighter(Math.min, property.max, bound.max, tighter(Math.max, ...allowed));
  const values = property.values?.filter((value) => !bound.enum || allowed.includes(value));
  if (values?.length === 0 || (min ?? -Infinity) > (max ?? Infinity)) return undefined;
  return { ...property, min, max, values };
}

function controlOf(device: Device, caller: Caller, view: Pick<DoorView, "policy">): Control | undefined {
  const action = setActionOf(device.kind);
  const policy = view.policy(action, sourceOf(caller).kind === "agent" ? "agent" : "person", device.id);
  const params = Object.entries(device.properties).flatMap(([name, property]) => {
    // Only the device's own limits bound an unlisted action.
    const bound = policy ? own(policy.params, name) : {};
    const allowed = property.writable && bound && narrow(property, bound);
    return allowed ? [[name, allowed] as const] : [];
  });
  if (params.length === 0) return undefined;
  const { tier = 3, stepUp = false, maxForMs } = policy ?? {};
  return { action, tier, step_up: stepUp, max_for_ms: maxForMs, params: Object.fromEntries(params) };
}

/** What the caller may set, by device, so that an app offers nothing that the door would deny. */
export function controlsFor(
  caller: Caller,
  devices: readonly Device[],
  view: Pick<DoorView, "policy">,
): Record<string, Control> {
  if (caller.role === "viewer") return {};
  return Object.fromEntries(
    devices.flatMap((device) => {
      const control = controlOf(device, caller, view);
      return control ? [[device.id, control]] : [];
    }),
  );
}
