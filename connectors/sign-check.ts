import type { Clock } from "../src/model/clock.js";
import type { DeviceListener } from "../src/model/connector.js";

/** A battery's own estimate of its level jumps by a point or two. */
const TELLING_PERCENT = 3;
/** The flow must have pointed the wrong way for nine parts in ten of the energy that moved. */
const WRONG_SHARE = 0.9;
/** 50 Wh: more than standby losses, and less than 3 % of a small battery. */
const TELLING_WATT_MS = 50 * 3_600_000;

/** Compares one battery's flow with the way its level moves. */
class SignCheck {
  private flowW = 0;
  private sinceMs = 0;
  private startSoc: number | undefined;
  private inWattMs = 0;
  private outWattMs = 0;

  /** True when the level has moved against the flow. */
  observe({ soc, flow_w }: Record<string, unknown>, nowMs: number): boolean {
    const wattMs = Math.abs(this.flowW) * (nowMs - this.sinceMs);
    if (this.flowW > 0) this.inWattMs += wattMs;
    else this.outWattMs += wattMs;
    this.sinceMs = nowMs;
    if (typeof flow_w === "number") this.flowW = flow_w;
    if (typeof soc !== "number") return false;
    if (this.startSoc !== undefined && Math.abs(soc - this.startSoc) < TELLING_PERCENT) return false;

    const against = soc > (this.startSoc ?? soc) ? this.outWattMs : this.inWattMs;
    const disagrees =
      this.startSoc !== undefined &&
      against >= TELLING_WATT_MS &&
      against >= WRONG_SHARE * (this.inWattMs + this.outWattMs);
    [this.startSoc, this.inWattMs, this.outWattMs] = [soc, 0, 0];
    return disagrees;
  }
}

/** Warns, once for each battery, if its level rises while it says that it discharges, or the reverse. */
export function checkSigns(
  listener: DeviceListener,
  batteries: readonly string[],
  clock: Clock,
  warn: (device: string, message: string) => void,
): DeviceListener {
  const checks = new Map(batteries.map((id) => [id, new SignCheck()]));
  return {
    describe: (id, abilities) => listener.describe(id, abilities),
    reachable: (id) => listener.reachable(id),
    lost(id) {
      if (checks.has(id)) checks.set(id, new SignCheck());
      listener.lost(id);
    },
    report(id, report) {
      listener.report(id, report);
      if (!checks.get(id)?.observe(report.state, clock.monotonic())) return;
      checks.delete(id);
      warn(
        id,
        `The flow and the charge level of ${id} disagree. flow_w must be positive while it charges: ` +
          'if this battery counts the other way, set "invert: true" on flow_w in its config.',
      );
    },
  };
}
