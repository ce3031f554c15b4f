import { isDeepStrictEqual } from "node:util";
import type { Abilities, DeviceCommand, LeaseTimer, Report, SendOutcome } from "../../src/model/connector.js";
import { HOUR_MS, SECOND_MS } from "../../src/model/duration.js";
import { KINDS, type State } from "../../src/model/kinds.js";
import type { Driver, DriverContext } from "../driver.js";
import { Poller, SENSELESS } from "../http/poller.js";
import { dig } from "../payload.js";
import { PlugTimer } from "../plug-timer.js";
import { isAlmostAt, marked, namesIn } from "../reading.js";
import { identify, type ShellyApi, type Status } from "./api.js";
import { gen1Api } from "./gen1.js";
import { gen2Api } from "./gen2.js";
import { Rpc } from "./rpc.js";
import type { ShellyDevice } from "./settings.js";

const ABILITIES: Readonly<Record<ShellyDevice["kind"], Abilities>> = {
  plug: {},
  light: { offers: { on: {}, brightness: { min: 1 } } },
  thermostat: { offers: { setpoint: { min: 4, max: 30, step: 0.5 } } },
  cover: {},
  sensor: {},
};

/** A gateway repeats the last values of a valve that it no longer hears. After this long they are not fresh. */
const VALVE_SILENCE_MS = HOUR_MS;

class ShellyDriver implements Driver {
  private readonly timer: PlugTimer;
  private readonly poller: Poller;
  /** Known once it has said which generation it is. */
  private api: ShellyApi | undefined;
  private uptimeS: number | undefined;
  private sending = false;
  private abilities: Abilities | undefined;
  /** Every property that a status has held. */
  private readonly seen = new Set<string>();
  /** Where a cover was last sent. */
  private target: unknown;
  private lastHeard: { stamp: unknown; atMs: number } | undefined;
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
    this.target = params.position;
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
    const { device } = this;
    const api = this.api ?? (await this.identify(signal));
    this.api = api;
    const status = await api.status(signal);
    if (!status) throw SENSELESS;
    const { report, moving } = status;
    if (namesIn(report).length === 0)
      throw new Error(`it reports no ${device.kind} on this channel. Check "kind" and "channel"`);
    const restarted = Number(status.uptimeS) < Number(this.uptimeS);
    this.uptimeS = status.uptimeS;
    this.describe(api, report);
    if (device.kind === "plug" && !this.sending && !signal.aborted) await this.mendTimer(api, status, signal);
    // A cover on its way has not lost its position, and has not arrived either.
    if (moving && (report.unknown || isAlmostAt(report.state.position, this.target))) return [];
    return [marked(report, { retained: this.isOld(status), ...(restarted && { restarted }) })];
  }

  private describe(api: ShellyApi, report: Report): void {
    const { kind } = this.device;
    for (const name of namesIn(report)) this.seen.add(name);
    const reports = Object.keys(KINDS[kind].properties).filter(
      (name) => !KINDS[kind].properties[name]?.writable && this.seen.has(name),
    );
    const abilities = { ...ABILITIES[kind], ...api.abilities(), reports };
    if (!isDeepStrictEqual(abilities, this.abilities)) this.context.reporter.describe(abilities);
    this.abilities = abilities;
  }

  /** The gateway's clock may be wrong, so all that counts is whether its stamp moves. */
  private isOld({ heardAt }: Status): boolean {
    if (heardAt === undefined) return false;
    const nowMs = this.context.clock.monotonic();
    if (this.lastHeard?.stamp !== heardAt) this.lastHeard = { stamp: heardAt, atMs: nowMs };
    return nowMs - this.lastHeard.atMs > VALVE_SILENCE_MS;
  }

  private async identify(signal: AbortSignal): Promise<ShellyApi> {
    const identity = await identify(this.device.host, signal);
    return "gen" in identity ? this.connect() : gen1Api(this.device, identity.type);
  }

  private connect(): ShellyApi {
    const { device, context } = this;
    const { host, password, kind } = device;
    const rpc = context.shared(`shelly ${host}`, () => new Rpc(host, password, context.stopped));
    rpc.on("closed", () => this.poller.soon());
    rpc.on("unreadable", () => context.reporter.unreadable());
    const api = gen2Api(device, rpc);
    rpc.on("status", (changed) => {
      // A cover's push may lack its position or whether it still runs, and only both together tell.
      if (kind === "cover" && dig(changed, `cover:${device.channel ?? 0}`)) return this.poller.now();
      const report = api.readPush(changed);
      if (namesIn(report).length > 0) context.reporter.report(report);
    });
    return api;
  }
}

export function createDriver(device: ShellyDevice, context: DriverContext): Driver {
  return new ShellyDriver(device, context);
}
