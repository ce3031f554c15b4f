/** Below this, it is the inverter's own use. */
const IDLE_W = 50;
const FULL_PERCENT = 99;

export interface Measured {
  /** Positive is charging. */
  flowW: number;
  soc?: number;
  reserve?: number;
}

export function modeOfFlow(flowW: number): string {
  if (Math.abs(flowW) <= IDLE_W) return "hold";
  return flowW > 0 ? "charge" : "discharge";
}

/** A setpoint that the battery accepted. It cannot be read back, so the measured power must bear it out. */
export class Setpoint {
  constructor(
    readonly mode: string,
    readonly powerW: number,
    /** The battery has been seen to follow it. */
    private followed = false,
  ) {}

  /** Whether the battery runs at about this power, or is too full or too empty to. */
  isReached({ flowW, soc, reserve = 0 }: Measured): boolean {
    const wantedW = { charge: this.powerW, discharge: -this.powerW }[this.mode] ?? 0;
    const blocked = soc !== undefined && (wantedW > 0 ? soc >= FULL_PERCENT : wantedW < 0 && soc <= reserve);
    if (blocked && modeOfFlow(flowW) === "hold") return true;
    return Math.abs(flowW - wantedW) <= Math.max(IDLE_W, 0.15 * Math.abs(wantedW));
  }

  /** The mode that the measurement shows. Once it has followed, a pause is not taken for `hold`. */
  shownMode(measured: Measured): string {
    const shown = modeOfFlow(measured.flowW);
    this.followed ||= shown === this.mode || this.isReached(measured);
    return this.followed && shown === "hold" ? this.mode : shown;
  }
}
