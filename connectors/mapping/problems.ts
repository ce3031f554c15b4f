import { KINDS, type Property } from "../../src/model/kinds.js";
import type { KeyPath } from "../../src/model/problem.js";
import { didYouMean } from "../../src/model/suggest.js";
import { ourUnit, unitByName } from "../../src/model/units.js";
import { topic } from "../mqtt/settings.js";
import { numberOf } from "../payload.js";
import { steeringFaults } from "../steering/problems.js";
import { Codec, type Layout, propertyOf } from "./codec.js";
import { wordOf } from "./field.js";
import type { GenericDevice } from "./files.js";
import { httpLayout, mqttLayout } from "./layouts.js";
import type { MappedProperty } from "./settings.js";

/** A key under the device, and the end of a sentence about it. */
export type Fault = [KeyPath, string];

function layoutOf(device: GenericDevice): Layout {
  return device.connector === "mqtt" ? mqttLayout(device) : httpLayout(device);
}

export function codecOf(device: GenericDevice): Codec {
  return new Codec(device, layoutOf(device));
}

function* ruleFaults(
  name: string,
  rule: MappedProperty,
  property: Property | undefined,
): Generator<[string, string]> {
  for (const key of ["scale", "unit", "step", "invert"] as const) {
    const fits = !property || property.type === "number" || (key === "invert" && property.type === "boolean");
    if (rule[key] === undefined) continue;
    if (rule.values) yield [key, 'has no effect beside "values". Remove one of them'];
    else if (!fits) yield [key, "is only for numbers. Remove it"];
  }
  const unit = property?.unit ?? unitByName(name);
  if (rule.unit && unit && ourUnit(rule.unit) !== ourUnit(unit))
    yield ["unit", `cannot be converted to ${unit}`];

  const known = property?.type === "boolean" ? ["true", "false"] : property?.values;
  for (const key of ["values", "command_values"] as const) {
    for (const ours of Object.keys(rule[key] ?? {})) {
      if (known ? !known.includes(ours) : property?.type === "number" && numberOf(ours) === undefined)
        yield [key, `has the key "${ours}". Its keys are our values: ${known?.join(", ") ?? "numbers"}`];
    }
  }
  // Such a plug could be switched on, and never off again.
  const sent = rule.command_values ?? rule.values;
  const lacking =
    property?.type === "boolean" && property.writable && sent && known?.find((ours) => !(ours in sent));
  if (lacking) yield [rule.command_values ? "command_values" : "values", `lacks "${lacking}". Add it`];
  const words = Object.values(rule.values ?? {}).flatMap((theirs) => [
    ...new Set([theirs].flat().map(wordOf)),
  ]);
  if (new Set(words).size < words.length) yield ["values", "gives one of the device's values two meanings"];
}

/** What is wrong with a generic device across its keys, once its mapping file is applied. */
export function* mappingFaults(device: GenericDevice): Generator<Fault> {
  const place = device.connector === "mqtt" ? "topic" : "url";
  const layout = layoutOf(device);
  const rules = Object.entries(layout.properties ?? {});
  if (!layout.source && (rules.length === 0 || rules.some(([, rule]) => !rule.source)))
    yield [[`state_${place}`], "is missing. Add it, so that the device can be read"];
  if (device.kind === "sensor" && layout.target)
    yield [[`command_${place}`], "is set, but a sensor takes no commands. Remove it, or change the kind"];

  for (const [name, rule] of rules) {
    const property = propertyOf(device, name);
    if (!property && device.kind !== "sensor") {
      const hint =
        didYouMean(name, Object.keys(KINDS[device.kind].properties)) || ' Declare it under "readings".';
      yield [["properties", name], `is not a property of a ${device.kind}.${hint}`];
    }
    for (const [key, sentence] of ruleFaults(name, rule, property))
      yield [["properties", name, key], sentence];
  }

  const codec = codecOf(device);
  for (const [name, rule] of Object.entries(layout.points ?? {}))
    for (const [key, sentence] of ruleFaults(name, rule, undefined)) yield [["points", name, key], sentence];
  const access = codec.points.map(({ name, source, target }) => [
    name,
    { reads: !!source, writes: !!target },
  ]);
  yield* steeringFaults(device, Object.fromEntries(access));
  if (device.modes && rules.length === 0)
    yield [["properties"], "is missing. Say where soc and flow_w stand"];

  const places = [...codec.sources(), ...codec.targets()];
  if (device.connector === "http") {
    if (!places.every((url) => URL.canParse(url))) yield [[], "has a URL that is not valid"];
    return;
  }
  if (device.modes && device.optimistic)
    yield [["optimistic"], 'does not go with "modes". Mark the points that the bridge repeats as write_only'];
  if (device.availability) places.push(device.availability.topic);
  if (!places.every((one) => topic.safeParse(one).success)) yield [["with"], "puts a + or # into a topic"];
  if (codec.targets().some((target) => codec.sources().includes(target)))
    yield [["command_topic"], "is also its state topic, so a command would pass for the device's answer"];
}
