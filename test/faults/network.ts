import type { Connector, DeviceListener, Report, SendOutcome } from "../../src/model/connector.js";
import { type Cause, type Command, drawQuirks, POLL_MS, TrueDevice } from "./device.js";
import type { Dice } from "./dice.js";
import { Hearsay, type News } from "./hearsay.js";
import { type Devices, MINUTE_MS, type Values } from "./terms.js";

const REPORT_EVERY_MS = 4 * MINUTE_MS;

interface Message {
  dueMs: number;
  deliver(): void;
}

/** The devices and the broker between them and the daemon. Messages are lost, late and repeated, but keep their order. */
export class Network {
  /** How likely each message is to meet a fault. */
  trouble = 0;
  /** Wraps the delivery of each report. */
  onReport = (_device: string, _news: News[], deliver: () => void) => deliver();
  nowMs = 0;
  private connected = true;
  private reportedAtMs = 0;
  private listener: DeviceListener | undefined;
  private readonly nodes = new Map<string, { device: TrueDevice; hearsay: Hearsay }>();
  private readonly lines = new Map<string, Message[]>();
  /** What the devices will do by themselves. */
  private plans: Message[] = [];

  constructor(
    private readonly dice: Dice,
    devices: Devices,
  ) {
    for (const [id, { kind, state }] of Object.entries(devices)) {
      const device = new TrueDevice({ ...state }, drawQuirks(dice, kind), () => this.nowMs);
      this.nodes.set(id, { device, hearsay: new Hearsay(device) });
    }
  }

  device(id: string) {
    return this.node(id).device;
  }

  states() {
    return Object.fromEntries([...this.nodes].map(([id, { device }]) => [id, { ...device.state }]));
  }

  /** Whether a command would reach it now, and no bridge has hidden a lost one from the daemon. */
  isInReach(id: string) {
    const { device, hearsay } = this.node(id);
    const isBusy = this.lines.get(`to ${id}`)?.length || this.lines.get(`from ${id}`)?.length;
    const isHidden = device.quirks.bridged && hearsay.shown.on !== device.state.on;
    return this.connected && this.trouble === 0 && device.powered && !isBusy && !isHidden;
  }

  /** `onCommand` hears each command as it leaves, and says whether the daemon lived to send it. */
  connector(onCommand: (device: string, params: Values, refused: boolean) => boolean): Connector {
    return {
      start: async (listener) => {
        this.hangUp();
        this.listener = listener;
        for (const [id, { device }] of this.nodes) {
          const abilities = device.abilities();
          if (abilities) listener.describe(id, abilities);
        }
        this.replayRetained();
      },
      send: async (id, { params }): Promise<SendOutcome> => {
        if (!this.connected) return { status: "not_sent", detail: "The broker is away." };
        const refused = this.dice.chance(this.trouble / 4);
        if (!onCommand(id, params, refused)) return { status: "not_sent", detail: "It has crashed." };
        if (refused) return { status: "refused", detail: "It said no." };
        const command = this.node(id).hearsay.sent(params, this.nowMs);
        this.carry(`to ${id}`, () => this.arrive(id, command));
        return this.dice.chance(this.trouble / 4)
          ? { status: "unknown", detail: "A reset." }
          : { status: "sent" };
      },
      stop: async () => {},
    };
  }

  ageCommands(byMs: number) {
    for (const { hearsay } of this.nodes.values()) hearsay.age(byMs);
  }

  hangUp() {
    this.listener = undefined;
    for (const id of this.nodes.keys()) this.lines.delete(`from ${id}`);
  }

  setConnected(connected: boolean) {
    if (connected === this.connected) return;
    this.connected = connected;
    this.lines.clear();
    this.replayRetained();
  }

  /** At the device itself: a hand on the dial, another controller, or a reading. */
  change(id: string, values: Values, cause: Cause) {
    if (!this.device(id).powered) return;
    this.device(id).set(values, cause);
    this.announce(id);
  }

