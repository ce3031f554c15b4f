import type { SendOutcome } from "../../src/model/connector.js";
import type { State } from "../../src/model/kinds.js";
import { inSteps, notSent, SENT } from "../driver.js";
import { type Climate, hvacModeFor } from "./climate.js";
import { type Entity, isKnown, listOf, numberOf, type Remote, type ServiceCall } from "./entity.js";

/** In such a unit, a setpoint meant for one mode would drive another the wrong way, or replace its target. */
function isReversible(entity: Entity): boolean {
  const modes = listOf(entity, "hvac_modes");
  return modes.includes("heat_cool") || (modes.includes("cool") && modes.includes("heat"));
}

/**
 * One command to a climate entity. Most integrations ignore the `hvac_mode` of `set_temperature`, some take no
 * temperature while off, and some keep one for each mode. None of them says so, so one order has to suit all.
 */
export class ClimateCommand {
  constructor(
    private readonly climate: Climate,
    private readonly before: Entity,
    private readonly params: State,
    private readonly remote: Remote,
  ) {}

  async send(): Promise<SendOutcome> {
    const { before, remote } = this;
    const { mode, ...setpoints } = this.params;
    const hvacMode = mode === undefined ? before.state : hvacModeFor(before, mode);
    if (!hvacMode) return notSent(`${before.entity_id} has no mode "${mode}".`);
    if (Object.keys(setpoints).length === 0) return remote.finish(this.modeCall(hvacMode));

    const data = this.temperatures(hvacMode, before);
    if (typeof data === "string") return notSent(data);
    if (mode === undefined) return remote.finish(this.temperatureCall(data));
    if (hvacMode === "off") return this.stop();
    if (hvacMode !== before.state) return this.start(hvacMode, data);
    return inSteps([
      () => remote.prepare(this.temperatureCall(data)),
      () => remote.finish(this.modeCall(hvacMode)),
    ]);
  }

  /** The setpoint goes first, and again if the new mode does not show it. */
  private async start(hvacMode: string, data: Record<string, number>): Promise<SendOutcome> {
    const { before, remote } = this;
    const paused = await this.pause();
    if (paused.status === "unknown") await this.takeBack(false);
    if (paused.status !== "sent") return paused;

    // It may be refused for the old mode's sake, so only the second try counts.
    const first = await remote.prepare(this.temperatureCall({ ...data, hvac_mode: hvacMode }));
    const switched = await this.enter(hvacMode);
    const outcome = switched.status === "sent" ? await this.ensureSetpoints(hvacMode, data) : switched;
    if (outcome.status === "sent") return outcome;

    const isUntouched = first.status === "refused" && switched.status === "refused";
    if (isUntouched && this.now.state === before.state) return outcome;
    await this.takeBack(first.status !== "refused" && first.status !== "not_sent");
    return { status: "unknown", detail: `Only a part went through. ${outcome.detail}` };
  }

  /** It must not be left off, nor running towards a setpoint that was meant for another mode. */
  private async takeBack(hasNewSetpoint: boolean): Promise<void> {
    const { before, remote } = this;
    await remote.takeBack(this.modeCall(isKnown(before) ? before.state : "off"));
    const earlier = this.climate.shownTemperatures(before);
    if (!hasNewSetpoint || !earlier) return;
    await remote.takeBack(this.temperatureCall(earlier));
    if (before.state === "off" && this.now.state !== "off") await remote.takeBack(this.modeCall("off"));
  }

  /** Many take no setpoint once they are off, and some start when they get one. It ends off whatever fails. */
  private async stop(): Promise<SendOutcome> {
    await this.pause();
    const data = this.temperatures("off", this.now);
    const set =
      typeof data === "string" ? notSent(data) : await this.remote.prepare(this.temperatureCall(data));
    const stopped = await this.remote.finish(this.modeCall("off"));
    const failed = stopped.status === "sent" ? set : stopped;
    return failed.status === "sent" ? SENT : { status: "unknown", detail: failed.detail };
  }

  private async pause(): Promise<SendOutcome> {
    const canPause = isReversible(this.before) && hvacModeFor(this.before, "off");
    return canPause ? this.enter("off") : SENT;
  }

  private async enter(hvacMode: string): Promise<SendOutcome> {
    const isThere = (): boolean => this.now.state === hvacMode;
    if (isThere()) return SENT;
    const outcome = await this.remote.prepare(this.modeCall(hvacMode));
    if (outcome.status === "sent") await this.remote.settle(isThere);
    return outcome;
  }

  private async ensureSetpoints(hvacMode: string, asked: Record<string, number>): Promise<SendOutcome> {
    const { now } = this;
    if (now.state !== hvacMode) return this.remote.finish(this.temperatureCall(asked));
    // Only now does the entity show how this mode keeps its target.
    const data = this.temperatures(hvacMode, now);
    if (typeof data === "string") return notSent(data);
    const isShown = Object.entries(data).every(([name, degrees]) => numberOf(now, name) === degrees);
    return isShown ? SENT : this.remote.finish(this.temperatureCall(data));
  }

  private get now(): Entity {
    return this.remote.snapshot.entities.get(this.before.entity_id) ?? this.before;
  }

  private temperatures(hvacMode: string, entity: Entity): Record<string, number> | string {
    return this.climate.temperatures(entity, hvacMode, this.params, this.remote.snapshot.fahrenheit);
  }

  private modeCall(hvac_mode: string): ServiceCall {
    return { entity: this.before.entity_id, service: "set_hvac_mode", data: { hvac_mode } };
  }

  private temperatureCall(data: Record<string, unknown>): ServiceCall {
    return { entity: this.before.entity_id, service: "set_temperature", data };
  }
}
