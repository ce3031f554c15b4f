import { z } from "zod";
import type { Definition } from "./definition.js";
import { brokerSections } from "./mqtt/settings.js";
import { dig } from "./payload.js";
import * as registry from "./registry.js";

type Registered = (typeof registry)[keyof typeof registry];
type DeviceSchema = Registered["device"];
/** The intersection of a union's members. */
type AllOf<Union> = (Union extends unknown ? (one: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

const registered = Object.values(registry);

/** A device in the config. Its `connector` decides which further keys it has. */
export const connectedDevice = z.discriminatedUnion(
  "connector",
  registered.map(({ device }) => device) as [DeviceSchema, ...DeviceSchema[]],
);
export type ConnectedDevice = z.infer<typeof connectedDevice>;

export const connectionSections: typeof brokerSections & AllOf<NonNullable<Registered["sections"]>> =
  Object.assign({}, brokerSections, ...registered.map(({ sections }) => sections));
export type Connections = z.infer<z.ZodObject<typeof connectionSections>> & {
  devices: Record<string, ConnectedDevice>;
};

type AnyDefinition = Definition<ConnectedDevice, Connections>;

/** By name. Hand a definition only its own devices. */
export const CONNECTORS: ReadonlyMap<string, AnyDefinition> = new Map(
  registered.map((one) => [one.device.shape.connector.value, one as AnyDefinition]),
);

export function definitionOf({ connector }: { connector: string }): AnyDefinition {
  return CONNECTORS.get(connector) as AnyDefinition;
}

export function devicesOf(name: string, { devices }: Connections): [string, ConnectedDevice][] {
  return Object.entries(devices).filter(([, { connector }]) => connector === name);
}

export function failsSafe(device: ConnectedDevice): boolean {
  return definitionOf(device).failsSafe?.(device) ?? false;
}

/** The config's key for the broker or server that a device is behind. */
export function linkOf(device: ConnectedDevice): string | undefined {
  const { onBroker, server } = definitionOf(device);
  if (!onBroker) return server?.section;
  return "broker" in device && device.broker ? `brokers.${device.broker}` : "mqtt";
}

/** Equal for a found entry and a configured device that are the same thing. */
export function addressOf(entry: { kind: string; connector: string }): string {
  const { address, alias } = definitionOf(entry);
  const [first, ...rest] = Object.entries(address).map(([key, fallback]) => dig(entry, key) ?? fallback);
  return JSON.stringify([entry.connector, entry.kind, first || (alias && dig(entry, alias)), ...rest]);
}
