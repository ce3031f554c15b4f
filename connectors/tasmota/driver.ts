import { every } from "../../src/model/clock.js";
import type { Abilities, DeviceCommand, LeaseTimer, Report, SendOutcome } from "../../src/model/connector.js";
import { HOUR_MS } from "../../src/model/duration.js";
import type { State } from "../../src/model/kinds.js";
import { type Driver, type DriverContext, inSteps, sentUnless } from "../driver.js";
import type { BrokerLink } from "../mqtt/link.js";
import { parseRecord } from "../payload.js";
import { PlugTimer } from "../plug-timer.js";
import { marked, namesIn, reportOf } from "../reading.js";
import { mirror, readMessage, readPower, type Setup } from "./messages.js";
import { type TasmotaDevice, topicStart } from "./settings.js";

/** A command's name, and its payload. */
type Order = readonly [string, string];

/** With `SetOption4 1`, an answer comes on the topic of its command and not on RESULT. */
const ANSWERS = ["RESULT", "STATE", "STATUS10", "DIMMER", "TIMEDPOWER", "SHUTTERINVERT"];
/** Its own reports can be turned off with `TelePeriod 0`, and its readings would then grow old. */
const ASK_EVERY_MS = HOUR_MS;

const ABILITIES: Readonly<Record<TasmotaDevice["kind"], Abilities>> = {
  // Until its firmware shows that it has the timer.
  plug: { failsSafe: false },
  light: { offers: { on: {}, brightness: { min: 1 } } },
  cover: { reports: [] },
  sensor: {},
};

class TasmotaDriver implements Driver {
  private readonly timer: PlugTimer;
  /** Old firmware has no `TimedPower`. */
  private hasTimer = false;
  private readonly setup: Setup = {};
  private offline = false;
  private commanding: AbortSignal | undefined;
  private onResult: ((state: Report["state"]) => void) | undefined;

  constructor(
    private readonly device: TasmotaDevice,
    private readonly link: BrokerLink,
    private readonly context: DriverContext,
  ) {
    this.timer = new PlugTimer(context.clock);
    const [status, telemetry] = [topicStart(device, "status"), topicStart(device, "telemetry")];
    const powers = [`POWER${device.channel}`, ...(device.channel === 1 ? ["POWER"] : [])];
    context.reporter.describe(ABILITIES[device.kind]);

    link.subscribe(`${telemetry}LWT`, (text, { retained }) => this.hearWill(text, retained));
    const topics = [...ANSWERS, ...powers].map((name) => status + name);
    for (const topic of [...topics, `${telemetry}STATE`, `${telemetry}SENSOR`])
      link.subscribe(topic, (text, { retained }) => this.hear(text, retained, topic.endsWith("/RESULT")));
    link.watch({ up: () => this.greet(), down: () => this.lose() });
    context.stopped.addEventListener(
      "abort",
      every(context.clock, ASK_EVERY_MS, () => this.askState()),
    );
  }

  async send({ params, timer }: DeviceCommand, done: AbortSignal): Promise<SendOutcome> {
    this.timer.follow(timer);
    this.commanding = done;
    const outcome = await inSteps(this.ordersFor(params).map((order) => () => this.order(order)));
    if (outcome.status !== "sent" || this.device.kind !== "plug") return outcome;
    return sentUnless(done, (object) => {
      this.onResult = ({ on }) => {
        // An answer carries no id, so this may also be a button press, and is no sure refusal.
        if (on === !params.on)
          object({ status: "unknown", detail: "It answered with its old state. PowerLock may be set." });
      };
    });
  }

  sustain(timer: LeaseTimer | undefined): void {
    this.timer.follow(timer);
    // Arming also switches, so it waits for the plug to say that it is already as the lease wants.
    if (this.hasTimer && this.timer.needsArming(timer?.values.on)) this.order(["STATE", ""]);
  }

