import { fitToDevice } from "../model/behaviour.js";
import { type Bound, describeBound, firstViolation } from "../model/bound.js";
import type { Device } from "../model/device.js";
import { DAY_MS, formatDuration, parseDuration } from "../model/duration.js";
import { mapValues, own } from "../model/json.js";
import { kindOfAction } from "../model/kinds.js";
import { mostADay, type Policy } from "../model/policy.js";
import { settable } from "../model/settable.js";
import type { SourceKind } from "../model/source.js";
import { type ActionStep, actionStepsOf, type Rule, setsValues } from "./rule.js";

// What the policy lets happen with nobody watching, and which rules it would never let through.

export interface Policies {
  actions: readonly string[];
  resolve(action: string, kind: SourceKind, device?: string): Policy | undefined;
}

function runsByItself(policy: Policy | undefined): policy is Policy {
  return policy !== undefined && (policy.tier === 1 || policy.tier === 2) && policy.dryRun !== true;
}

/** The policy as it applies to a rule: without count caps if the rule is protective. */
function asItBinds(policy: Policy | undefined, { protective }: Rule): Policy | undefined {
  return policy && protective
    ? { ...policy, caps: policy.caps.filter(({ unit }) => unit !== "count") }
    : policy;
}

function describeLimits({ caps, minIntervalMs, maxMove, cost }: Policy): string[] {
  const [count, cents] = [mostADay(caps, "count"), mostADay(caps, "amount")];
  const inAll = mostADay(
    caps.filter(({ eachDevice }) => !eachDevice),
    "count",
  );
  const changes = Math.ceil(DAY_MS / minIntervalMs);
  return [
    count < inAll && `at most ${count} a day each`,
    inAll < Infinity && `at most ${inAll} a day in all`,
    changes < count && `at most ${changes} changes a day each`,
    Math.min(count, changes) === Infinity && "as often as it likes",
    cents < Infinity
      ? `costing at most ${(cents / 100).toFixed(2)} a day`
      : cost !== undefined && "at any cost",
    ...Object.entries(maxMove).map(
      ([name, { by, within }]) => `moving ${name} by at most ${by} in ${formatDuration(within)}`,
    ),
  ].filter((part) => typeof part === "string");
}

function boundsOf(policy: Policy, device: Device | undefined): Readonly<Record<string, Bound>> {
  return device ? settable(device, policy, true) : policy.params;
}

function rangeOf(policy: Policy, name: string, device: Device | undefined): string {
  return describeBound(own(boundsOf(policy, device), name) ?? {});
}

/** Gathers `ACTION on DEVICES: TERMS`, with one line for all devices that have the same terms. */
class Lines {
  private readonly devices = new Map<string, { action: string; terms: string; ids: string[] }>();

  add(action: string, device: string | undefined, ranges: readonly string[], policy: Policy): void {
    const terms = [...ranges, ...describeLimits(policy)].join("; ");
    const line = this.devices.get(`${action} ${terms}`) ?? { action, terms, ids: [] };
    this.devices.set(`${action} ${terms}`, line);
    if (device) line.ids.push(device);
  }

  all(): string[] {
    return [...this.devices.values()].map(
      ({ action, terms, ids }) => `${action}${ids.length > 0 ? ` on ${ids.join(", ")}` : ""}: ${terms}`,
    );
  }
}

/** The worst that a kind of source can do by itself with these actions, a line for each set of terms. */
export function reachOfKind(
  kind: SourceKind,
  actions: readonly string[],
  policies: Policies,
  devices: readonly Device[],
): string[] {
  const lines = new Lines();
  for (const action of actions) {
    const deviceKind = kindOfAction(action);
    for (const device of deviceKind ? devices.filter((one) => one.kind === deviceKind) : [undefined]) {
      const policy = policies.resolve(action, kind, device?.id);
      if (!runsByItself(policy)) continue;
      const names = Object.keys(policy.params).filter((name) => own(boundsOf(policy, device), name));
      const ranges = names.map((name) => `${name} ${rangeOf(policy, name, device)}`);
      if (!device || names.length > 0) lines.add(action, device?.id, ranges, policy);
    }
  }
  return lines.all();
}

