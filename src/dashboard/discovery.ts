import { mapValues } from "../model/json.js";
import { SHOWN_BY } from "../model/shown-by.js";

export const PRESS = "PRESS";
const USUAL_ID = "hearthgate";
const MAX_STATE_LENGTH = 255;

/** One entity, in the keys of Home Assistant's MQTT discovery. With `name: null` it has its device's name. */
export type Entity = { platform: string; name: string | null } & Record<string, unknown>;

/** Entities that come and go together, and so share one discovery message and one state message. */
export interface Group {
  /** Its place under the home's topic, such as `room/lounge`. The home's own group has none. */
  path?: string;
  /** A device of its own. Without, its entities are on the home's device. */
  device?: { name: string; model: string; suggested_area?: string };
  entities: Record<string, Entity>;
  state: Record<string, unknown>;
}

/** Config ids hold no `-` and no `/`, so no two homes or groups can spell the same name. */
function nameOf(id: string, path: string | undefined): string {
  return path ? `${id}-${path.replaceAll("/", "-")}` : id;
}

/** `~` stands for the group's topic. A null in the state shows as unknown. */
export function shows(key: string): object {
  return { state_topic: "~/state", value_template: `{{ value_json.${key} }}` };
}

export function showsWhether(key: string): object {
  return { state_topic: "~/state", value_template: `{{ 'ON' if value_json.${key} else 'OFF' }}` };
}

export function button(name: string, command: string): Entity {
  return { platform: "button", name, command_topic: `~/${command}`, payload_press: PRESS };
}

/** Gives an entity the attributes under a key of the state. */
export function withAttributes(key: string): object {
  return { json_attributes_template: `{{ dict(value_json.${key}, ${SHOWN_BY}=true) | tojson }}` };
}

function entityIdOf(id: string, { path, device }: Group, { platform, name }: Entity): string {
  const parts = [id, device && path?.split("/").at(-1), name].filter(Boolean);
  return `${platform}.${parts.join("_").toLowerCase().replace(/\W+/g, "_")}`;
}

/** A group's retained messages, by topic. The state comes first, so that a new entity has one at once. */
export function messagesOf(id: string, discoveryPrefix: string, group: Group): [string, string][] {
  const { path, device, entities, state } = group;
  const [name, topic] = [nameOf(id, path), path ? `${id}/${path}` : id];
  const ofHome = { identifiers: [id], name: id === USUAL_ID ? "Hearthgate" : `Hearthgate (${id})` };
  const config = {
    device: {
      ...(device ? { identifiers: [name], ...device, via_device: id } : ofHome),
      manufacturer: "Hearthgate",
    },
    origin: { name: "Hearthgate" },
    availability_topic: `${id}/availability`,
    components: mapValues(entities, (entity, key) => ({
      "~": topic,
      unique_id: path ? `${name}-${key}` : `${id}_${key}`,
      default_entity_id: entityIdOf(id, group, entity),
      json_attributes_topic: "~/state",
      json_attributes_template: JSON.stringify({ [SHOWN_BY]: true }),
      ...entity,
    })),
  };
  return [
    [`${topic}/state`, JSON.stringify(state, (_key, value) => value ?? null)],
    [`${discoveryPrefix}/device/${name}/config`, JSON.stringify(config)],
  ];
}

/** Home Assistant shows a longer state as unknown. */
export function asState(text: string): string {
  return text.length > MAX_STATE_LENGTH
    ? `${text.slice(0, MAX_STATE_LENGTH - 1).replace(/\p{Surrogate}$/u, "")}…`
    : text;
}
