import type { Params } from "../model/action.js";
import { switchOf } from "../model/behaviour.js";
import { type Bound, firstViolation } from "../model/bound.js";
import type { Device } from "../model/device.js";
import type { Verdict } from "../model/door.js";
import { formatDuration } from "../model/duration.js";
import { own } from "../model/json.js";
import { KINDS, kindOfAction } from "../model/kinds.js";
import { type Candidate, type Check, deny, type Facts } from "./facts.js";

const MAX_NAME_LENGTH = 64;

/** The action, its device and its lease must fit together. No grant lifts this. */
export const target: Check = ({ action, device: id, params, leaseMs, delegated }, facts) => {
  const { device, handled, grants } = facts;
  const kind = kindOfAction(action);
  if (id !== undefined && !device) return deny("unknown_device", `There is no device ${JSON.stringify(id)}.`);
  if (!device) {
    if (kind) return deny("unknown_device", `${action} needs a device.`);
    return leaseMs === undefined ? undefined : deny("bounds", "Only a device can be leased.");
  }
  if (handled && !kind)
    return leaseMs === undefined ? undefined : deny("bounds", `${action} takes no "for".`);
  if (device.kind !== kind)
    return deny("bounds", `${device.id} is a ${device.kind}, which ${action} is not for.`);
  if (delegated) return deny("bounds", "Only the door commands a device, so no permit is given for one.");
  // A handler may put back a state in which nothing was set.
  if (handled && grants.includes("restore")) return undefined;
  return Object.keys(params).length === 0 ? deny("bounds", "The request sets nothing.") : undefined;
};

/** The denial of the first value that is outside its bound, or has none. */
function outOfBounds(
  values: Params,
  bounds: Record<string, Bound>,
  of: "policy" | "device",
): Verdict | undefined {
  const detail = firstViolation(values, bounds);
  if (!detail) return undefined;
  const asked = Object.keys(values)
    .find((name) => !Object.hasOwn(bounds, name))
    ?.slice(0, MAX_NAME_LENGTH);
  if (asked !== undefined) return deny("bounds", detail, { type: "unknown_property", of, asked });
  const [property, limit] =
    Object.entries(bounds).find(
      ([name, one]) =>
        Object.hasOwn(values, name) && firstViolation({ [name]: values[name] }, { [name]: one }),
    ) ?? [];
  return deny(
    "bounds",
    detail,
    property === undefined
      ? undefined
      : { type: "bound", of, property, min: limit?.min, max: limit?.max, values: limit?.enum },
  );
}

function limitFault(device: Device, name: string, given: unknown, restores: boolean): Verdict | undefined {
  const property = own(device.properties, name);
  if (!property?.writable) {
    const asked = name.slice(0, MAX_NAME_LENGTH);
    const detail = `${device.id} has no property ${JSON.stringify(asked)} that can be set.`;
    return deny("bounds", detail, { type: "unknown_property", of: "device", asked });
  }
  const { type, min, max, values } = property;
  // A restore may use any mode that the device reported, even one outside its list of settable values.
  const bound = { type, min, max, enum: restores ? undefined : values };
  const denial = outOfBounds({ [name]: given }, { [name]: bound }, "device");
  return denial && { ...denial, detail: `${denial.detail} That is a limit of ${device.id} itself.` };
}

/** Checks the values against the device's own limits. */
export const limits: Check = ({ action, params, returnsTo = {} }, { device, grants, handled }) => {
  if (!device || (handled && !kindOfAction(action))) return undefined;
  const restores = grants.includes("restore");
  const denial = [...Object.entries(params), ...Object.entries(returnsTo)]
    .map(([name, given]) => limitFault(device, name, given, restores))
    .find(Boolean);
  if (denial || restores) return denial;
  const conflict = KINDS[device.kind].conflict?.(params, device.state);
  return conflict ? deny("bounds", conflict, { type: "conflict" }) : undefined;
};

/** Checks the values against the policy's bounds and the handler's own check. */
export const bounds: Check = ({ params, returnsTo }, { listed, policy, handlerFault, cost }) => {
  // The end of a lease skips the bounds, so return values that the request chooses are checked now.
  const asked = returnsTo ? [params, { ...params, ...returnsTo }] : [params];
  const denial = listed && asked.map((values) => outOfBounds(values, policy.params, "policy")).find(Boolean);
  if (denial) return denial;
  if (handlerFault) return deny("bounds", handlerFault);
  return cost === "unreadable"
    ? deny("bounds", `Its cost, ${policy.cost}, must be a number of 0 or more.`)
    : undefined;
};

/**
 * The properties with no earlier value to restore. A setpoint is exempt if the earlier mode is being restored too,
 * and so is an input that lapses by itself.
 */
export function unrestorable({ params }: Candidate, { device, earlier }: Facts): string[] {
  return Object.keys(params).filter(
    (name) =>
      earlier[name] === undefined &&
      !own(device?.properties, name)?.lapse_minutes &&
      !(device && Object.hasOwn(earlier, switchOf(device, name) ?? name)),
  );
}

export const lease: Check = (request, facts) => {
  const { params, leaseMs, protective, returnsTo } = request;
  const { policy, device } = facts;
  if (leaseMs === undefined || !device) return undefined;
  if (leaseMs <= 0) return deny("bounds", "A lease must be longer than zero.");
  if (leaseMs > policy.maxForMs) {
    return deny(
      "bounds",
      `A lease of ${formatDuration(leaseMs)} is over the longest of ${formatDuration(policy.maxForMs)}.`,
      { type: "longest_lease", max_ms: policy.maxForMs },
    );
  }
  // A forced property always returns to its kind's rest value, so no earlier value is needed.
  const { forced } = KINDS[device.kind];
  if (facts.handled || (forced && forced.property in params)) return undefined;
  const stranded = unrestorable(request, facts).find(
    (name) => (returnsTo?.[name] ?? device.safe[name]) === undefined,
  );
  return stranded && !protective
    ? deny("bounds", `${device.id} has not reported its ${stranded}, so a lease has nothing to return to.`, {
        type: "unknown_value",
        property: stranded,
      })
    : undefined;
};
