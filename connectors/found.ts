import type { Clock } from "../src/model/clock.js";
import type { RealKind } from "../src/model/kinds.js";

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

/** Neither a broker nor a network says when it has told all that it knows. */
export function listenFor(clock: Clock, durationMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(durationMs, resolve));
}
