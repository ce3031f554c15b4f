import type { Connector, DeviceListener, SendOutcome } from "../../src/model/connector.js";
import type { Dice } from "./dice.js";
import { DEVICES, MINUTE_MS, type Values } from "./terms.js";

const REPORT_EVERY_MS = 4 * MINUTE_MS;

interface Message {
  dueMs: number;
  deliver(): void;
}

/** The devices and the broker between them and the daemon. Messages are lost, late and repeated, but keep their order. */
export class Network {
  readonly states = Object.fromEntries(Object.entries(DEVICES).map(([id, { state }]) => [id, { ...state }]));
  /** How likely each message is to meet a fault. */
  trouble = 0;
  private connected = true;
  private nowMs = 0;
  private reportedAtMs = 0;
  private listener: DeviceListener | undefined;
  private readonly lines = new Map<string, Message[]>();

  constructor(private readonly dice: Dice) {}

  /** `onCommand` hears each command as it leaves, and says whether the daemon lived to send it. */
  connector(onCommand: (device: string, params: Values, refused: boolean) => boolean): Connector {
    return {
      start: async (listener) => {
        this.listener = listener;
        this.replayRetained();
      },
      send: async (device, { params }): Promise<SendOutcome> => {
        if (!this.connected) return { status: "not_sent", detail: "The broker is away." };
        const refused = this.dice.chance(this.trouble / 4);
        if (!onCommand(device, params, refused)) return { status: "not_sent", detail: "It has crashed." };
        if (refused) return { status: "refused", detail: "It said no." };
        this.carry(`to ${device}`, () => this.change(device, params));
        return this.dice.chance(this.trouble / 4)
          ? { status: "unknown", detail: "A reset." }
          : { status: "sent" };
      },
      stop: async () => {},
    };
  }

  hangUp() {
    this.listener = undefined;
    for (const id of Object.keys(this.states)) this.lines.delete(`from ${id}`);
  }

  setConnected(connected: boolean) {
    if (connected === this.connected) return;
    this.connected = connected;
    this.lines.clear();
    for (const id of Object.keys(this.states)) this.listener?.lost(id);
    this.replayRetained();
  }

  /** At the device itself: a command that has arrived, a hand on the dial, or a reading. */
  change(device: string, values: Values) {
    const state = { ...Object.assign(this.states[device] as Values, values) };
    const repeats = this.dice.chance(this.trouble) ? 2 : 1;
    for (let sent = 0; sent < repeats; sent++)
      this.carry(`from ${device}`, () => this.listener?.report(device, { state }));
  }

  advance(durationMs: number) {
    this.nowMs += durationMs;
    for (const line of this.lines.values()) this.drain(line);
    if (this.nowMs - this.reportedAtMs < REPORT_EVERY_MS) return;
    this.reportedAtMs = this.nowMs;
    for (const id of Object.keys(this.states)) this.change(id, {});
  }

  private replayRetained() {
    if (!this.connected) return;
    for (const [id, state] of Object.entries(this.states))
      this.listener?.report(id, { state: { ...state }, retained: true });
  }

  private carry(name: string, deliver: () => void) {
    if (!this.connected || this.dice.chance(this.trouble)) return;
    const line = this.lines.get(name) ?? [];
    this.lines.set(name, line);
    const lateMs = this.dice.chance(this.trouble) ? this.dice.between(1, MINUTE_MS) : 0;
    line.push({ dueMs: this.nowMs + lateMs, deliver });
    queueMicrotask(() => this.drain(line));
  }

  private drain(line: Message[]) {
    while (line[0] && line[0].dueMs <= this.nowMs) line.shift()?.deliver();
  }
}
