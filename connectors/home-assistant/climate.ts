import type { Abilities } from "../../src/model/connector.js";
import { own } from "../../src/model/json.js";
import {
  KINDS,
  type Limits,
  roundToStep,
  type State,
  toFahrenheit,
  type Value,
} from "../../src/model/kinds.js";
import { celsiusOf, type Entity, featuresOf, isKnown, listOf, numberOf } from "./entity.js";

const TARGET_TEMPERATURE = 1;
const TARGET_TEMPERATURE_RANGE = 2;
const LOW = "target_temp_low";
const HIGH = "target_temp_high";

/** Whether each `hvac_action` is part of heating. A heat pump defrosts in order to go on heating. */
const HEATING: Readonly<Record<string, boolean>> = {
  heating: true,
  preheating: true,
  defrosting: true,
  cooling: false,
  drying: false,
  fan: false,
  idle: false,
  off: false,
};

/** Where a mode keeps its target: in one attribute, or in both ends of the range. */
type Target = "temperature" | typeof LOW | typeof HIGH | "range";

/** Our `auto` is the entity's own if it has one, and then `heat_cool` is a foreign mode. No two share a word. */
function ourMode(entity: Entity, hvacMode: string): string {
  return hvacMode === "heat_cool" && !listOf(entity, "hvac_modes").includes("auto") ? "auto" : hvacMode;
}

export function hvacModeFor(entity: Entity, mode: Value): string | undefined {
  return listOf(entity, "hvac_modes").find((hvacMode) => ourMode(entity, hvacMode) === mode);
}

/**
 * A climate entity as a thermostat. Many show other features, limits and attributes in each mode, so what
 * one has shown is remembered. Home Assistant itself refuses what the present mode cannot take.
 */
export class Climate {
  private features = 0;
  private min = Infinity;
  private max = -Infinity;
  private showsHalves = false;
  private showsTenths = false;
  private hasRun = false;
  private readonly reported = new Set(["temperature"]);

  learn(entity: Entity, fahrenheit: boolean): void {
    this.features |= featuresOf(entity);
    this.min = Math.min(this.min, celsiusOf(entity, "min_temp", fahrenheit) ?? 5);
    this.max = Math.max(this.max, celsiusOf(entity, "max_temp", fahrenheit) ?? 35);
    for (const name of fahrenheit ? ["temperature", LOW, HIGH] : []) {
      const fraction = (numberOf(entity, name) ?? 0) % 1;
      if (fraction === 0.5) this.showsHalves = true;
      else if (fraction !== 0) this.showsTenths = true;
    }
    this.hasRun ||= isKnown(entity) && entity.state !== "off";
    if (entity.attributes.hvac_action !== undefined) this.reported.add("heating");
    if (entity.attributes.current_humidity !== undefined) this.reported.add("humidity");
  }

  abilities(entity: Entity, fahrenheit: boolean): Required<Pick<Abilities, "offers" | "reports">> {
    const degrees: Limits = {
      min: this.min,
      max: this.max,
      ...(fahrenheit
        ? { fahrenheit_step: this.fahrenheitStep(entity) }
        : { step: numberOf(entity, "target_temp_step") || 0.5 }),
    };
    const values =
      KINDS.thermostat.properties.mode?.values?.filter((mode) => hvacModeFor(entity, mode)) ?? [];
    const regulates = (mode: string): boolean => mode === "heat" || mode === "cool";
    // Until it has been seen to heat or cool, it may yet turn out to take a setpoint there.
    const mayTakeSetpoint = values.some(regulates) && (this.hasRange || !regulates(entity.state));
    return {
      offers: {
        ...((this.hasSingle || mayTakeSetpoint) && { setpoint: degrees }),
        ...(this.hasRange && { setpoint_low: degrees, setpoint_high: degrees }),
        ...(values.length > 0 && { mode: { values } }),
      },
      // An attribute is left out while it has no value, which may last until the unit runs.
      reports: this.hasRun ? [...this.reported] : ["temperature", "heating", "humidity"],
    };
  }

