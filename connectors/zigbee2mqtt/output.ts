import { own } from "../../src/model/json.js";
import type { Kind } from "../../src/model/kinds.js";
import type { Expose, Feature } from "./device-list.js";

export const REPORTED = 1;
export const SETTABLE = 2;
export const GETTABLE = 4;

/** The type of expose that holds each kind's own features. */
export const GROUP_TYPES = { thermostat: "climate", light: "light", cover: "cover", plug: "switch" } as const;

/** A child lock and the like are exposed as switches too, under keys of their own. */
function isSetting({ type, features }: Expose): boolean {
  return type === "switch" && !features?.some(({ property }) => /^(state|switch)/.test(property ?? ""));
}

export function groupsOf(exposes: readonly Expose[], kind: Kind): Expose[] {
  return exposes.filter(({ type }) => type === own(GROUP_TYPES, kind));
}

/** The endpoints on which a device has a kind. Undefined stands for the device as a whole. */
export function endpointsOf(exposes: readonly Expose[], kind: Kind): (string | undefined)[] {
  const groups = groupsOf(exposes, kind).filter((group) => !isSetting(group));
  return [...new Set(groups.map(({ endpoint }) => endpoint ?? undefined))];
}

/** The part of a device's `exposes` that one entry in the config stands for. */
export class Output {
  /** The features of its kind's group. */
  readonly grouped: readonly Feature[];
  /** The features beside the groups that are this output's, or the whole device's. */
  readonly loose: readonly Feature[];
  /** The device has other outputs of this kind. */
  readonly isOneOfSeveral: boolean;
  private readonly endpoint: string | undefined;

  constructor(exposes: readonly Expose[], kind: Kind, wanted: string | undefined) {
    const endpoints = endpointsOf(exposes, kind);
    const endpoint = wanted ?? (endpoints.includes(undefined) ? undefined : endpoints[0]);
    const groups = groupsOf(exposes, kind).filter((group) => (group.endpoint ?? undefined) === endpoint);
    this.endpoint = endpoint;
    this.isOneOfSeveral = endpoints.length > 1;
    this.grouped = groups
      .toSorted((a, b) => Number(isSetting(a)) - Number(isSetting(b)))
      .flatMap(({ features }) => features ?? []);
    const loose = exposes.filter(({ features }) => !features);
    const ofEndpoint = loose.filter((one) => one.endpoint && one.endpoint === endpoint);
    const ofOthers = endpoint || this.isOneOfSeveral ? [] : loose.filter((one) => one.endpoint);
    this.loose = [...ofEndpoint, ...loose.filter((one) => !one.endpoint), ...ofOthers];
  }

  feature(name: string): Feature | undefined {
    return this.grouped.find((one) => one.name === name) ?? this.loose.find((one) => one.name === name);
  }

  /** The key that carries a feature in messages, exposed or not. */
  keyOf(name: string): string {
    return this.feature(name)?.property ?? (this.endpoint ? `${name}_${this.endpoint}` : name);
  }
}
