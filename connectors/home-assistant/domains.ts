import type { Limits, State } from "../../src/model/kinds.js";
import { type Entity, featuresOf, listOf, numberOf, onOrOff, type ServiceCall, turn } from "./entity.js";

/** How one entity stands for a whole device. A value that is undefined is one that it does not know. */
export interface Domain {
  offers(entity: Entity, fahrenheit: boolean): Record<string, Limits>;
  /** The readings that the entity itself gives. */
  reports?: readonly string[];
  read(entity: Entity, fahrenheit: boolean): Partial<State>;
  /** In order, with a sentence in place of each call that cannot be made. */
  calls(entity: Entity, params: State, fahrenheit: boolean): (ServiceCall | string)[];
}

const COVER_OPEN_OR_CLOSE = 1 | 2;
const COVER_SET_POSITION = 4;
const FULL_BRIGHTNESS = 255;

export const toggle: Domain = {
  offers: () => ({ on: {} }),
  read: (entity) => ({ on: onOrOff(entity) }),
  calls: (entity, { on }) => [turn(entity.entity_id, on === true)],
};

function dims(entity: Entity): boolean {
  return listOf(entity, "supported_color_modes").some((mode) => mode !== "onoff" && mode !== "unknown");
}

/** A light that is off has no brightness there. Calling that 0 gives every change a state to go back to. */
export const light: Domain = {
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
      return ["In Home Assistant a light is off exactly when its brightness is 0."];
    }
    const data = brightness > 0 ? { brightness_pct: brightness } : undefined;
    return [{ ...turn(entity.entity_id, brightness > 0), data }];
  },
};

function takesPosition(entity: Entity): boolean {
  return (featuresOf(entity) & COVER_SET_POSITION) !== 0;
}

export const cover: Domain = {
  offers(entity): Record<string, Limits> {
    if (takesPosition(entity)) return { position: {} };
    // Some covers only tilt.
    return featuresOf(entity) & COVER_OPEN_OR_CLOSE ? { position: { step: 100 } } : {};
  },
  read(entity) {
    // Some name their target as soon as they start, so a position counts only at rest.
    if (entity.state === "opening" || entity.state === "closing") return {};
    // For a cover that can stop anywhere, `open` says only that it is not closed.
    const isWideOpen = entity.state === "open" && !takesPosition(entity);
    const end = isWideOpen ? 100 : entity.state === "closed" ? 0 : undefined;
    return { position: numberOf(entity, "current_position") ?? end };
  },
  calls: (entity, { position }) => [
    takesPosition(entity)
      ? { entity: entity.entity_id, service: "set_cover_position", data: { position } }
      : { entity: entity.entity_id, service: position === 0 ? "close_cover" : "open_cover" },
  ],
};
