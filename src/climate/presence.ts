import type { ClimateStatus } from "../model/climate.js";
import type { Device } from "../model/device.js";
import { MINUTE_MS } from "../model/duration.js";
import { type ClimateContext, readBoolean } from "./context.js";
import { Memory } from "./memory.js";

/** An absence outlasts a device that says nothing for this long, as through a restart of Home Assistant. */
const UNKNOWN_GRACE_MS = 10 * MINUTE_MS;

export interface PresenceMemory {
  /** Since when every device has said that nobody is home, in steady time. */
  emptySinceMs?: number;
  /** The devices whose last word was that nobody is home. */
  absent?: string[];
}

/** The property that says whether somebody is home, for an entry of `climate.presence.devices`. */
export function presenceProperty(entry: string, device: Pick<Device, "kind"> | undefined): string {
  const usual: Partial<Record<Device["kind"], string>> = { variable: "value", plug: "on" };
  return entry.split(".")[1] ?? (device && usual[device.kind]) ?? "present";
}

/** What the devices say of who is home. One whose word is unknown counts as somebody being home. */
export class Presence {
  readonly sources: readonly { device: string; property: string }[];
  private readonly memory: Memory<PresenceMemory>;
  private readonly afterMs: number;
  private unknownSinceMs?: number;

  constructor(private readonly context: ClimateContext) {
    const { devices = [], after = 0 } = context.settings.climate.presence ?? {};
    this.sources = devices.map((entry) => {
      const [device = ""] = entry.split(".");
      return { device, property: presenceProperty(entry, context.home.device(device)) };
    });
    this.afterMs = after;
    this.memory = new Memory(context.keyValues("climate.presence"), "devices", {});
  }

  devices(): ClimateStatus["presence"]["devices"] {
    return this.sources.map(({ device, property }) => ({
      device,
      home: readBoolean(this.context.home, device, property),
    }));
  }

  /** Takes in what the devices say, and tells whether somebody has come home, also while the daemon was down. */
  observe(nowMs: number): boolean {
    const said = this.devices().map(({ home }) => home);
    const names = this.sources.map(({ device, property }) => `${device}.${property}`);
    const wasAbsent = names.map((name) => this.memory.value.absent?.includes(name) === true);
    this.memory.update({ absent: names.filter((_, index) => !(said[index] ?? !wasAbsent[index])) });
    this.unknownSinceMs = said.includes(undefined) ? (this.unknownSinceMs ?? nowMs) : undefined;
    const { emptySinceMs } = this.memory.value;
    if (
      said.length === 0 ||
      said.includes(true) ||
      nowMs - (this.unknownSinceMs ?? nowMs) >= UNKNOWN_GRACE_MS
    )
      this.memory.update({ emptySinceMs: undefined });
    else if (this.unknownSinceMs === undefined) this.memory.update({ emptySinceMs: emptySinceMs ?? nowMs });
    return said.some((home, index) => home && wasAbsent[index]);
  }

  /** How long it is until the house counts as empty: zero once it does, and `Infinity` while somebody is home. */
  awayInMs(nowMs: number): number {
    return Math.max(0, (this.memory.value.emptySinceMs ?? Infinity) + this.afterMs - nowMs);
  }
}
