import type { Device } from "../../model/device.js";
import type { KeyPath } from "../../model/problem.js";
import { didYouMean } from "../../model/suggest.js";
import type { Location } from "../slots.js";
import type { WrittenTarget } from "./schema.js";

/** What is wrong with a rule, at a path within it. `offset` points into a text value. */
export class RuleFault extends Error {
  constructor(
    readonly path: KeyPath,
    sentence: string,
    readonly offset?: number,
  ) {
    super(sentence);
  }
}

export interface HouseSettings {
  timezone: string;
  location?: Location;
  weather?: object;
}

/** `Living room` as a condition writes it: `living_room`. */
function roomKey(room: string): string {
  return room
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "_");
}

/** The names that rules can use, and the devices that they stand for. */
export class House {
  readonly devices = new Map<string, Device>();
  readonly group = new Map<string, Device[]>();
  readonly room = new Map<string, Device[]>();

  constructor(
    devices: readonly Device[],
    readonly settings: HouseSettings,
  ) {
    const join = (sets: Map<string, Device[]>, name: string, device: Device): unknown =>
      sets.get(name)?.push(device) ?? sets.set(name, [device]);
    for (const device of devices) {
      this.devices.set(device.id, device);
      for (const group of new Set(device.groups)) join(this.group, group, device);
      if (device.room && !device.has_week) join(this.room, roomKey(device.room), device);
    }
  }

  /** By its id, or by its name in any letter case. */
  device(written: string, path: KeyPath): Device {
    const exact = this.devices.get(written);
    if (exact) return exact;
    const all = [...this.devices.values()].filter(({ name }) => name.toLowerCase() === written.toLowerCase());
    // A valve is often named as its room is, and a rule from before the room means the valve.
    const named = all.length > 1 ? all.filter(({ has_week }) => !has_week) : all;
    if (named.length === 1 && named[0]) return named[0];
    if (named.length === 0) throw new RuleFault(path, absent("device", written, this.devices.keys()));
    const ids = named.map(({ id }) => id).join(", ");
    throw new RuleFault(path, `Several devices are called "${written}". Use one of: ${ids}.`);
  }

  /** The room of the config's `rooms` that an action for rooms means by `room` or `device`, by its id or name. */
  heatedRoom({ room, device, group }: WrittenTarget): Device | undefined {
    if (group !== undefined || (room === undefined) === (device === undefined)) return undefined;
    const key = roomKey(room ?? device ?? "");
    return [...this.devices.values()].find(
      ({ id, kind, name }) => kind === "room" && [id, name].map(roomKey).includes(key),
    );
  }

  /** The devices that `device`, `group` or `room` names, or undefined where none of them is written. */
  select(target: WrittenTarget, path: KeyPath): Device[] | undefined {
    const [key, second] = (["device", "group", "room"] as const).filter((name) => target[name] !== undefined);
    if (!key) return undefined;
    if (second)
      throw new RuleFault([...path, second], `"${key}" and "${second}" cannot go together. Keep one.`);
    const name = target[key] ?? "";
    if (key === "device") return [this.device(name, [...path, key])];
    const members = this[key].get(key === "room" ? roomKey(name) : name);
    if (!members) throw new RuleFault([...path, key], absent(key, name, this[key].keys()));
    return members;
  }
}

export function absent(noun: string, name: string, known: Iterable<string>): string {
  const names = [...known];
  const listing = names.length > 0 && names.length <= 20 ? ` Use one of: ${names.join(", ")}.` : "";
  return `There is no ${noun} "${name}".${didYouMean(name, names) || listing}`;
}
