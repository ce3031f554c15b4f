import { KINDS, type Property, toCelsius, type Value } from "../../src/model/kinds.js";
import { present } from "../payload.js";
import { type Binding, bindKey } from "./binding.js";
import type { Feature } from "./device-list.js";
import type { Output } from "./output.js";

const COOLING_MODES: readonly Value[] = ["cool", "dry", "precooling"];

function bindSetpoint(name: string, feature: Feature, countsIn?: Binding["countsIn"]): Binding {
  const { unit, value_min, value_max, value_step } = feature;
  const property = KINDS.thermostat.properties[name] as Property;
  if (unit !== "°F") {
    const limits = present({ min: value_min, max: value_max, step: value_step });
    return { ...bindKey(name, property, feature, {}, limits), countsIn };
  }
  const [min, max] = [value_min, value_max].map((limit) =>
    typeof limit === "number" ? toCelsius(limit) : null,
  );
  const rule = { unit, step: value_step || 1 } as const;
  return { ...bindKey(name, property, feature, rule, present({ min, max })), countsIn };
}

/** A unit with a setpoint for heating and one for cooling follows one of them, or in `auto` keeps between them. */
export function bindSetpoints(output: Output, modes: readonly string[]): Binding[] {
  const heating = output.feature("occupied_heating_setpoint") ?? output.feature("current_heating_setpoint");
  const cooling = output.feature("occupied_cooling_setpoint");
  if (!heating || !cooling || modes.length === 0) {
    const only = heating ?? cooling;
    return only ? [bindSetpoint("setpoint", only)] : [];
  }
  const keepsRange = modes.includes("auto") && modes.includes("cool");
  const inRange = (mode: Value): boolean => keepsRange && mode === "auto";
  const cools = (mode: Value): boolean => COOLING_MODES.includes(mode);
  return [
    bindSetpoint("setpoint", heating, (mode) => !cools(mode) && !inRange(mode)),
    bindSetpoint("setpoint", cooling, cools),
    ...(keepsRange
      ? [bindSetpoint("setpoint_low", heating, inRange), bindSetpoint("setpoint_high", cooling, inRange)]
      : []),
  ];
}
