import type { DeviceCommand, LeaseTimer, Report, SendOutcome } from "../../src/model/connector.js";
import { SECOND_MS } from "../../src/model/duration.js";
import type { KeyValueStore } from "../../src/model/key-value-store.js";
import { type Driver, type DriverContext, inSteps, SENT } from "../driver.js";
import { type Call, command, read } from "../http/client.js";
import { Poller, SENSELESS } from "../http/poller.js";
import { numberOf, parseRecord } from "../payload.js";
import { reportOf } from "../reading.js";
import { type Measured, modeOfFlow, Setpoint } from "./setpoint.js";
import type { SonnenDevice } from "./settings.js";

const MANUAL = "1";
const AUTOMATIC = { self_consumption: "2", time_of_use: "10" };

type Step = () => Promise<SendOutcome>;

/** Reads `/api/v2/status`. */
function readStatus(text: string): Partial<Measured> & { operatingMode?: string } {
  const status = parseRecord(text) ?? {};
  return {
    // `USOC` is the usable charge, and `Pac_total_W` is positive while it discharges.
    soc: numberOf(status.USOC),
    flowW: numberOf(status.Pac_total_W, -1),
    reserve: numberOf(status.BackupBuffer),
    operatingMode: numberOf(status.OperatingMode)?.toString(),
  };
}

function judgeSetpoint(text: string): SendOutcome {
  return text.trim() === "false" ? { status: "refused", detail: "The battery refused the setpoint." } : SENT;
}

class SonnenDriver implements Driver {
  private readonly poller: Poller;
  /** The last operating mode other than manual, by host. In manual mode the battery itself has forgotten it. */
  private readonly ownersModes: KeyValueStore<string> | undefined;
  private ownersMode: string;
  private mode = "auto";
  /** The power of a charge or discharge. The battery has no such setting, so it is kept here. */
  private powerW: number;
  private setpoint: Setpoint | undefined;
  private commanded = false;
  /** The `done` of a forced mode whose steps have not all gone through. */
  private incomplete: AbortSignal | undefined;

  constructor(
    private readonly device: SonnenDevice,
    context: DriverContext,
  ) {
    this.ownersModes = context.keyValues?.("sonnen_modes");
    this.ownersMode = this.ownersModes?.get(device.host) ?? AUTOMATIC[device.auto_mode];
    this.powerW = device.default_power_w;
    const offers = device.allow_no_watchdog ? undefined : { mode: { values: ["auto"] }, reserve: {} };
    context.reporter.describe({ offers, reports: ["soc", "flow_w"], pollMs: device.poll });
    this.poller = new Poller(
      { intervalMs: device.poll, quickestMs: SECOND_MS, read: (signal) => this.read(signal) },
      context,
    );
  }

  async send({ params }: DeviceCommand, done: AbortSignal): Promise<SendOutcome> {
    const running = this.mode === "auto" ? "auto" : (this.setpoint?.mode ?? this.mode);
    const powered = "power_w" in params && (running === "charge" || running === "discharge");
    const mode = params.mode === undefined ? (powered ? running : undefined) : String(params.mode);
    if (mode && mode !== "auto" && !this.device.allow_no_watchdog)
      return {
        status: "not_sent",
        detail: "It has no watchdog, so this needs allow_no_watchdog in its config.",
      };

    const powerW = Math.round(Number(params.power_w ?? this.setpoint?.powerW ?? this.powerW));
    const steps = mode ? this.stepsInto(mode, powerW, done) : [];
    if ("reserve" in params) steps.push(() => this.configure({ EM_USOC: String(params.reserve) }, done));
    this.commanded = true;
    this.incomplete = mode && mode !== "auto" ? done : undefined;
    return this.poller.around(done, async () => {
      const outcome = await inSteps(steps);
      if (outcome.status !== "sent") return outcome;
      this.incomplete = undefined;
      const next = mode ?? running;
      if (mode || "power_w" in params)
        this.setpoint = next === "auto" ? undefined : new Setpoint(next, powerW);
      if (next === "auto") this.powerW = powerW;
      return outcome;
    });
  }

  /** After a restart, the lease tells what the battery was last given. */
  sustain(timer: LeaseTimer | undefined): void {
    const { mode, power_w = this.powerW } = timer?.values ?? {};
    if (this.commanded || typeof mode !== "string" || mode === "auto") return;
    this.powerW = Number(power_w);
    this.setpoint = new Setpoint(mode, this.powerW, true);
  }

  private stepsInto(mode: string, powerW: number, done: AbortSignal): Step[] {
    if (mode === "auto") return [() => this.configure({ EM_OperatingMode: this.ownersMode }, done)];
    const point =
      (direction: string, watts: number): Step =>
      () =>
        command({ ...this.call(`setpoint/${direction}/${watts}`), method: "POST" }, done, judgeSetpoint);
    // The other direction is zeroed first. To hold is to zero both.
    const [other, main] = mode === "discharge" ? ["charge", "discharge"] : ["discharge", "charge"];
    return [
      () => this.configure({ EM_OperatingMode: MANUAL }, done),
      point(other, 0),
      point(main, mode === "hold" ? 0 : powerW),
    ];
  }

  private configure(body: object, done: AbortSignal): Promise<SendOutcome> {
    return command({ ...this.call("configurations"), method: "PUT", body }, done);
  }

  private call(path: string): Call {
    return { url: `http://${this.device.host}/api/v2/${path}`, headers: { "Auth-Token": this.device.token } };
  }

  private async read(signal: AbortSignal): Promise<Report[]> {
    const { operatingMode, soc, flowW, reserve } = readStatus(await read(this.call("status"), signal));
    if (operatingMode === undefined) throw SENSELESS;
    // A flow that happens to look right would confirm the command, and cut off its remaining steps.
    if (this.incomplete?.aborted === false) return [];
    if (operatingMode !== MANUAL) this.followAutomatic(operatingMode);
    else if (flowW !== undefined) this.followManual({ flowW, soc, reserve });
    // Only the flow tells one manual mode from another.
    const mode = operatingMode === MANUAL && flowW === undefined ? null : this.mode;
    const power_w = this.device.allow_no_watchdog ? this.powerW : undefined;
    return [reportOf({ mode, soc: soc ?? null, flow_w: flowW ?? null, reserve: reserve ?? null, power_w })];
  }

  private followManual(measured: Measured): void {
    this.mode = this.setpoint?.shownMode(measured) ?? modeOfFlow(measured.flowW);
    if (this.setpoint?.isReached(measured)) this.powerW = this.setpoint.powerW;
  }

  private followAutomatic(operatingMode: string): void {
    const { host } = this.device;
    this.ownersMode = operatingMode;
    if (this.ownersModes?.get(host) !== operatingMode) this.ownersModes?.putLater(host, operatingMode);
    // Right after a command it may not have switched yet. Later, someone has ended manual mode.
    if (this.mode !== "auto") this.setpoint = undefined;
    this.mode = "auto";
  }
}

export function createDriver(device: SonnenDevice, context: DriverContext): Driver {
  return new SonnenDriver(device, context);
}
