import type { KeyPath } from "../../src/model/problem.js";
import { didYouMean } from "../../src/model/suggest.js";
import { modesOf, POWER_VARIABLES, powerPointOf, variableIn } from "./modes.js";
import type { Mode, SteeredDevice } from "./settings.js";

type Fault = [KeyPath, string];

/** What a device's transport can do with each of its points. */
export type Access = Readonly<Record<string, { reads: boolean; writes: boolean }>>;

export function* pointFaults(
  path: KeyPath,
  point: string,
  need: "reads" | "writes",
  access: Access,
): Generator<Fault> {
  if (!Object.hasOwn(access, point))
    yield [path, `names "${point}", which is not under "points".${didYouMean(point, Object.keys(access))}`];
  else if (!access[point]?.[need])
    yield [path, `names "${point}", which cannot be ${need === "reads" ? "read" : "written"}`];
}

function* writeFaults(
  path: KeyPath,
  writes: Mode["write"],
  { full_power }: SteeredDevice,
  access: Access,
): Generator<Fault> {
  for (const [index, step] of writes.entries()) {
    for (const [point, value] of Object.entries(step)) {
      yield* pointFaults([...path, index], point, "writes", access);
      const name = variableIn(value)?.name;
      if (name === "power_percent" && !full_power)
        yield [[...path, index], 'has $power_percent, which needs "full_power"'];
      if (name && !POWER_VARIABLES.includes(name))
        yield* pointFaults([...path, index], name, "reads", access);
    }
  }
}

/** What is wrong with a battery's modes, once its mapping file is applied. */
export function* steeringFaults(
  device: SteeredDevice & { kind: string; properties?: object },
  access: Access,
): Generator<Fault> {
  const { kind, modes, keep = [], full_power, watchdog, properties = {} } = device;
  if (!modes) {
    for (const key of ["keep", "full_power", "watchdog", "default_power_w"] as const)
      if (device[key]) yield [[key], 'has no effect without "modes". Remove it'];
    return;
  }
  if (kind !== "battery") yield [["modes"], "is only for a battery. Remove it, or change the kind"];
  for (const name of ["mode", "power_w"].filter((one) => Object.hasOwn(properties, one)))
    yield [["properties", name], 'is set through "modes". Remove it'];

  for (const [name, { write, read = {} }] of Object.entries(modesOf(device))) {
    yield* writeFaults(["modes", name, "write"], write, device, access);
    for (const point of Object.keys(read))
      yield* pointFaults(["modes", name, "read"], point, "reads", access);
  }
  if (powerPointOf(modes.auto)) yield [["modes", "auto", "write"], "takes a power, but auto has none"];
  for (const [index, point] of keep.entries()) yield* pointFaults(["keep", index], point, "reads", access);
  if (full_power) yield* pointFaults(["full_power"], full_power, "reads", access);
  if (!watchdog) return;
  yield* writeFaults(["watchdog", "arm"], watchdog.arm ?? [], device, access);
  for (const point of watchdog.feed ?? []) yield* pointFaults(["watchdog", "feed"], point, "writes", access);
  for (const [name, { write }] of Object.entries(modesOf(device))) {
    if (name !== "auto" && watchdog.feed?.every((point) => write.every((step) => !(point in step))))
      yield [["watchdog", "feed"], `names no point that ${name} writes, so that mode would lapse early`];
  }
}