/** The device whose values a step sets. The parameters of any other step are not a device's. */
function valuesOf({ request }: ActionStep, devices: ReadonlyMap<string, Device>): Device | undefined {
  return setsValues(request) ? devices.get(request.device ?? "") : undefined;
}

/** The most that a rule can do by itself: its written values, and the policy's range for computed ones. */
export function reachOfRule(rule: Rule, policies: Policies, devices: ReadonlyMap<string, Device>): string[] {
  const targets = new Map<
    string,
    { action: string; id?: string; policy: Policy; values: Map<string, Set<string>> }
  >();
  for (const step of actionStepsOf(rule)) {
    const { action, device: id, params } = step.request;
    const [policy, device] = [asItBinds(policies.resolve(action, "rule", id), rule), valuesOf(step, devices)];
    if (!runsByItself(policy) || refusalOf(step, policy, device)) continue;
    const target = targets.get(`${action} ${id}`) ?? { action, id, policy, values: new Map() };
    targets.set(`${action} ${id}`, target);
    const asked = {
      ...mapValues(params, (value) => JSON.stringify(value)),
      ...mapValues(step.computed, (_formula, name) => rangeOf(policy, name, device)),
    };
    for (const [name, text] of Object.entries(asked)) {
      target.values.set(name, (target.values.get(name) ?? new Set()).add(text));
    }
  }
  const lines = new Lines();
  for (const { action, id, policy, values } of targets.values()) {
    const ranges = [...values].map(([name, texts]) => `${name} ${[...texts].join(" or ")}`);
    lines.add(action, id, ranges, policy);
  }
  return lines.all();
}

/** Why the door would never let a step run by itself, if it would not. */
function refusalOf(
  { request, computed, otherwise }: ActionStep,
  policy: Policy | undefined,
  device: Device | undefined,
): string | undefined {
  if (!policy) return `would always wait for a person: no policy lists ${request.action}.`;
  const params = fitToDevice(request.params, device);
  const allowed = boundsOf(policy, device);
  const bounds = Object.fromEntries(Object.entries(allowed).filter(([name]) => !own(computed, name)));
  const impossible = Object.keys(policy.params).find(
    (name) => !own(allowed, name) && (Object.hasOwn(params, name) || own(computed, name)),
  );
  const unlisted = Object.keys(computed).find((name) => !own(policy.params, name));
  const fault =
    (impossible && `The policy allows no ${impossible} that ${request.device} can take.`) ??
    firstViolation(params, bounds) ??
    (otherwise && firstViolation(otherwise, allowed)) ??
    (unlisted && `The policy lists no parameter "${unlisted}".`) ??
    ((parseDuration(request.for ?? "") ?? 0) > policy.maxForMs &&
      `Its lease is over the longest of ${formatDuration(policy.maxForMs)}.`);
  if (fault) return `would always be denied. ${fault}`;
  if (policy.tier === 3) return "would always wait for a person: it is tier 3 for rules.";
  if (policy.dryRun) return 'would only ever rehearse: its policy has "dry_run: true".';
  const safe =
    Object.keys(computed).length === 0 &&
    Object.entries(params).every(([name, value]) => device?.safe[name] === value);
  if (mostADay(policy.caps, "count") === 0 && !safe)
    return "would always wait for a person: its cap is zero.";
  return undefined;
}

/** `file:line:column: sentence` for each step that the policy would always stop. */
export function refusedSteps(rule: Rule, policies: Policies, devices: ReadonlyMap<string, Device>): string[] {
  const warnings = actionStepsOf(rule).flatMap((step) => {
    const { action, device } = step.request;
    const refusal = refusalOf(
      step,
      asItBinds(policies.resolve(action, "rule", device), rule),
      valuesOf(step, devices),
    );
    return refusal ? [rule.locate(`${action}${device ? ` on ${device}` : ""} ${refusal}`)] : [];
  });
  return [...new Set(warnings)];
}
