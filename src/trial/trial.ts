import { bearsOut, effectOf, forcedDirection, type ModeEffects } from "../model/battery-flow.js";
import { type Clock, waitAtMost } from "../model/clock.js";
import type { Device, HomeView } from "../model/device.js";
import type { DoorClient } from "../model/door.js";
import { SECOND_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import type { Policy } from "../model/policy.js";
import { settable } from "../model/settable.js";
import { TRIAL_LEASE, type TrialResult, type TrialStep } from "../model/trial.js";

/** A mode that forces a flow goes last, so that the return to `auto` can be seen too. */
const ORDER = ["hold", "discharge", "charge"];
const PATIENCE_MS = 120 * SECOND_MS;
/** Longer than a poll, so that one stray reading proves nothing. */
const STEADY_MS = 15 * SECOND_MS;
const LOOK_MS = SECOND_MS;
/** How far from its present flow a battery is asked to go. */
const STRIDE_W = 1000;
/** Losses, and the difference between the AC and the DC side. */
const TOLERANCE_W = 350;
/** Outside these levels a battery may rightly refuse to charge or to discharge. */
const [LOWEST_SOC, HIGHEST_SOC] = [20, 90];
/** Room above its reserve for the discharge. */
const MARGIN_PERCENT = 5;

export interface TrialParts {
  clock: Clock;
  home: HomeView;
  /** The door, as the person who asked. */
  door: DoorClient;
  policy: Policy | undefined;
  effects: ModeEffects | undefined;
  /** Ends the trial's leases and holds, so that the door sends the battery back. */
  release(): Promise<void>;
}

/** What to ask for in one mode, and which flow would bear it out. */
interface Attempt {
  mode: string;
  powerW?: number;
  isForced: boolean;
  fits(flowW: number): boolean;
}

function flowWords(flowW: number | undefined): string {
  if (flowW === undefined) return "gave no flow";
  const watts = Math.round(Math.abs(flowW));
  return watts === 0 ? "rested" : `${flowW > 0 ? "charged" : "discharged"} at ${watts} W`;
}

/** Takes one battery through its modes as a person would, and compares the measured flow with what each should do. */
export class Trial {
  constructor(
    private readonly id: string,
    private readonly parts: TrialParts,
    private readonly gone: AbortSignal,
  ) {}

  /** Throws a `CallError` if the battery is in no state to be tried. */
  async run(): Promise<TrialResult> {
    const { device, restingW } = this.ready();
    const attempts = ORDER.filter((mode) => device.properties.mode?.values?.includes(mode)).map((mode) =>
      this.attemptOf(mode, device, restingW),
    );
    const steps: TrialStep[] = [];
    let last: Attempt | undefined;
    try {
      for (last of attempts) {
        const step = await this.attempt(last, restingW);
        steps.push(step);
        if (step.finding === "failed" || step.finding === "disagreed") break;
      }
    } finally {
      await this.parts.release();
    }
    const wasDriven = last?.isForced && steps.at(-1)?.finding === "agreed";
    steps.push(await this.comeBack(wasDriven ? last : undefined));
    // A hold cannot be shown while the house needs nothing. A forced flow can, and must.
    const isSettled = ({ finding }: TrialStep, index: number): boolean =>
      finding === "agreed" || (finding === "unclear" && !attempts[index]?.isForced);
    const isShown = steps.slice(0, -1).some(({ finding }) => finding === "agreed");
    return { passed: isShown && steps.every(isSettled), steps };
  }

  private ready(): { device: Device; restingW: number } {
    const { id } = this;
    const device = this.parts.home.device(id);
    const refuse = (why: string): CallError => new CallError("conflict", `${why} Nothing was sent.`);
    if (!device) throw new CallError("not_found", `There is no device ${JSON.stringify(id)}.`);
    if (device.kind !== "battery")
      throw refuse(`${id} is a ${device.kind}, and only a battery can be tried.`);
    if (!device.available) throw refuse(`${id} is unavailable.`);
    const { mode, soc, flow_w, reserve = 0 } = device.state;
    if (!ORDER.some((one) => device.properties.mode?.values?.includes(one)))
      throw refuse(`${id} offers no forced mode. Its modes may need allow_no_watchdog.`);
    if (typeof flow_w !== "number") throw refuse(`${id} reports no flow to judge it by.`);
    if (mode !== "auto")
      throw refuse(`${id} must be in auto at the start, and is in ${mode ?? "an unknown mode"}.`);
    const lowestSoc = Math.max(LOWEST_SOC, Math.ceil(Number(reserve)) + MARGIN_PERCENT);
    if (lowestSoc > HIGHEST_SOC)
      throw refuse(`${id} keeps a reserve of ${reserve} %. Lower that for the trial.`);
    if (typeof soc === "number" && (soc < lowestSoc || soc > HIGHEST_SOC))
      throw refuse(`${id} is ${soc} % full. Try it between ${lowestSoc} and ${HIGHEST_SOC} %.`);
    return { device, restingW: flow_w };
  }

  private attemptOf(mode: string, device: Device, restingW: number): Attempt {
    const effect = effectOf(mode, this.parts.effects);
    const direction = forcedDirection(effect);
    const bound = settable(device, this.parts.policy).power_w;
    const inKind = { mode, isForced: direction !== 0, fits: (flowW: number) => bearsOut(effect, flowW) };
    if (direction === 0 || !bound) return inKind;
    const wantedW = Math.round((Math.max(0, direction * restingW) + STRIDE_W) / 100) * 100;
    const powerW = Math.min(Math.max(wantedW, bound.min ?? 0), bound.max ?? Infinity);
    const fits = (flowW: number): boolean =>
      inKind.fits(flowW) && Math.abs(direction * flowW - powerW) <= TOLERANCE_W;
    return { ...inKind, powerW, fits };
  }

  private async attempt({ mode, powerW, isForced, fits }: Attempt, restingW: number): Promise<TrialStep> {
    const params = { mode, ...(powerW !== undefined && { power_w: powerW }) };
    const result = await this.parts.door.submit({
      action: "battery.set",
      device: this.id,
      params,
      for: TRIAL_LEASE,
    });
    if (result.outcome !== "executed") {
      // A card that someone approved later would force the battery with nobody watching.
      if (result.approval_id) await this.parts.door.withdrawCard(result.approval_id);
      return { mode, finding: "failed", detail: result.detail };
    }
    const agreed = await this.staysSo(mode, fits);
    const asked = powerW === undefined ? "It" : `Asked for ${powerW} W, it`;
    const detail = `${asked} ${flowWords(this.flowW())}.`;
    if (this.gone.aborted || this.state().mode !== mode)
      return { mode, finding: "failed", detail: "It left that mode, or the trial was stopped." };
    if (!agreed) return { mode, finding: "disagreed", detail };
    if (!fits(restingW)) return { mode, finding: "agreed", detail };
    const advice = isForced ? " Try again when it rests." : "";
    return { mode, finding: "unclear", detail: `${detail} It ${flowWords(restingW)} in auto too.${advice}` };
  }

  private async comeBack(driven: Attempt | undefined): Promise<TrialStep> {
    // With no power to aim at, a forced flow looks like the battery's own.
    const isFree = await this.staysSo("auto", (flowW) => driven?.powerW === undefined || !driven.fits(flowW));
    if (this.state().mode !== "auto")
      return {
        mode: "auto",
        finding: "failed",
        detail: "It has not gone back yet. It is asked until it does.",
      };
    return {
      mode: "auto",
      finding: isFree ? "agreed" : "disagreed",
      detail: `It ${flowWords(this.flowW())}.`,
    };
  }

  /** Whether the battery comes to be in a mode with a fitting flow, and stays so. */
  private async staysSo(mode: string, fits: (flowW: number) => boolean): Promise<boolean> {
    const { clock } = this.parts;
    const endsMs = clock.monotonic() + PATIENCE_MS;
    let sinceMs = clock.monotonic();
    while (clock.monotonic() < endsMs && !this.gone.aborted) {
      const flowW = this.flowW();
      if (this.state().mode !== mode || flowW === undefined || !fits(flowW)) sinceMs = clock.monotonic();
      else if (clock.monotonic() - sinceMs >= STEADY_MS) return true;
      await waitAtMost(clock, LOOK_MS, new Promise(() => {}), this.gone);
    }
    return false;
  }

  /** Empty while it is unavailable, since its last values prove nothing. */
  private state(): Device["state"] {
    const device = this.parts.home.device(this.id);
    return device?.available ? device.state : {};
  }

  private flowW(): number | undefined {
    const { flow_w } = this.state();
    return typeof flow_w === "number" ? flow_w : undefined;
  }
}
