import type { Abilities } from "../../src/model/connector.js";
import { mapValues, own } from "../../src/model/json.js";
import { KINDS } from "../../src/model/kinds.js";
import type { KeyPath } from "../../src/model/problem.js";
import { didYouMean } from "../../src/model/suggest.js";
import { scaled } from "../../src/model/units.js";
import { type Readings, SHOWS_RESERVE } from "../reading.js";
import { modesOf, variableIn } from "../steering/modes.js";
import { pointFaults, steeringFaults } from "../steering/problems.js";
import type { ModbusDevice } from "./settings.js";

// A Modbus device's readings, each a sum of its points.

function termsOf(sum: string | string[]): { point: string; sign: number }[] {
  return [sum].flat().map((term) => ({ point: term.replace(/^-/, ""), sign: term.startsWith("-") ? -1 : 1 }));
}

/** A sum that lacks one of its terms has no value. */
export function readingsOf({ properties = {} }: ModbusDevice, points: Readings): Readings {
  return mapValues(properties, (sum) => {
    const amounts = termsOf(sum).map(({ point, sign }) => sign * Number(points[point] ?? Number.NaN));
    const total = amounts.reduce((one, other) => one + other, 0);
    return Number.isFinite(total) ? scaled(total, 1) : null;
  });
}

export function modbusAbilities(device: ModbusDevice): Abilities {
  const reports = Object.keys(device.properties ?? {}).filter((name) =>
    own(KINDS[device.kind].properties, name),
  );
  return { offers: {}, reports, pollMs: device.poll, ...(reports.includes("reserve") && SHOWS_RESERVE) };
}

/** What is wrong with a Modbus device across its keys, once its mapping file is applied. */
export function* modbusFaults(device: ModbusDevice): Generator<[KeyPath, string]> {
  const { kind, points = {}, properties = {}, readings, modes, watchdog } = device;
  if (Object.keys(properties).length === 0)
    yield [["mapping"], 'is missing. Name one, or describe the device under "points" and "properties"'];
  const access = mapValues(points, ({ input, write_only }) => ({ reads: !write_only, writes: !input }));
  const ofKind = KINDS[kind].properties;
  for (const [name, sum] of Object.entries(properties)) {
    for (const { point } of termsOf(sum)) yield* pointFaults(["properties", name], point, "reads", access);
    if (own(ofKind, name)?.writable && name !== "reserve")
      yield [["properties", name], "is a setting, and only readings stand here"];
    else if (kind !== "sensor" && !own(ofKind, name) && !own(readings, name)) {
      const hint = didYouMean(name, Object.keys(ofKind)) || ' Declare it under "readings".';
      yield [["properties", name], `is not a property of a ${kind}.${hint}`];
    }
  }
  if (modes && !properties.flow_w)
    yield [["properties"], "lacks flow_w, without which no trial can show that the modes work"];
  const written = [
    ...Object.values(modesOf(device)).flatMap(({ write }) => write),
    ...(watchdog ? (watchdog.arm ?? []) : []),
  ];
  for (const [point, value] of written.flatMap((step) => Object.entries(step))) {
    if (typeof value !== "number" && !variableIn(value))
      yield [["modes"], `writes ${JSON.stringify(value)} to ${point}, but a register takes only numbers`];
  }
  yield* steeringFaults(device, access);
}
