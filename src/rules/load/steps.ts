import type { Params } from "../../model/action.js";
import { fitToDevice } from "../../model/behaviour.js";
import type { Device } from "../../model/device.js";
import { isRecord, mapValues, own } from "../../model/json.js";
import { isActionFor, kindOfAction, namesDevice, setActionOf, type Value } from "../../model/kinds.js";
import type { KeyPath } from "../../model/problem.js";
import type { ActionStep, Step } from "../rule.js";
import type { Expression } from "./expression.js";
import { absent, RuleFault } from "./house.js";
import type { WrittenStep } from "./schema.js";
import type { Scope } from "./triggers.js";
import { CEL_TYPES } from "./vocabulary.js";

type WrittenAction = Extract<WrittenStep, { action: string }>;

export interface CompiledAction extends ActionStep {
  computed: Record<string, Expression<Value>>;
}

export function compileStep(written: WrittenStep, path: KeyPath, scope: Scope): (Step | CompiledAction)[] {
  if ("agent" in written) return [{ type: "agent", prompt: written.agent }];
  if ("notify" in written) {
    const text = scope.expressions.template(written.notify, { path: [...path, "notify"], it: scope.it });
    return [{ type: "notify", text }];
  }
  const { action, params, reason, for: lease, otherwise } = written;
  return targetsOf(written, path, scope).map((device) => {
    const step = actionStep(action, device, params, [...path, "params"], scope);
    const request = { ...step.request, ...(lease && { for: lease }), ...(reason && { reason }) };
    if (!otherwise) return { ...step, request };
    const names = (values: Params): string => Object.keys(values).sort().join(", ");
    if (!device || !kindOfAction(action) || names(otherwise) !== names(params)) {
      const fix =
        device && kindOfAction(action)
          ? `Give a value for each of: ${names(params)}.`
          : "Only a device's values have one. Remove it.";
      throw new RuleFault(
        [...path, "otherwise"],
        `"otherwise" is the off state of what the step sets. ${fix}`,
      );
    }
    checkParams(device, otherwise, [...path, "otherwise"]);
    return { ...step, request, otherwise };
  });
}

/** The devices that a step commands: the named ones of the action's kind, or `[undefined]` if it takes no device. */
function targetsOf(written: WrittenAction, path: KeyPath, { house, it }: Scope): (Device | undefined)[] {
  const { action } = written;
  const kind = kindOfAction(action) ?? "room";
  const room = namesDevice(action) && kind === "room" && house.heatedRoom(written);
  const named = room ? [room] : house.select(written, path);
  if (!namesDevice(action)) {
    if (!named) return [undefined];
    const fitting = named.map((device) => setActionOf(device.kind));
    throw new RuleFault([...path, "action"], absent("action for a device called", action, new Set(fitting)));
  }
  const candidates = named ?? (it && [it]);
  if (!candidates) throw new RuleFault(path, `${action} needs a "device", a "group" or a "room".`);
  const members = candidates.filter((device) => isActionFor(action, device));
  if (members.length > 0) return members;
  const found = candidates.map((device) => `${device.id} is a ${device.kind}`).slice(0, 3);
  throw new RuleFault([...path, "action"], `${action} is for a ${kind}, but ${found.join(", ")}.`);
}

export function actionStep(
  action: string,
  device: Device | undefined,
  params: Params,
  path: KeyPath,
  { expressions, it }: Scope,
): CompiledAction {
  if (device && kindOfAction(action)) checkParams(device, fitToDevice(params, device), path);
  const fixed = Object.entries(params).filter(([, item]) => expressionIn(item) === undefined);
  const computed = Object.entries(params).filter(([, item]) => expressionIn(item) !== undefined);
  return {
    type: "action",
    request: { action, ...(device && { device: device.id }), params: Object.fromEntries(fixed) },
    computed: mapValues(Object.fromEntries(computed), (item, name) => {
      const type = own(device?.properties, name)?.type;
      const place = { path: [...path, name, "expr"], it };
      return expressions.compile(expressionIn(item) ?? "", place, type && CEL_TYPES[type]);
    }),
  };
}

function expressionIn(item: unknown): string | undefined {
  return isRecord(item) && Object.keys(item).length === 1 && typeof item.expr === "string"
    ? item.expr
    : undefined;
}

/** Checks names and types only. The door enforces bounds, and `check` warns of them. */
function checkParams({ id, properties }: Device, params: Params, path: KeyPath): void {
  const writable = Object.keys(properties).filter((name) => properties[name]?.writable);
  if (Object.keys(params).length === 0)
    throw new RuleFault(path, `Nothing is set. Add one of: ${writable.join(", ")}.`);
  for (const [name, item] of Object.entries(params)) {
    if (!writable.includes(name)) {
      throw new RuleFault([...path, name], absent(`writable property of ${id} called`, name, writable));
    }
    const type = properties[name]?.type;
    if (typeof item !== type && expressionIn(item) === undefined) {
      const wanted = type === "boolean" ? "true or false" : `a ${type}`;
      throw new RuleFault([...path, name], `${name} must be ${wanted}. To compute it, write { expr: CEL }.`);
    }
  }
}
