import type { Connection } from "home-assistant-js-websocket";
import { z } from "zod";
import { own } from "../../src/model/json.js";
import type { Property } from "../../src/model/kinds.js";
import type { FoundDevice } from "../found.js";
import { Assembly } from "./assembly.js";
import { domainOf, type Entity, isShownByUs, tracksPresence } from "./entity.js";
import { readSnapshot } from "./link.js";
import { describeQuantity, unitFault } from "./quantity.js";
import { faultOf, openSession } from "./session.js";
import { type HomeAssistantDevice, type HomeAssistantSettings, MAIN_DOMAINS } from "./settings.js";

const text = z.string().nullish();
/** A row of the entity, device or area registry. */
const registered = z.object({
  id: text,
  entity_id: text,
  device_id: text,
  area_id: text,
  name: text,
  model: text,
  manufacturer: text,
  entity_category: text,
  hidden_by: text,
});
type Registered = z.infer<typeof registered>;
type FoundKind = FoundDevice["entry"]["kind"];
type Registries = Record<"entity" | "device" | "area", Registered[]>;

/** Device classes that have a name of ours. Any other names its own property. */
const PROPERTIES: Readonly<Record<string, string>> = {
  "sensor.power": "power_w",
  "sensor.energy": "energy_kwh",
  "sensor.battery": "battery_level",
  "sensor.carbon_dioxide": "co2",
  "binary_sensor.battery": "battery_low",
  "binary_sensor.door": "open",
  "binary_sensor.garage_door": "open",
  "binary_sensor.opening": "open",
  "binary_sensor.window": "open",
};

function propertyOf(entity: Entity): string {
  if (tracksPresence(entity)) return "present";
  const { device_class } = entity.attributes;
  if (typeof device_class !== "string" || !/^[a-z]\w*$/.test(device_class)) return "value";
  const property = own(PROPERTIES, `${domainOf(entity.entity_id)}.${device_class}`) ?? device_class;
  // Such as power in BTU/h. Under a name that promises no unit, it keeps its own.
  return unitFault(entity, property) ? "value" : property;
}

/** Free text is left out: rules cannot count on it, and an agent must not trust it. */
function isSensor(entity: Entity): boolean {
  const domain = domainOf(entity.entity_id);
  const described = describeQuantity(entity, propertyOf(entity));
  return (
    domain === "binary_sensor" ||
    tracksPresence(entity) ||
    (domain === "sensor" && (described?.type === "number" || !!described?.values))
  );
}

function typeOf(sensor: Entity): Property["type"] {
  if (domainOf(sensor.entity_id) === "binary_sensor") return "boolean";
  return describeQuantity(sensor, propertyOf(sensor))?.type ?? "number";
}

function entryOf(entity: Entity, siblings: readonly Entity[]): FoundDevice["entry"] | undefined {
  const { entity_id } = entity;
  const connector = "home_assistant";
  if (isSensor(entity)) {
    const property = propertyOf(entity);
    const readings = { [property]: typeOf(entity) };
    return { kind: "sensor", connector, entities: { [property]: entity_id }, readings };
  }
  const kindOf = ({ entity_id }: Entity): FoundKind | undefined =>
    (Object.keys(MAIN_DOMAINS) as FoundKind[]).find((kind) =>
      MAIN_DOMAINS[kind]?.includes(domainOf(entity_id)),
    );
  const kind = kindOf(entity);
  if (kind !== "plug") return kind && { kind, connector, entity: entity_id };

  // With several relays or meters on one device, nothing says which belongs to which.
  const meters = ["power_w", "energy_kwh"].flatMap((name) => {
    const [meter, another] = siblings.filter((other) => isSensor(other) && propertyOf(other) === name);
    return meter && !another ? [[name, meter.entity_id]] : [];
  });
  const isMetered = meters.length > 0 && siblings.filter(kindOf).length === 1;
  return { kind, connector, entity: entity_id, ...(isMetered && { entities: Object.fromEntries(meters) }) };
}

/** The entities that can be devices, under the names that they have in Home Assistant. */
export function devicesAmong(entities: readonly Entity[], registries: Registries): FoundDevice[] {
  const rows = new Map(registries.entity.map((row) => [row.entity_id, row]));
  const shown = entities.filter((entity) => {
    const row = rows.get(entity.entity_id);
    // Home Assistant files every device tracker under "diagnostic".
    return (!row?.entity_category || tracksPresence(entity)) && !row?.hidden_by;
  });
  return shown.flatMap((entity) => {
    const row = rows.get(entity.entity_id);
    const device = registries.device.find(({ id }) => id === row?.device_id);
    const siblings = device
      ? shown.filter((other) => rows.get(other.entity_id)?.device_id === device.id)
      : [];
    const entry = entryOf(entity, siblings);
    if (!entry || device?.manufacturer === "Hearthgate" || isShownByUs(entity)) return [];
    const room = registries.area.find(({ area_id }) => area_id === (row?.area_id ?? device?.area_id))?.name;
    const name = String(entity.attributes.friendly_name ?? entity.entity_id);
    return [{ name, model: device?.model ?? entity.entity_id, entry: { ...entry, ...(room && { room }) } }];
  });
}

/** A Home Assistant that does not show its registries still has its entities, only without rooms. */
async function readRegistry(connection: Connection, name: keyof Registries): Promise<Registered[]> {
  const rows = await connection.sendMessagePromise({ type: `config/${name}_registry/list` }).catch(() => []);
  return z.array(registered).safeParse(rows).data ?? [];
}

export function listHomeAssistant(
  settings: HomeAssistantSettings,
  deadline: AbortSignal,
): Promise<FoundDevice[]> {
  return visit(settings, deadline, async (connection) => {
    const { entities } = await readSnapshot(connection);
    return devicesAmong([...entities.values()], {
      entity: await readRegistry(connection, "entity"),
      device: await readRegistry(connection, "device"),
      area: await readRegistry(connection, "area"),
    });
  });
}

/** A sentence for each configured entity whose unit does not fit its property. */
export async function listUnitFaults(
  settings: HomeAssistantSettings,
  devices: readonly (readonly [id: string, device: HomeAssistantDevice])[],
  deadline: AbortSignal,
): Promise<{ device: string; fault: string }[]> {
  if (devices.every(([, { entities }]) => Object.keys(entities).length === 0)) return [];
  const snapshot = await visit(settings, deadline, readSnapshot);
  return devices.flatMap(([id, device]) =>
    new Assembly(device)
      .unitFaults(snapshot)
      .map((fault) => ({ device: id, fault: `${fault}, so it is not used.` })),
  );
}

async function visit<Outcome>(
  settings: HomeAssistantSettings,
  deadline: AbortSignal,
  use: (connection: Connection) => Promise<Outcome>,
): Promise<Outcome> {
  let connection: Connection | undefined;
  try {
    connection = await openSession(settings, deadline);
    return await use(connection);
  } catch (error) {
    const why = deadline.aborted ? "it does not answer" : faultOf(error).message;
    throw new Error(`Home Assistant at ${new URL(settings.url).host} cannot be read: ${why}.`);
  } finally {
    connection?.close();
  }
}
