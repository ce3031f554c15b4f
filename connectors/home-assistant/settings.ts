import { z } from "zod";
import { deviceSettings, identifier } from "../../src/model/device.js";
import { own } from "../../src/model/json.js";
import { KINDS, type Kind, type State, value } from "../../src/model/kinds.js";
import type { KeyPath } from "../../src/model/problem.js";
import { variableIn } from "../steering/modes.js";
import { condition, consentKeys, effectKeys, notEmpty } from "../steering/settings.js";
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

const actionStep = z.strictObject({
  action: z
    .string()
    .regex(/^[a-z0-9_]+\.[a-z0-9_]+$/, "must be an action, such as button.press or script.charge"),
  entity: entityId.optional().describe("What it is for"),
  data: z.record(z.string(), z.json()).optional().describe("A value may be $power_w, -$power_w or $minutes"),
});
export type ActionStep = z.infer<typeof actionStep>;

const calledMode = z.strictObject({
  write: z
    .array(z.union([actionStep, modeStates]))
    .min(1)
    .max(32)
    .describe("In order: actions to call, or entities and their states"),
  read: z
    .record(entityId, condition)
    .refine(notEmpty, "must name at least one entity and its state")
    .describe("What entities show in this mode"),
  ...effectKeys,
});
export type CalledMode = z.infer<typeof calledMode>;

const batteryMode = z.union([modeStates, calledMode]);

/** The short form of a mode sets its entities, and is read from those that always get the same state. */
export function inFull(mode: z.infer<typeof batteryMode>): CalledMode {
  if (Array.isArray(mode.write)) return mode as CalledMode;
  const fixed = Object.entries(mode as State).filter(([, wanted]) => !variableIn(wanted));
  return { write: [mode as State], read: Object.fromEntries(fixed) };
}

function leavesOf(given: unknown): unknown[] {
  return typeof given === "object" && given !== null ? Object.values(given).flatMap(leavesOf) : [given];
}

/** The names of the variables in a step, at any depth: `script.turn_on` takes its own under `variables`. */
export function variablesIn(step: ActionStep | State): string[] {
  return leavesOf(isAction(step) ? step.data : step).flatMap((given) => variableIn(given)?.name ?? []);
}

/** No entity's id is `action`, since each has a dot. */
export function isAction(step: ActionStep | State): step is ActionStep {
  return "action" in step;
}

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
      auto: batteryMode,
      charge: batteryMode.optional(),
      discharge: batteryMode.optional(),
      hold: batteryMode.optional(),
    })
    .optional()
    .describe("For each mode of a battery, the entities to set in order, or what to write and read"),
  default_power_w: consentKeys.default_power_w,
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
export const MODE_DOMAINS = ["select", "input_select", "switch", "input_boolean", ...NUMBER_DOMAINS];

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
  for (const [name, mode] of Object.entries(modes)) {
    const { write, read } = inFull(mode);
    if (!notEmpty(read)) yield [["modes", name], "needs an entity with a fixed state, which shows the mode"];
    for (const [index, step] of write.entries()) {
      const path = step === mode ? ["modes", name] : ["modes", name, "write", index];
      if (!isAction(step))
        for (const id of Object.keys(step)) yield* wrongDomain([...path, id], id, MODE_DOMAINS);
      for (const variable of variablesIn(step).filter((one) => one !== "power_w" && one !== "minutes"))
        yield [path, `has $${variable}. The variables are $power_w and $minutes`];
    }
  }
}

export const homeAssistantDevice = shape.superRefine((device, context) => {
  for (const [path, message] of [...entityFaults(device), ...modeFaults(device)]) {
    context.addIssue({ code: "custom", path: [...path], message });
  }
});