  private ordersFor({ on, brightness, position }: State): Order[] {
    const { channel } = this.device;
    if (position !== undefined)
      return [[`ShutterPosition${channel}`, String(mirror(Number(position), this.setup))]];
    // Dimming switches a light on, so it goes first.
    const dim: Order[] = brightness === undefined ? [] : [["Dimmer", String(brightness)]];
    if (on === undefined) return dim;
    const word = on ? "ON" : "OFF";
    const power: Order = [`POWER${channel}`, word];
    if (!this.hasTimer) return [...dim, power];
    // A plain POWER leaves a timer running. It is cleared last, so that a lost command leaves it in place.
    const clear: Order = [`TimedPower${channel}`, ""];
    const timerMs = this.timer.arm(on);
    return timerMs === undefined ? [power, clear] : [clear, [`TimedPower${channel}`, `${timerMs},${word}`]];
  }

  private order([name, payload]: Order): SendOutcome {
    return this.link.command(topicStart(this.device, "command") + name, payload);
  }

  /** With no index, `TimedPower` only lists the timers. With no payload, `ShutterInvert` only asks. */
  private greet(): void {
    const { kind, channel } = this.device;
    if (kind === "plug") this.order(["TimedPower", ""]);
    if (kind === "cover") this.order([`ShutterInvert${channel}`, ""]);
    this.askState();
  }

  /** By itself it reports only every five minutes. */
  private askState(): void {
    this.order(["STATE", ""]);
    this.order(["STATUS", "10"]);
  }

  private lose(why?: string): void {
    this.timer.forget();
    this.offline = why !== undefined;
    this.context.reporter.lost(why);
  }

  private hearWill(text: string, retained: boolean): void {
    const { online, offline } = this.device.words;
    if (text === offline) this.lose("the broker has lost it");
    if (text !== online || retained) return;
    // A quick reboot leaves no last will, only this.
    this.lose();
    this.greet();
  }

  private hear(text: string, retained: boolean, isResult: boolean): void {
    const { device, context } = this;
    const on = readPower(text, device);
    const message = on === undefined ? parseRecord(text) : { [`POWER${device.channel}`]: text };
    if (!message && text !== "") context.reporter.unreadable();
    if (!message || (retained && this.offline)) return;
    this.learnSetup(message);
    // What the broker has kept arrives before the answers that say how to read it.
    if (retained && device.kind === "cover" && this.setup.inverted === undefined) return;
    const report = reportOf(readMessage(message, device, this.setup));
    const { state } = report;
    if (namesIn(report).length === 0) return;
    const dimmedByUs = this.commanding?.aborted === false && "brightness" in state;
    context.reporter.report(marked(report, { retained, origin: dimmedByUs ? "device" : undefined }));
    if (isResult && Object.keys(message).length === 1) this.onResult?.(state);
    if (!retained && this.hasTimer && "on" in state) this.mendTimer(state);
  }

  private learnSetup(message: Record<string, unknown>): void {
    const { device, context, setup } = this;
    if ("TimedPower" in message && device.kind === "plug" && !this.hasTimer) {
      this.hasTimer = true;
      context.reporter.describe({ failsSafe: true });
    }
    // Only its whole state lists every output. A light counts as one, and draws nothing through the meter.
    setup.severalRelays ||= "POWER1" in message && ("Dimmer" in message ? "POWER3" : "POWER2") in message;
    const invert = message[`ShutterInvert${device.channel}`];
    if (invert === 0 || invert === 1) setup.inverted = invert === 1;
  }

  private mendTimer({ on }: Report["state"]): void {
    if (typeof on === "boolean" && this.timer.needsArming(on)) {
      for (const order of this.ordersFor({ on })) this.order(order);
    } else if (this.timer.isOvertaken(on)) {
      this.timer.forget();
      this.order([`TimedPower${this.device.channel}`, ""]);
    }
  }
}

export async function createDriver(device: TasmotaDevice, context: DriverContext): Promise<Driver> {
  return new TasmotaDriver(device, await context.broker(device.broker), context);
}
