import { z } from "zod";
import { deviceSettings, identifier } from "../../src/model/device.js";
import { own } from "../../src/model/json.js";
import { KINDS, type Kind, value } from "../../src/model/kinds.js";
import type { KeyPath } from "../../src/model/problem.js";
import { domainOf } from "./entity.js";

const homeAssistantSettings = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: "must be an address such as http://homeassistant.local:8123" })
    .describe("Where its own app is"),
  token: z
    .string()
    .meta({ secret: true })
    .trim()
    .min(1)
    .describe("A long-lived access token, from Profile, Security"),
});
export type HomeAssistantSettings = z.infer<typeof homeAssistantSettings>;

const dashboardSettings = z.strictObject({
  id: identifier.default("hearthgate").describe("Starts its topics and the ids of its entities"),
  discovery_prefix: z
    .string()
    .regex(/^[^#+$][^#+]*$/, "must be a topic with no wildcard")
    .default("homeassistant"),
});

export const homeAssistantSections = {
  home_assistant: homeAssistantSettings.optional(),
  show_in_home_assistant: z
    .union([
      z.boolean().transform((shown) => (shown ? dashboardSettings.parse({}) : undefined)),
      dashboardSettings,
    ])
    .optional()
    .describe("Rooms, the holiday, the energy plan and the status, by MQTT discovery"),
};

const entityId = z.string().regex(/^[a-z0-9_]+\.[a-z0-9_]+$/, "must be an entity id, such as climate.hall");

const modeStates = z
  .record(entityId, value)
  .refine((states) => Object.keys(states).length > 0, "must name at least one entity and its state");

const shape = deviceSettings.extend({
  kind: deviceSettings.shape.kind.extract([
    "thermostat",
    "water_heater",
    "battery",
    "plug",
    "light",
    "cover",
    "sensor",
  ]),
  connector: z.literal("home_assistant"),
  entity: entityId.optional().describe("The climate, water_heater, switch, light or cover entity"),
  entities: z
    .record(identifier, entityId)
    .default({})
    .describe("Properties that have an entity of their own"),
  invert: z.array(identifier).default([]).describe("Readings with the opposite sign or sense"),
  modes: z
    .strictObject({
      auto: modeStates,
      charge: modeStates.optional(),
      discharge: modeStates.optional(),
      hold: modeStates.optional(),
    })
    .optional()
    .describe("For each mode of a battery, the entities to set, in order"),
  allow_no_watchdog: z.boolean().default(false).describe("Accept that a forced mode outlives a dead daemon"),
});
export type HomeAssistantDevice = z.infer<typeof shape>;

/** The domains whose entities can stand for a whole device. */
export const MAIN_DOMAINS: Partial<Record<Kind, readonly string[]>> = {
  thermostat: ["climate"],
  water_heater: ["water_heater"],
  plug: ["switch", "input_boolean"],
  light: ["light"],
  cover: ["cover"],
};
const NUMBER_DOMAINS = ["number", "input_number"];
const MODE_DOMAINS = ["select", "input_select", "switch", "input_boolean", ...NUMBER_DOMAINS];

type Fault = [path: KeyPath, message: string];

function wrongDomain(path: KeyPath, id: string | undefined, domains: readonly string[]): Fault[] {
  if (id !== undefined && domains.includes(domainOf(id))) return [];
  return [[path, `must be an entity of the domain ${domains.join(" or ")}`]];
}

function* entityFaults({ kind, entity, entities, invert }: HomeAssistantDevice): Iterable<Fault> {
  const domains = MAIN_DOMAINS[kind];
  if (domains) yield* wrongDomain(["entity"], entity, domains);
  else if (entity)
    yield [["entity"], `is not for a ${kind}. Name an entity for each property under "entities"`];
  else if (Object.keys(entities).length === 0) yield [["entities"], "must name an entity for each property"];

  const isWritable = (name: string): boolean => own(KINDS[kind].properties, name)?.writable === true;
  for (const [name, id] of Object.entries(entities).filter(([name]) => isWritable(name))) {
    if (domains) yield [["entities", name], 'is set through "entity". Remove it'];
    else if (name === "mode") yield [["entities", name], 'is set through "modes". Remove it'];
    else yield* wrongDomain(["entities", name], id, NUMBER_DOMAINS);
  }
  for (const [index, name] of invert.entries()) {
    if (!own(entities, name) || isWritable(name))
      yield [["invert", index], 'must be a reading under "entities"'];
  }
}

function* modeFaults({ kind, modes, allow_no_watchdog }: HomeAssistantDevice): Iterable<Fault> {
  if (!modes) return;
  if (kind !== "battery") yield [["modes"], "is only for a battery. Remove it"];
  else if (Object.keys(modes).length > 1 && !allow_no_watchdog) {
    yield [
      ["modes"],
      'has forced modes, and Home Assistant has no watchdog: if Hearthgate dies, the battery stays in them. To accept that, add "allow_no_watchdog: true"',
    ];
  }
  for (const [mode, states = {}] of Object.entries(modes)) {
    for (const id of Object.keys(states)) yield* wrongDomain(["modes", mode, id], id, MODE_DOMAINS);
  }
}

export const homeAssistantDevice = shape.superRefine((device, context) => {
  for (const [path, message] of [...entityFaults(device), ...modeFaults(device)]) {
    context.addIssue({ code: "custom", path: [...path], message });
  }
});
