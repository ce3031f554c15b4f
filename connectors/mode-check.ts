import { bearsOut, contradicts, effectOf, type ModeEffects } from "../src/model/battery-flow.js";
import type { Clock } from "../src/model/clock.js";
import { MINUTE_MS } from "../src/model/duration.js";

/** Time for an inverter to obey, and for that to be measured, with a few control cycles to spare. */
const PATIENCE_MS = 3 * MINUTE_MS;

export type Finding = "followed" | "unproven" | "ignored";

/** A battery can take a mode and do nothing about it. Only the flow shows what it does. */
export class ModeCheck {
  private contradictedSinceMs: number | undefined;
  private ignored = false;

  constructor(
    readonly mode: string,
    private readonly effects: ModeEffects,
    private readonly clock: Clock,
  ) {}

  observe(flowW: number | undefined): Finding {
    const effect = effectOf(this.mode, this.effects);
    if (effect.charges === "from_sun" && effect.discharges === "for_house") return "followed";
    const nowMs = this.clock.monotonic();
    const isContradicted = flowW !== undefined && contradicts(effect, flowW);
    this.contradictedSinceMs = isContradicted ? (this.contradictedSinceMs ?? nowMs) : undefined;
    this.ignored ||= nowMs - (this.contradictedSinceMs ?? nowMs) >= PATIENCE_MS;
    if (this.ignored) return "ignored";
    return flowW !== undefined && bearsOut(effect, flowW) ? "followed" : "unproven";
  }
}
