import { KINDS, type Limits, roundToStep, toFahrenheit } from "../../src/model/kinds.js";
import type { Domain } from "./domains.js";
import {
  celsiusOf,
  type Entity,
  featuresOf,
  isKnown,
  listOf,
  numberOf,
  type ServiceCall,
  turn,
} from "./entity.js";

const TARGET_TEMPERATURE = 1;
const OPERATION_MODE = 2;
const ON_OFF = 8;

function operationsOf(entity: Entity): string[] {
  return featuresOf(entity) & OPERATION_MODE ? listOf(entity, "operation_list") : [];
}

/** Integrations name their operations freely. One that is none of our modes is only shown, and restored. */
function modesOf(entity: Entity): string[] {
  const operations = operationsOf(entity);
  // With no operations, an entity's state says whether it is on only if it is one of these two words.
  const switches = operations.length === 0 && featuresOf(entity) & ON_OFF && /^(on|off)$/.test(entity.state);
  const known = KINDS.water_heater.properties.mode?.values ?? [];
  return known.filter((mode) => (switches ? ["on", "off"] : operations).includes(mode));
}

/** `target_temp_step` comes unconverted, so in a °F home a fraction may be one of °C. */
function fahrenheitStep(entity: Entity): number {
  return Math.max(Math.round(numberOf(entity, "target_temp_step") ?? 1), 1);
}

function limitsOf(entity: Entity, fahrenheit: boolean): Limits {
  const [min, max] = ["min_temp", "max_temp"].map((name) => celsiusOf(entity, name, fahrenheit));
  return {
    ...(min !== undefined && { min }),
    ...(max !== undefined && { max }),
    ...(fahrenheit
      ? { fahrenheit_step: fahrenheitStep(entity) }
      : { step: numberOf(entity, "target_temp_step") || 1 }),
  };
}

function modeCall(entity: Entity, mode: string): ServiceCall | string {
  if (operationsOf(entity).includes(mode))
    return { entity: entity.entity_id, service: "set_operation_mode", data: { operation_mode: mode } };
  return modesOf(entity).includes(mode)
    ? turn(entity.entity_id, mode === "on")
    : `${entity.entity_id} has no mode "${mode}".`;
}

export const waterHeater: Domain = {
  offers(entity, fahrenheit) {
    const values = modesOf(entity);
    return {
      ...((featuresOf(entity) & TARGET_TEMPERATURE) !== 0 && { setpoint: limitsOf(entity, fahrenheit) }),
      ...(values.length > 0 && { mode: { values } }),
    };
  },
  reports: ["temperature"],
  read: (entity, fahrenheit) => ({
    setpoint: celsiusOf(entity, "temperature", fahrenheit),
    temperature: celsiusOf(entity, "current_temperature", fahrenheit),
    ...(modesOf(entity).length > 0 && { mode: isKnown(entity) ? entity.state : undefined }),
  }),
  calls(entity, { setpoint, mode }, fahrenheit) {
    const modeCalls = mode === undefined ? [] : [modeCall(entity, String(mode))];
    if (typeof setpoint !== "number") return modeCalls;
    const temperature = fahrenheit ? roundToStep(toFahrenheit(setpoint), fahrenheitStep(entity)) : setpoint;
    const set = { entity: entity.entity_id, service: "set_temperature", data: { temperature } };
    // Some take no temperature while they are off, and some keep one for each mode.
    return mode === "off" ? [set, ...modeCalls] : [...modeCalls, set];
  },
};
