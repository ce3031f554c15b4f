import { z } from "zod";

/** What we use of an entity's state object. */
export const entity = z.object({
  entity_id: z.string(),
  state: z.string(),
  attributes: z.record(z.string(), z.unknown()),
  context: z.object({ id: z.string(), user_id: z.string().nullish() }).optional(),
});
export type Entity = z.infer<typeof entity>;

/** Home Assistant as last heard. */
export interface Snapshot {
  entities: ReadonlyMap<string, Entity>;
  /** Climate entities name no unit. They are in that of the whole installation. */
  fahrenheit: boolean;
}

export interface ServiceCall {
  entity: string;
  service: string;
  data?: Record<string, unknown>;
}

export function domainOf(entityId: string): string {
  return entityId.slice(0, entityId.indexOf("."));
}

export function isAvailable(found: Entity | undefined): found is Entity {
  return found !== undefined && found.state !== "unavailable";
}

export function numberOf({ attributes }: Entity, name: string): number | undefined {
  const found = attributes[name];
  return typeof found === "number" ? found : undefined;
}

export function listOf({ attributes }: Entity, name: string): string[] {
  const found = attributes[name];
  return Array.isArray(found) ? found.filter((item) => typeof item === "string") : [];
}

export function supports(found: Entity, featureBit: number): boolean {
  return ((numberOf(found, "supported_features") ?? 0) & featureBit) !== 0;
}

export function onOrOff({ state }: Entity): boolean | undefined {
  return state === "on" ? true : state === "off" ? false : undefined;
}

export function turn(entityId: string, on: boolean): ServiceCall {
  return { entity: entityId, service: on ? "turn_on" : "turn_off" };
}
