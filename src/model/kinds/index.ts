import * as all from "./all.js";
import type { KindDefinition } from "./definition.js";

// Nothing in this folder loads zod, so that the app can use it.

export type Kind = keyof typeof all;
export type RealKind = { [Name in Kind]: (typeof all)[Name]["virtual"] extends true ? never : Name }[Kind];

export const KINDS: Readonly<Record<Kind, KindDefinition>> = { ...all };
export const KIND_NAMES = (Object.keys(KINDS) as Kind[]).sort((a, b) => KINDS[a].order - KINDS[b].order);

export function setActionOf(kind: Kind): string {
  return `${kind}.set`;
}

const KIND_BY_ACTION = new Map(KIND_NAMES.map((kind) => [setActionOf(kind), kind]));

/** The kind of device that an action commands, if it commands one. */
export function kindOfAction(action: string): Kind | undefined {
  return KIND_BY_ACTION.get(action);
}

/** The kind of device that a request for this action names, whether or not it sets that device's properties. */
export function kindNamedBy(action: string): Kind | undefined {
  return kindOfAction(action) ?? KIND_NAMES.find((kind) => KINDS[kind].otherActions?.includes(action));
}
