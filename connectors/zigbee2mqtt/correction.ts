import { MINUTE_MS } from "../../src/model/duration.js";
import { KINDS, type Property, roundToStep } from "../../src/model/kinds.js";
import { present } from "../payload.js";
import { type Binding, bindKey, type Message } from "./binding.js";
import type { Feature } from "./device-list.js";
import { type Output, SETTABLE } from "./output.js";
import type { ExternalInput, Quirks } from "./quirks.js";

// The settings by which a thermostat's own reading is corrected.

function propertyOf(name: string): Property {
  return KINDS.thermostat.properties[name] as Property;
}

function settableFeature(output: Output, name: string): Feature | undefined {
  const feature = output.feature(name);
  return feature?.property && feature.access & SETTABLE ? feature : undefined;
}

function bindCalibration(output: Output): Binding[] {
  const feature = settableFeature(output, "local_temperature_calibration");
  if (!feature || feature.unit === "°F") return [];
  const limits = present({ min: feature.value_min, max: feature.value_max, step: feature.value_step });
  return [bindKey("calibration", propertyOf("calibration"), feature, {}, limits)];
}

function bindTemperature(feature: Feature, { per_degree, none }: ExternalInput): Binding {
  const property = propertyOf("external_temperature");
  const { value_min, value_max, value_step } = feature;
  const limits = present({
    // The least number may be the one for "no value".
    min: Math.max((value_min ?? 0) / per_degree, 0),
    max: typeof value_max === "number" ? value_max / per_degree : undefined,
    step: Math.max((value_step ?? 0) / per_degree, 0.1),
  });
  const key = feature.property ?? "";
  return {
    ...bindKey("external_temperature", property, feature, {}, limits),
    read({ [key]: wire }) {
      if (wire === null || (wire === none && none !== undefined)) return null;
      return typeof wire === "number" ? roundToStep(wire / per_degree, 0.01) : undefined;
    },
    write: (celsius) => ({ [key]: roundToStep(Number(celsius) * per_degree, 0.01) }),
  };
}

/** Whether it goes by its input: a key of its own says so, or else the input has a value. */
function bindSwitch(output: Output, input: Feature, { select, none }: ExternalInput): Binding | undefined {
  const feature = select ? settableFeature(output, select.key) : none === undefined ? undefined : input;
  if (!feature) return undefined;
  const key = feature.property ?? "";
  return {
    ...bindKey("external_sensor", propertyOf("external_sensor"), feature, {}),
    read({ [key]: wire }) {
      if (wire === undefined || wire === null) return wire;
      return select ? select.on.some((word) => word === wire) : wire !== none;
    },
    write(on) {
      // With no key of its own, only a temperature switches it on.
      if (!select) return on ? {} : { [key]: none };
      const word = select[on ? "on" : "off"].find((one) => feature.values?.includes(one));
      return word === undefined ? undefined : { [key]: word };
    },
  };
}

function bindInput(output: Output, input: ExternalInput | undefined): Binding[] {
  const feature = input && settableFeature(output, input.key);
  if (!feature) return [];
  const chooser = bindSwitch(output, feature, input);
  if (input.select && !chooser) return [];
  return [bindTemperature(feature, input), ...(chooser ? [chooser] : [])];
}

export function bindCorrection(output: Output, { calibration, external_input }: Quirks): Binding[] {
  return [...(calibration === false ? [] : bindCalibration(output)), ...bindInput(output, external_input)];
}

/** How long the input lasts, in the state that `message` shows. */
export function lapseMinutes(output: Output, input: ExternalInput, message: Message): number {
  const { sooner } = input;
  const isSooner =
    sooner && Object.entries(sooner.while).every(([name, wire]) => message[output.keyOf(name)] === wire);
  return (isSooner ? sooner : input).lapses_after / MINUTE_MS;
}
