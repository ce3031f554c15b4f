import type { Clock } from "../../src/model/clock.js";
import { MINUTE_MS } from "../../src/model/duration.js";

/** Below this, it is the inverter's own use. */
const IDLE_W = 150;
/** Time for an inverter to obey, and for evcc to measure that, with a few control cycles to spare. */
const PATIENCE_MS = 3 * MINUTE_MS;

export type Finding = "followed" | "unproven" | "ignored";

/** evcc calls a mode applied even if the battery has no such mode. Only the flow shows what the battery does. */
export class ModeCheck {
  private dischargingSinceMs: number | undefined;
  private ignored = false;

  constructor(
    readonly mode: string,
    private readonly clock: Clock,
  ) {}

  observe(flowW: number | undefined): Finding {
    if (this.mode !== "charge" && this.mode !== "hold") return "followed";
    const nowMs = this.clock.monotonic();
    const discharging = flowW !== undefined && flowW < -IDLE_W;
    this.dischargingSinceMs = discharging ? (this.dischargingSinceMs ?? nowMs) : undefined;
    this.ignored ||= nowMs - (this.dischargingSinceMs ?? nowMs) >= PATIENCE_MS;
    if (this.ignored) return "ignored";
    if (flowW === undefined || discharging) return "unproven";
    return this.mode === "hold" || flowW > IDLE_W ? "followed" : "unproven";
  }
}
