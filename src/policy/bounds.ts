import { BEHAVIOUR, switchOf } from "../model/behaviour.js";
import { firstViolation } from "../model/bound.js";
import type { Device } from "../model/device.js";
import { formatDuration } from "../model/duration.js";
import { own } from "../model/json.js";
import { kindOfAction } from "../model/kinds.js";
import { type Candidate, type Check, deny, type Facts } from "./facts.js";

/** The action, its device and its lease must fit together. No grant lifts this. */
export const target: Check = ({ action, device: id, params, leaseMs, delegated }, { device }) => {
  const kind = kindOfAction(action);
  if (id !== undefined && !device) return deny("unknown_device", `There is no device ${JSON.stringify(id)}.`);
  if (!device) {
    if (kind) return deny("unknown_device", `${action} needs a device.`);
    return leaseMs === undefined ? undefined : deny("bounds", "Only a device can be leased.");
  }
  if (device.kind !== kind)
    return deny("bounds", `${device.id} is a ${device.kind}, which ${action} is not for.`);
  if (delegated) return deny("bounds", "Only the door commands a device, so no permit is given for one.");
  return Object.keys(params).length === 0 ? deny("bounds", "The request sets nothing.") : undefined;
};

function limitFault(device: Device, name: string, given: unknown, restores: boolean): string | undefined {
  const property = own(device.properties, name);
  if (!property?.writable)
    return `${device.id} has no property ${JSON.stringify(name.slice(0, 64))} that can be set.`;
  const { type, min, max, values } = property;
  // A mode that the device itself was in can be put back, even one that we could not otherwise ask for.
  const fault = firstViolation(
    { [name]: given },
    { [name]: { type, min, max, enum: restores ? undefined : values } },
  );
  return fault && `${fault} That is a limit of ${device.id} itself.`;
}

/** What the device itself can take. */
export const limits: Check = ({ params, returnsTo = {} }, { device, grants }) => {
  if (!device) return undefined;
  const restores = grants.includes("restore");
  const fault =
    [...Object.entries(params), ...Object.entries(returnsTo)]
      .map(([name, given]) => limitFault(device, name, given, restores))
      .find(Boolean) ?? (restores ? undefined : BEHAVIOUR[device.kind].conflict?.(params, device.state));
  return fault ? deny("bounds", fault) : undefined;
};

/** What the policy, and the action's own handler, allow. */
export const bounds: Check = ({ params, returnsTo }, { listed, policy, handlerFault, cost }) => {
  // A lease's end passes every check, so an end that the request chooses answers to the bounds now.
  const asked = returnsTo ? [params, { ...params, ...returnsTo }] : [params];
  const fault =
    asked.map((values) => listed && firstViolation(values, policy.params)).find(Boolean) || handlerFault;
  if (fault) return deny("bounds", fault);
  return cost === "unreadable"
    ? deny("bounds", `Its cost, ${policy.cost}, must be a number of 0 or more.`)
    : undefined;
};

/** The values that could not be put back. A setpoint that is unknown while off goes back with the mode. */
export function unrestorable({ params }: Candidate, { device, earlier }: Facts): string[] {
  return Object.keys(params).filter(
    (name) =>
      earlier[name] === undefined && !(device && Object.hasOwn(earlier, switchOf(device, name) ?? name)),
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
    );
  }
  // A battery's lease ends in `auto`, whatever else is known of it.
  if (device.kind === "battery" && "mode" in params) return undefined;
  const stranded = unrestorable(request, facts).find(
    (name) => (returnsTo?.[name] ?? device.safe[name]) === undefined,
  );
  return stranded && !protective
    ? deny("bounds", `${device.id} has not reported its ${stranded}, so a lease has nothing to return to.`)
    : undefined;
};
