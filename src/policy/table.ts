import { hash } from "node:crypto";
import type { Device } from "../model/device.js";
import { canonicalJson, own } from "../model/json.js";
import { setActionOf } from "../model/kinds.js";
import type { Policy, PolicyFile } from "../model/policy.js";
import { ConfigError, type LoadedFile } from "../model/problem.js";
import type { SourceKind } from "../model/source.js";
import { layersOf, resolvePolicy, unlistedPolicy } from "./resolve.js";
import { policyProblems } from "./validate.js";

/** Every policy file of a home, checked and merged. It never changes: a reload makes a new one. */
export class PolicyTable {
  readonly hash: string;
  /** By file name, for the audit log. */
  readonly texts: Readonly<Record<string, string>>;
  readonly actions: readonly string[];
  private readonly merged: PolicyFile;
  private readonly resolved = new Map<string, Policy>();

  /** Throws a `ConfigError` with all that is wrong. With no `devices`, their names are not checked. */
  constructor(files: readonly LoadedFile<PolicyFile>[], devices: readonly Device[] | undefined) {
    this.merged = {
      actions: Object.assign({}, ...files.map(({ content }) => content.actions)),
      budgets: Object.assign({}, ...files.map(({ content }) => content.budgets)),
    };
    const problems = policyProblems(files, this.merged, devices);
    if (problems.length > 0) throw new ConfigError(problems);
    this.texts = Object.fromEntries(files.map(({ name, text }) => [name, text]));
    this.hash = hash("sha256", JSON.stringify(this.texts));
    this.actions = Object.keys(this.merged.actions);
  }

  /** Undefined for an action that is not listed. With no `kind`, no override by source applies. */
  resolve(action: string, kind?: SourceKind, device?: string): Policy | undefined {
    const entry = own(this.merged.actions, action);
    if (!entry) return undefined;
    // Only a device with an override is part of the key, so made-up names cannot grow the cache.
    const key = `${action} ${kind} ${device !== undefined && own(entry.devices, device) ? device : ""}`;
    const policy =
      this.resolved.get(key) ?? resolvePolicy(action, layersOf(entry, kind, device), this.merged.budgets);
    this.resolved.set(key, policy);
    return policy;
  }

  /** Changes with the action's entry or one of its budgets, and not with a comment or another action. */
  entryHash(action: string): string {
    const caps = this.variants(action).map((policy) => policy.caps);
    return hash("sha256", canonicalJson([own(this.merged.actions, action), caps]));
  }

  /** How long a person's change of a device wins. */
  holdMs({ id, kind }: Device): number {
    const action = setActionOf(kind);
    return (this.resolve(action, "person", id) ?? unlistedPolicy(action)).holdMs;
  }

  /** Whether the 14-day rehearsal applies to the action for any source or device. */
  hasTimedRehearsal(action: string): boolean {
    return this.variants(action).some(
      ({ dryRun, tier }) => dryRun === undefined && (tier === 1 || tier === 2),
    );
  }

  /** The policy of an action under each of its overrides. */
  variants(action: string): Policy[] {
    const devices = [undefined, ...Object.keys(own(this.merged.actions, action)?.devices ?? {})];
    const kinds: SourceKind[] = ["rule", "planner", "controller", "agent", "gateway"];
    return devices.flatMap((device) => kinds.flatMap((kind) => this.resolve(action, kind, device) ?? []));
  }
}
