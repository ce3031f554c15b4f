import { z } from "zod";
import type { SendOutcome } from "../../src/model/connector.js";
import { toCelsius } from "../../src/model/rounding.js";
import { SHOWN_BY } from "../../src/model/shown-by.js";

/** What we use of an entity's state object. */
export const entity = z.object({
  entity_id: z.string(),
  state: z.string(),
  attributes: z.record(z.string(), z.unknown()),
  context: z
    .object({ id: z.string(), user_id: z.string().nullish(), parent_id: z.string().nullish() })
    .optional(),
});
export type Entity = z.infer<typeof entity>;

/** Home Assistant as last heard. */
export interface Snapshot {
  entities: ReadonlyMap<string, Entity>;
  /** Climate entities name no unit. They are in that of the whole installation. */
  fahrenheit: boolean;
}

export interface ServiceCall {
  /** Left out for a service that is for no entity, such as a script with variables. */
  entity?: string;
  /** Left out: the entity's. */
  domain?: string;
  service: string;
  data?: Record<string, unknown>;
}

/** What one command can do in Home Assistant. */
export interface Remote {
  /** It goes on changing while the command runs. */
  snapshot: Snapshot;
  /** A call that others may follow. What the entities spell meanwhile is not reported. */
  prepare(call: ServiceCall): Promise<SendOutcome>;
  /** The last call. */
  finish(call: ServiceCall): Promise<SendOutcome>;
  /** Takes back a step of a command that failed, even once its time is up, unless a newer command has begun. */
  takeBack(call: ServiceCall): Promise<SendOutcome>;
  /** Waits a moment at most, since some integrations show a change only at their next poll. */
  settle(isShown: () => boolean): Promise<void>;
}

export function domainOf(entityId: string): string {
  return entityId.slice(0, entityId.indexOf("."));
}

export function isAvailable(found: Entity | undefined): found is Entity {
  return found !== undefined && found.state !== "unavailable";
}

/** Whether a Hearthgate shows it there. To command it would be to ask ourselves. */
export function isShownByUs(found: Entity | undefined): boolean {
  return found?.attributes[SHOWN_BY] === true;
}

export function isKnown(found: Entity | undefined): boolean {
  return isAvailable(found) && found.state !== "unknown" && found.state.trim() !== "";
}

export function numberOf({ attributes }: Entity, name: string): number | undefined {
  const found = attributes[name];
  return typeof found === "number" ? found : undefined;
}

export function listOf({ attributes }: Entity, name: string): string[] {
  const found = attributes[name];
  return Array.isArray(found) ? found.filter((item) => typeof item === "string") : [];
}

export function featuresOf(found: Entity): number {
  return numberOf(found, "supported_features") ?? 0;
}

export function onOrOff({ state }: Entity): boolean | undefined {
  return state === "on" ? true : state === "off" ? false : undefined;
}

/** Whether its state is `home`, `not_home`, or the name of another zone. */
export function tracksPresence({ entity_id }: Entity): boolean {
  return ["person", "device_tracker"].includes(domainOf(entity_id));
}

export function celsiusOf(found: Entity, name: string, fahrenheit: boolean): number | undefined {
  const degrees = numberOf(found, name);
  return fahrenheit && degrees !== undefined ? toCelsius(degrees) : degrees;
}

export function turn(entityId: string, on: boolean): ServiceCall {
  return { entity: entityId, service: on ? "turn_on" : "turn_off" };
}
