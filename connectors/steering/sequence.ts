import { own } from "../../src/model/json.js";
import type { State } from "../../src/model/kinds.js";
import type { Readings } from "../reading.js";
import type { Loan } from "./loan.js";
import { lapses, meets, modesOf, pointsIn, resolved, shownMode, variableIn } from "./modes.js";
import type { Mode, SteeredDevice } from "./settings.js";

// Which writes take a battery into a mode. No I/O.

export interface Situation {
  points: Readings;
  /** The points are from the latest read, so one that has its value already needs no write. */
  isFresh: boolean;
  loan: Loan | undefined;
}

export interface Sequence {
  writes: State[];
  /** The owner's values that are owed once these writes have begun. */
  kept: State;
}

/** Why a mode cannot be entered. Its message is a sentence for the result. */
export class NoWay extends Error {}

function filtered(
  writes: readonly State[],
  keeps: (point: string, value: State[string]) => boolean,
): State[] {
  return writes
    .map((step) => Object.fromEntries(Object.entries(step).filter((entry) => keeps(...entry))))
    .filter((step) => Object.keys(step).length > 0);
}

function filledIn(writes: readonly State[], variables: Readings): State[] {
  return writes.map((step) =>
    Object.fromEntries(
      Object.entries(step).map(([point, written]) => {
        const value = resolved(written, variables);
        if (value === undefined)
          throw new NoWay(
            `The battery has given no value for ${variableIn(written)?.name}, which ${point} needs.`,
          );
        return [point, value];
      }),
    ),
  );
}

function variablesOf({ full_power }: SteeredDevice, points: Readings, powerW: number): Readings {
  const fullW = Number(own(points, full_power ?? ""));
  const power_percent = fullW > 0 ? Math.min(100, (100 * powerW) / fullW) : undefined;
  return { ...points, power_w: powerW, power_percent };
}

/** Last changed, first put back. */
function restoring(kept: State, except: readonly string[]): State[] {
  return Object.entries(kept)
    .filter(([point]) => !except.includes(point))
    .map(([point, value]) => ({ [point]: value }))
    .reverse();
}

function isAt({ points, isFresh }: Situation, point: string, value: State[string]): boolean {
  return isFresh && meets(value, points[point]);
}

/** Whether a point's value can be another controller's doing: its mode writes that point, or the value marks a mode. */
function isInDoubt(device: SteeredDevice, points: Readings, point: string): boolean {
  const { auto, ...forced } = modesOf(device);
  const found = points[point] ?? undefined;
  const isMarkOf = (mode: Mode | undefined): boolean | undefined => {
    const wanted = own(mode?.read, point);
    return wanted === undefined ? undefined : meets(wanted, found);
  };
  const written = pointsIn(own(forced, shownMode(device, points) ?? "")?.write ?? []);
  // A value that the battery has not given may be its owner's.
  if (found === undefined) return false;
  return written.includes(point) || isMarkOf(auto) === false || Object.values(forced).some(isMarkOf);
}

/** What holds a battery out of `auto` when we find it is not worth going back to. The rest is still its owner's. */
function keptAtFirst(device: SteeredDevice, { points }: Situation): State {
  if (shownMode(device, points) === "auto") return {};
  const writes = filtered(
    device.modes?.auto.write ?? [],
    (point) => (device.keep?.includes(point) ?? false) && isInDoubt(device, points, point),
  );
  return Object.assign({}, ...filledIn(writes, points));
}

export function intoForced(device: SteeredDevice, mode: Mode, powerW: number, now: Situation): Sequence {
  const { keep = [], watchdog } = device;
  const arm = (watchdog && lapses(device, mode) && watchdog.arm) || [];
  const wanted = filledIn([...arm, ...mode.write], variablesOf(device, now.points, powerW));
  const kept = { ...(now.loan?.kept ?? keptAtFirst(device, now)) };
  const leftOver = restoring(kept, pointsIn(wanted));
  const fed = pointsIn(feeding(device, mode, powerW, now.points));
  // An inverter stores its settings in flash memory, which wears. What feeds its watchdog is always written.
  const writes = filtered(
    [...wanted, ...leftOver],
    (point, value) => !keep.includes(point) || fed.includes(point) || !isAt(now, point, value),
  );
  for (const point of pointsIn(writes).filter((one) => keep.includes(one) && !Object.hasOwn(kept, one))) {
    const found = now.points[point] ?? undefined;
    if (found === undefined)
      throw new NoWay(`The battery has given no ${point}, so that could not be put back.`);
    kept[point] = found as State[string];
  }
  return { writes, kept };
}

export function intoAuto(device: SteeredDevice, now: Situation): Sequence {
  const { keep = [], modes } = device;
  const isReadable = Object.entries(modesOf(device)).every(([name, { read }]) => read || name === "auto");
  if (!now.loan && now.isFresh && isReadable && shownMode(device, now.points) === "auto")
    return { writes: [], kept: {} };
  const kept = now.loan?.kept ?? keptAtFirst(device, now);
  // A kept point gets the owner's value, or is left alone if it was never changed.
  const stopping = filtered(modes?.auto.write ?? [], (point) => !keep.includes(point) || point in kept).map(
    (step) =>
      Object.fromEntries(Object.entries(step).map(([point, value]) => [point, own(kept, point) ?? value])),
  );
  const writes = [...filledIn(stopping, now.points), ...restoring(kept, pointsIn(stopping))];
  // A setting that went back but cannot be read would else wear the flash memory at each try.
  const isUnread = (point: string): boolean =>
    now.isFresh && now.loan?.mode === "auto" && point in kept && now.points[point] === null;
  return { writes: filtered(writes, (point, value) => !isAt(now, point, value) && !isUnread(point)), kept };
}

/** The writes that keep a running mode from lapsing. */
export function feeding(device: SteeredDevice, mode: Mode, powerW: number, points: Readings): State[] {
  const { watchdog } = device;
  if (!watchdog) return [];
  const writes = filtered(mode.write, (point) => watchdog.feed?.includes(point) ?? true);
  return filledIn(writes, variablesOf(device, points, powerW));
}
