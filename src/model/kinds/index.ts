import * as all from "./all.js";
import type { KindDefinition } from "./definition.js";
import { WEEK_ACTIONS } from "./room.js";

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

/** Whether a request for this action names a device, whether or not it sets that device's properties. */
export function namesDevice(action: string): boolean {
  return KIND_BY_ACTION.has(action) || WEEK_ACTIONS.includes(action);
}

export function isActionFor(action: string, { kind, has_week }: { kind: Kind; has_week?: boolean }): boolean {
  return action === setActionOf(kind) || (has_week === true && WEEK_ACTIONS.includes(action));
}