  /** The device reports. `slips` are values that it gets wrong this once. */
  announce(id: string, slips: Values = {}, afterMs = 0) {
    const device = this.device(id);
    if (!device.powered) return;
    const [state, upTo] = [{ ...device.says(), ...slips }, device.changes.length];
    const repeats = this.dice.chance(this.trouble) ? 2 : 1;
    for (let sent = 0; sent < repeats; sent++)
      this.carry(`from ${id}`, () => this.show(id, { state }, upTo), afterMs);
  }

  /** It loses power, and boots with these values. Some connectors then replay its old state before it speaks. */
  dip(id: string, { awayMs, boots, replays }: { awayMs: number; boots: Values; replays: boolean }) {
    const { device, hearsay } = this.node(id);
    if (!device.powered) return;
    device.powered = false;
    this.lines.delete(`from ${id}`);
    this.listener?.lost(id);
    this.plan(awayMs, () => {
      device.powered = true;
      device.set(boots, "boot");
      if (replays && this.connected) {
        hearsay.replayedMs = this.nowMs;
        this.listener?.report(id, { state: { ...hearsay.shown }, retained: true });
      }
      this.announce(id, {}, replays ? 1 : 0);
    });
  }

  advance(durationMs: number) {
    this.nowMs += durationMs;
    for (const line of this.lines.values()) this.drain(line);
    const due = this.plans.filter(({ dueMs }) => dueMs <= this.nowMs);
    this.plans = this.plans.filter((plan) => !due.includes(plan));
    for (const { deliver } of due) deliver();
    if (this.nowMs - this.reportedAtMs < REPORT_EVERY_MS) return;
    this.reportedAtMs = this.nowMs;
    for (const id of this.nodes.keys()) this.announce(id);
  }

  private node(id: string) {
    const node = this.nodes.get(id);
    if (!node) throw new Error(`The house has no ${id}.`);
    return node;
  }

  private arrive(id: string, command: Command) {
    const device = this.device(id);
    if (!device.powered) return;
    if (device.quirks.bridged) {
      this.carry(`from ${id}`, () => this.show(id, { state: command.params, bridgeOnly: true }, 0));
      if (this.dice.chance(this.trouble)) {
        for (const property of Object.keys(command.params))
          device.changes.push({ property, cause: "lost_write", atMs: this.nowMs, command });
        return;
      }
    }
    const before = { ...device.state };
    const sideEffect = device.take(command);
    this.announce(id);
    if (sideEffect)
      this.plan(POLL_MS / 2, () => {
        sideEffect();
        this.announce(id);
      });
    if (device.rivalRounds-- > 0) this.plan(1000, () => this.change(id, before, "rival"));
  }

  private show(id: string, report: Report, upTo: number) {
    if (!this.listener) return;
    const news = this.node(id).hearsay.hear(report.state, upTo, this.nowMs);
    const origin = news.some(({ cause }) => cause === "rival") ? "device" : undefined;
    this.onReport(id, news, () => this.listener?.report(id, { ...report, origin }));
  }

  private replayRetained() {
    for (const [id, { device }] of this.nodes) {
      if (this.connected && device.powered)
        this.show(id, { state: device.says(), retained: true }, device.changes.length);
      else this.listener?.lost(id);
    }
  }

  private plan(afterMs: number, deliver: () => void) {
    this.plans.push({ dueMs: this.nowMs + afterMs, deliver });
  }

  private carry(name: string, deliver: () => void, afterMs = 0) {
    if (!this.connected || this.dice.chance(this.trouble)) return;
    const line = this.lines.get(name) ?? [];
    this.lines.set(name, line);
    const lateMs = this.dice.chance(this.trouble) ? this.dice.between(1, MINUTE_MS) : 0;
    line.push({ dueMs: this.nowMs + afterMs + lateMs, deliver });
    queueMicrotask(() => this.drain(line));
  }

  private drain(line: Message[]) {
    while (line[0] && line[0].dueMs <= this.nowMs) line.shift()?.deliver();
  }
}
