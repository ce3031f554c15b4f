import type { Abilities, DeviceCommand, LeaseTimer, Report, SendOutcome } from "../../src/model/connector.js";
import { SECOND_MS } from "../../src/model/duration.js";
import type { State } from "../../src/model/kinds.js";
import type { Driver, DriverContext } from "../driver.js";
import { Poller } from "../http/poller.js";
import { PlugTimer } from "../plug-timer.js";
import { identify, type ShellyApi, type Status } from "./api.js";
import { gen1Api } from "./gen1.js";
import { channelOf, gen2Api, readGen2 } from "./gen2.js";
import { Rpc } from "./rpc.js";
import type { ShellyDevice } from "./settings.js";

const ABILITIES: Readonly<Record<ShellyDevice["kind"], Abilities>> = {
  plug: { failsSafe: true },
  light: { offers: { on: {}, brightness: { min: 1 } } },
  thermostat: { offers: { setpoint: { min: 4, max: 30, step: 0.5 } } },
  cover: {},
  sensor: {},
};

class ShellyDriver implements Driver {
  private readonly timer: PlugTimer;
  private readonly poller: Poller;
  /** Known once it has said which generation it is. */
  private api: ShellyApi | undefined;
  private sending = false;
  /** The length of the last timer that we armed, and whether a later command should have cleared it. */
  private ours: { lengthS: number; cleared: boolean } | undefined;

  constructor(
    private readonly device: ShellyDevice,
    private readonly context: DriverContext,
  ) {
    context.reporter.describe(ABILITIES[device.kind]);
    this.timer = new PlugTimer(context.clock);
    this.poller = new Poller({ intervalMs: device.poll, read: (signal) => this.read(signal) }, context);
  }

  async send({ params, timer }: DeviceCommand, done: AbortSignal): Promise<SendOutcome> {
    const { api } = this;
    if (!api) return { status: "not_sent", detail: "The Shelly has not answered yet." };
    this.timer.follow(timer);
    this.sending = true;
    return this.poller.around(done, () =>
      this.set(api, params, done).finally(() => {
        this.sending = false;
      }),
    );
  }

  sustain(timer: LeaseTimer | undefined): void {
    this.timer.follow(timer);
    if (this.api && !this.sending && this.timer.needsArming(timer?.values.on)) this.poller.now();
  }

  private async set(api: ShellyApi, params: State, signal: AbortSignal): Promise<SendOutcome> {
    const timerMs = this.device.kind === "plug" ? this.timer.arm(params.on) : undefined;
    const lengthS = timerMs && Math.ceil(timerMs / SECOND_MS);
    if (lengthS) this.ours = { lengthS, cleared: false };
    const outcome = await api.set(params, lengthS, signal);
    if (!lengthS && this.ours && outcome.status === "sent") this.ours.cleared = true;
    return outcome;
  }

  private async mendTimer(api: ShellyApi, { report, timerS }: Status, signal: AbortSignal): Promise<void> {
    const { on } = report.state;
    // Shelly's docs do not say that a plain command clears the timer, so that is checked.
    if (this.ours?.cleared && timerS === this.ours.lengthS)
      this.context.reporter.warnOnce("has kept the timer of an ended lease, and will switch by itself");
    if (timerS === undefined) this.timer.forget();
    // Arming also switches, so it is done only to a plug that is already as the lease wants.
    if (this.timer.needsArming(on)) await this.set(api, { on: Boolean(on) }, signal);
  }

  private async read(signal: AbortSignal): Promise<Report[]> {
    const { device, context } = this;
    const api =
      this.api ?? ("gen" in (await identify(device.host, signal)) ? this.connect() : gen1Api(device));
    this.api = api;
    const status = await api.status(signal);
    if (!status) {
      context.reporter.unreadable();
      return [];
    }
    if (Object.keys(status.report.state).length === 0)
      throw new Error(`it reports no ${device.kind} on this channel. Check "kind" and "channel"`);
    if (device.kind === "plug" && !this.sending && !signal.aborted) await this.mendTimer(api, status, signal);
    return [status.report];
  }

  private connect(): ShellyApi {
    const { device, context } = this;
    const { host, password, kind } = device;
    const rpc = context.shared(`shelly ${host}`, () => new Rpc(host, password, context.stopped));
    rpc.on("closed", () => this.poller.soon());
    rpc.on("unreadable", () => context.reporter.unreadable());
    rpc.on("status", (changed) => {
      const { report } = readGen2(changed, kind, channelOf(device));
      if (Object.keys(report.state).length > 0) context.reporter.report(report);
    });
    return gen2Api(device, rpc);
  }
}

export function createDriver(device: ShellyDevice, context: DriverContext): Driver {
  return new ShellyDriver(device, context);
}
