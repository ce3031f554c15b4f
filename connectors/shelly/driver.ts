import type { Abilities, DeviceCommand, LeaseTimer, Report, SendOutcome } from "../../src/model/connector.js";
import { SECOND_MS } from "../../src/model/duration.js";
import type { State } from "../../src/model/kinds.js";
import type { Driver, DriverContext } from "../driver.js";
import { Poller } from "../http/poller.js";
import { PlugTimer } from "../plug-timer.js";
import { identify, type ShellyApi } from "./api.js";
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

  private set(api: ShellyApi, params: State, signal: AbortSignal): Promise<SendOutcome> {
    const timerMs = this.device.kind === "plug" ? this.timer.arm(params.on) : undefined;
    return api.set(params, timerMs && Math.ceil(timerMs / SECOND_MS), signal);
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
    if (device.kind === "plug" && !this.sending && !signal.aborted) {
      const { on } = status.report.state;
      if (!status.timerRuns) this.timer.forget();
      // Arming also switches, so it is done only to a plug that is already as the lease wants.
      if (this.timer.needsArming(on)) await this.set(api, { on: Boolean(on) }, signal);
    }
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