  read(entity: Entity, fahrenheit: boolean): Partial<State> {
    const target = this.targetIn(entity, entity.state);
    const celsius = (name: string): number | undefined => celsiusOf(entity, name, fahrenheit);
    return {
      mode: isKnown(entity) ? ourMode(entity, entity.state) : undefined,
      setpoint: target === "range" ? undefined : celsius(target),
      ...(this.hasRange && {
        setpoint_low: target === "range" ? celsius(LOW) : undefined,
        setpoint_high: target === "range" ? celsius(HIGH) : undefined,
      }),
      temperature: celsius("current_temperature"),
      humidity: numberOf(entity, "current_humidity"),
      heating: own(HEATING, String(entity.attributes.hvac_action)),
    };
  }

  /** The data of `set_temperature` that gives a mode these setpoints, or a sentence on why there is none. */
  temperatures(
    entity: Entity,
    hvacMode: string,
    { setpoint, setpoint_low, setpoint_high }: State,
    fahrenheit: boolean,
  ): Record<string, number> | string {
    const inItsUnit = (celsius: Value | undefined): number | undefined => {
      if (typeof celsius !== "number") return undefined;
      return fahrenheit ? roundToStep(toFahrenheit(celsius), this.fahrenheitStep(entity)) : celsius;
    };
    const [single, id] = [inItsUnit(setpoint), entity.entity_id];
    const asksRange = setpoint_low !== undefined || setpoint_high !== undefined;
    const target = this.targetIn(entity, hvacMode, asksRange);
    if (target === "range" && single !== undefined)
      return `In ${hvacMode}, ${id} keeps a range. Set setpoint_low and setpoint_high, or another mode.`;
    if (target !== "range" && asksRange) return `In ${hvacMode}, ${id} keeps no range. Set its setpoint.`;
    if (target === "temperature" && single !== undefined) return { temperature: single };

    // Home Assistant takes the ends of a range only together.
    const low = (target === LOW ? single : inItsUnit(setpoint_low)) ?? numberOf(entity, LOW);
    const high = (target === HIGH ? single : inItsUnit(setpoint_high)) ?? numberOf(entity, HIGH);
    if (low === undefined || high === undefined)
      return `${id} does not show the other end of its range. Set setpoint_low and setpoint_high together.`;
    if (low > high) return `The low end of the range of ${id} would be above its high end.`;
    return { [LOW]: low, [HIGH]: high };
  }

  /** The data of `set_temperature` that gives the entity the target that it shows, if it shows one. */
  shownTemperatures(entity: Entity): Record<string, unknown> | undefined {
    const names = this.targetIn(entity, entity.state) === "temperature" ? ["temperature"] : [LOW, HIGH];
    if (names.some((name) => numberOf(entity, name) === undefined)) return undefined;
    return Object.fromEntries(names.map((name) => [name, numberOf(entity, name)]));
  }

  private get hasSingle(): boolean {
    return (this.features & TARGET_TEMPERATURE) !== 0;
  }

  private get hasRange(): boolean {
    return (this.features & TARGET_TEMPERATURE_RANGE) !== 0;
  }

  private targetIn(entity: Entity, hvacMode: string, asksRange = false): Target {
    if (!this.hasRange) return "temperature";
    if (hvacMode === "heat") return this.hasSingle ? "temperature" : LOW;
    if (hvacMode === "cool") return this.hasSingle ? "temperature" : HIGH;
    if (hvacMode !== entity.state) return hvacMode === "heat_cool" || asksRange ? "range" : "temperature";
    // For the other modes each integration has its own way, so what the entity shows decides.
    const showsSingle = numberOf(entity, "temperature") !== undefined;
    const showsRange = numberOf(entity, LOW) !== undefined;
    const keepsRange = hvacMode === "heat_cool" ? showsRange || !showsSingle : showsRange && !showsSingle;
    return keepsRange ? "range" : "temperature";
  }

  /**
   * `target_temp_step` comes unconverted, so a fraction may be one of °C. Only a target that was shown with
   * half a degree proves that the unit keeps those. One shown with other tenths was converted from °C.
   */
  private fahrenheitStep(entity: Entity): number {
    if (this.showsHalves && !this.showsTenths) return 0.5;
    return Math.max(Math.round(numberOf(entity, "target_temp_step") ?? 1), 1);
  }
}
