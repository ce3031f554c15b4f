import type { Clock } from "../src/model/clock.js";
import type { RealKind } from "../src/model/kinds.js";
import { dig } from "./payload.js";

/** A device that a broker or the network knows of. */
export interface FoundDevice {
  /** What it is called there. */
  name: string;
  model: string;
  /** Its keys in the config. */
  entry: { kind: RealKind; connector: string; [key: string]: unknown };
}

/** A device, or a part of one, that is there but cannot be added. */
export interface UnusableDevice extends Omit<FoundDevice, "entry"> {
  /** A sentence that says why. */
  unusable: string;
}

export type Find = FoundDevice | UnusableDevice;

/** The keys that say which device an entry means, with what each stands for when left out. */
const ADDRESS_KEYS: Readonly<Record<string, Record<string, unknown>>> = {
  zigbee2mqtt: { ieee_address: "", endpoint: "" },
  tasmota: { topic: "", channel: 1 },
  shelly: { host: "", channel: 0 },
  mqtt: { state_topic: "", command_topic: "", with: "", properties: "" },
  http: { state_url: "", command_url: "", with: "", properties: "" },
  home_assistant: { entity: "", entities: "" },
  victron: { portal_id: "", broker: "" },
  sonnen: { host: "" },
  evcc: { url: "" },
};

/** Equal for a found entry and a configured device that are the same thing. */
export function addressOf(entry: { kind: string; connector: string }): string {
  const keys = Object.entries(ADDRESS_KEYS[entry.connector] ?? {});
  const [first, ...rest] = keys.map(([key, fallback]) => dig(entry, key) ?? fallback);
  return JSON.stringify([entry.connector, entry.kind, first || dig(entry, "friendly_name"), ...rest]);
}

/** Neither a broker nor a network says when it has told all that it knows. */
export function listenFor(clock: Clock, durationMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(durationMs, resolve));
}
