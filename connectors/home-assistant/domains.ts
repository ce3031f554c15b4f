import {
  type Kind,
  type Limits,
  roundToStep,
  type State,
  toCelsius,
  toFahrenheit,
} from "../../src/model/kinds.js";
import { type Entity, listOf, numberOf, onOrOff, type ServiceCall, supports, turn } from "./entity.js";

/** How one entity stands for a whole device. A value that is undefined is one that it does not know. */
export interface Domain {
  offers(entity: Entity, fahrenheit: boolean): Record<string, Limits>;
  read(entity: Entity, fahrenheit: boolean): Partial<State>;
  /** In order, or a sentence on why it cannot be done. */
  calls(entity: Entity, params: State, fahrenheit: boolean): ServiceCall[] | string;
}

const CLIMATE_TARGET_TEMPERATURE = 1;
const COVER_SET_POSITION = 4;
const FULL_BRIGHTNESS = 255;

/** Our modes, each with the entity's name for it. No two share a name, so an undo restores the very mode. */
function modesOf(entity: Entity): [ours: string, theirs: string][] {
  const offered = listOf(entity, "hvac_modes");
  const auto = offered.includes("auto") ? "auto" : "heat_cool";
  return Object.entries({ off: "off", heat: "heat", cool: "cool", auto }).filter(([, theirs]) =>
    offered.includes(theirs),
  );
}

function celsiusOf(entity: Entity, name: string, fahrenheit: boolean): number | undefined {
  const degrees = numberOf(entity, name);
  return fahrenheit && degrees !== undefined ? toCelsius(degrees) : degrees;
}

const climate: Domain = {
  offers(entity, fahrenheit) {
    const step = numberOf(entity, "target_temp_step");
    const setpoint = {
      min: celsiusOf(entity, "min_temp", fahrenheit) ?? 5,
      max: celsiusOf(entity, "max_temp", fahrenheit) ?? 35,
      ...(fahrenheit ? { fahrenheit_step: step || 1 } : { step: step || 0.5 }),
    };
    const values = modesOf(entity).map(([ours]) => ours);
    return {
      ...(supports(entity, CLIMATE_TARGET_TEMPERATURE) && { setpoint }),
      ...(values.length > 0 && { mode: { values } }),
    };
  },
  read: (entity, fahrenheit) => ({
    mode: modesOf(entity).find(([, theirs]) => theirs === entity.state)?.[0],
    setpoint: celsiusOf(entity, "temperature", fahrenheit),
    temperature: celsiusOf(entity, "current_temperature", fahrenheit),
    humidity: numberOf(entity, "current_humidity"),
    heating: entity.attributes.hvac_action ? entity.attributes.hvac_action === "heating" : undefined,
  }),
  calls(entity, { mode, setpoint }, fahrenheit) {
    const calls: ServiceCall[] = [];
    if (mode !== undefined) {
      const hvac_mode = modesOf(entity).find(([ours]) => ours === mode)?.[1];
      if (!hvac_mode) return `${entity.entity_id} has no mode "${mode}".`;
      calls.push({ entity: entity.entity_id, service: "set_hvac_mode", data: { hvac_mode } });
    }
    if (typeof setpoint === "number") {
      const step = numberOf(entity, "target_temp_step") || 1;
      const temperature = fahrenheit ? roundToStep(toFahrenheit(setpoint), step) : setpoint;
      calls.push({ entity: entity.entity_id, service: "set_temperature", data: { temperature } });
    }
    // Many thermostats take no setpoint while they are off.
    return mode === "off" ? calls.reverse() : calls;
  },
};

const toggle: Domain = {
  offers: () => ({ on: {} }),
  read: (entity) => ({ on: onOrOff(entity) }),
  calls: (entity, { on }) => [turn(entity.entity_id, on === true)],
};

function dims(entity: Entity): boolean {
  return listOf(entity, "supported_color_modes").some((mode) => mode !== "onoff" && mode !== "unknown");
}

/** A light that is off has no brightness there. Calling that 0 gives every change a state to go back to. */
const light: Domain = {
  offers: (entity) => ({ on: {}, ...(dims(entity) && { brightness: {} }) }),
  read(entity) {
    const on = onOrOff(entity);
    const level = numberOf(entity, "brightness");
    const percent = level === undefined ? level : Math.max(1, Math.round((100 * level) / FULL_BRIGHTNESS));
    return { on, ...(dims(entity) && { brightness: on === false ? 0 : percent }) };
  },
  calls(entity, { on, brightness }) {
    if (typeof brightness !== "number") return [turn(entity.entity_id, on === true)];
    if (on !== undefined && on !== brightness > 0) {
      return "In Home Assistant a light is off exactly when its brightness is 0.";
    }
    const data = brightness > 0 ? { brightness_pct: brightness } : undefined;
    return [{ ...turn(entity.entity_id, brightness > 0), data }];
  },
};

const cover: Domain = {
  offers: (entity) => ({ position: supports(entity, COVER_SET_POSITION) ? {} : { step: 100 } }),
  read(entity) {
    // Some name their target as soon as they start, so a position counts only at rest.
    if (entity.state === "opening" || entity.state === "closing") return {};
    const end = entity.state === "open" ? 100 : entity.state === "closed" ? 0 : undefined;
    return { position: numberOf(entity, "current_position") ?? end };
  },
  calls: (entity, { position }) => [
    supports(entity, COVER_SET_POSITION)
      ? { entity: entity.entity_id, service: "set_cover_position", data: { position } }
      : { entity: entity.entity_id, service: position === 0 ? "close_cover" : "open_cover" },
  ],
};

export const DOMAINS: Partial<Record<Kind, Domain>> = { thermostat: climate, plug: toggle, light, cover };
