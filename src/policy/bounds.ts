import { firstViolation } from "../model/bound.js";
import type { Device } from "../model/device.js";
import { formatDuration } from "../model/duration.js";
import { own } from "../model/json.js";
import { kindOfAction } from "../model/kinds.js";
import { type Check, deny } from "./facts.js";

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

function limitFault(device: Device, name: string, given: unknown): string | undefined {
  const property = own(device.properties, name);
  if (!property?.writable)
    return `${device.id} has no property ${JSON.stringify(name.slice(0, 64))} that can be set.`;
  const { type, min, max, values } = property;
  const fault = firstViolation({ [name]: given }, { [name]: { type, min, max, enum: values } });
  return fault && `${fault} That is a limit of ${device.id} itself.`;
}

/** What the device itself can take. */
export const limits: Check = ({ params }, { device }) => {
  const fault =
    device &&
    Object.entries(params)
      .map(([name, given]) => limitFault(device, name, given))
      .find(Boolean);
  return fault ? deny("bounds", fault) : undefined;
};

/** What the policy, and the action's own handler, allow. */
export const bounds: Check = ({ params }, { listed, policy, handlerFault, cost }) => {
  const fault = (listed ? firstViolation(params, policy.params) : undefined) ?? handlerFault;
  if (fault) return deny("bounds", fault);
  return cost === "unreadable"
    ? deny("bounds", `Its cost, ${policy.cost}, must be a number of 0 or more.`)
    : undefined;
};

export const lease: Check = ({ params, leaseMs }, { policy, device, earlier }) => {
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
  const stranded = Object.keys(params).find((name) => (earlier[name] ?? device.safe[name]) === undefined);
  return stranded
    ? deny("bounds", `${device.id} has not reported its ${stranded}, so a lease has nothing to return to.`)
    : undefined;
};
