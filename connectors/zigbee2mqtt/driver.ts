import type { Cancel } from "../../src/model/clock.js";
import type { DeviceCommand, SendOutcome } from "../../src/model/connector.js";
import { type Driver, type DriverContext, sentUnless } from "../driver.js";
import type { BrokerLink } from "../mqtt/link.js";
import { parseRecord } from "../payload.js";
import type { Binding, Message } from "./binding.js";
import { Bridge, saysOnline } from "./bridge.js";
import { commandFor } from "./command.js";
import type { ListedDevice } from "./device-list.js";
import { EchoTracker } from "./echo-tracker.js";
import { abilitiesOf, type Layout, layoutOf } from "./exposes.js";
import { QUIRKS, type QuirkTable, quirksOf } from "./quirks.js";
import { Reader } from "./reader.js";
import type { Zigbee2mqttDevice } from "./settings.js";

/** Keys that differ in every message. */
const CLOCK_KEYS = ["last_seen", "elapsed"];
/** How long after its start the bridge may still be sending its cache. */
const CACHE_REPLAY_MS = 10_000;

function newsIn(message: Message, previous: Message): string[] {
  return Object.keys(message).filter(
    (key) => typeof message[key] !== "object" && message[key] !== previous[key] && !CLOCK_KEYS.includes(key),
  );
}

class Zigbee2mqttDriver implements Driver {
  private listed: ListedDevice | undefined;
  private layout: Layout | undefined;
  private subscriptions: Cancel[] = [];
  private readonly echoes: EchoTracker;
  private readonly reader: Reader;
  private latest: Message | undefined;
  private offline = false;
  private replayUntilMs = Number.NEGATIVE_INFINITY;
  private onComplaint: ((message: string) => void) | undefined;

  constructor(
    private readonly device: Zigbee2mqttDevice,
    private readonly link: BrokerLink,
    private readonly bridge: Bridge,
    private readonly quirks: QuirkTable,
    private readonly context: DriverContext,
  ) {
    this.echoes = new EchoTracker(context.clock, (binding) => this.ask([binding]));
    this.reader = new Reader(this.echoes, context.clock, (report) => context.reporter.report(report));
    context.stopped.addEventListener("abort", () => this.reader.stop());
    bridge.on("listed", () => this.find());
    bridge.on("online", (restarted) => {
      if (restarted) this.replayUntilMs = context.clock.monotonic() + CACHE_REPLAY_MS;
      this.resume();
    });
    bridge.on("offline", () => {
      this.latest = undefined;
      this.lose();
    });
    bridge.on("announced", (address) => {
      if (!this.listed || address !== this.listed.ieee_address) return;
      context.reporter.restarted();
      // Many do not report how they came up.
      this.greet();
    });
    bridge.on("complaint", (message) => {
      if (!message.includes(` '${this.listed?.friendly_name}'`)) return;
      if (message.startsWith("Publish 'get'")) this.echoes.forgetQuestions();
      else this.onComplaint?.(message);
    });
    this.find();
  }

  async send({ params }: DeviceCommand, done: AbortSignal): Promise<SendOutcome> {
    const { listed, layout, bridge } = this;
    if (!listed || !layout || !bridge.online) return { status: "not_sent", detail: "Zigbee2MQTT is away." };
    const command = commandFor(layout, params, this.reader.state);
    if (typeof command === "string") return { status: "not_sent", detail: command };
    const { writes, payloads } = command;
    // All leave in one turn, so the link is up for all or for none.
    for (const payload of payloads) {
      const outcome = this.link.command(this.topic("set"), JSON.stringify(payload));
      if (outcome.status !== "sent") return outcome;
    }
    const keyCount = payloads.flatMap(Object.keys).length;
    this.reader.expect(writes, layout.quirks.echoes !== false && bridge.echoes(listed.ieee_address));
    return sentUnless(done, (object) => {
      this.onComplaint = (message) => {
        // A try that timed out may have landed, or be queued for a sleeping valve.
        if (message.startsWith("Publish 'set'"))
          object({ status: "unknown", detail: "Zigbee2MQTT could not deliver it. It may still arrive." });
        if (message.startsWith("No converter available") && keyCount === 1)
          object({ status: "refused", detail: "Zigbee2MQTT cannot set that on this device." });
      };
    });
  }

  /** Follows the device through the bridge's list, and so through a rename. */
  private find(): void {
    const { device, context } = this;
    if (!this.bridge.devices) return;
    const address = device.ieee_address ?? this.listed?.ieee_address;
    const before = this.listed?.friendly_name;
    this.listed = this.bridge.devices.find(
      (one) =>
        !one.disabled &&
        one.definition &&
        (address ? one.ieee_address === address : one.friendly_name === device.friendly_name),
    );
    const definition = this.listed?.definition ?? undefined;
    this.layout = definition && layoutOf(definition.exposes, device, quirksOf(this.quirks, definition.model));
    if (this.layout) {
      context.reporter.describe(abilitiesOf(this.layout, device, this.latest));
      if (this.layout.bindings.length === 0)
        context.reporter.warnOnce(`has nothing of a ${device.kind} in Zigbee2MQTT`);
    } else this.lose("Zigbee2MQTT does not list it, or has it disabled");
    if (this.listed?.friendly_name !== before) this.subscribe();
  }

  private lose(why?: string): void {
    this.reader.stop();
    this.context.reporter.lost(why);
  }

  private subscribe(): void {
    for (const cancel of this.subscriptions.splice(0)) cancel();
    if (!this.listed) return;
    const topic = `${this.device.base_topic}/${this.listed.friendly_name}`;
    this.subscriptions = [
      this.link.subscribe(`${topic}/availability`, (text) => this.hearAvailability(saysOnline(text))),
      this.link.subscribe(topic, (text, { retained }) => this.hear(text, retained)),
    ];
    this.greet();
  }

  private hearAvailability(online: boolean | undefined): void {
    if (online === undefined || online !== this.offline) return;
    this.offline = !online;
    if (this.offline) this.lose("Zigbee2MQTT says that it is offline");
    else this.resume();
  }

  /** Its state may have come just before the word that it, or the bridge, is back. */
  private resume(): void {
    this.echoes.forgetQuestions();
    if (!this.bridge.online || this.offline) return;
    if (this.latest && this.layout) this.reader.read(this.layout, this.latest, [], true);
    this.greet();
  }

  /** Many devices cannot be asked, and report only hours apart. One that the bridge lists can be commanded. */
  private greet(): void {
    if (!this.bridge.online || this.offline || !this.layout?.bindings.length) return;
    this.context.reporter.reachable();
    this.ask(this.layout.bindings);
  }

  private hear(text: string, retained: boolean): void {
    // An empty message clears a retained state, as after a rename.
    if (text === "") return;
    const message = parseRecord(text);
    if (!message) {
      this.context.reporter.unreadable();
      return;
    }
    const news = newsIn(message, this.latest ?? {});
    // The cache holds no button press, so a message with one is live.
    const replayed = this.context.clock.monotonic() < this.replayUntilMs && !message.action;
    this.replayUntilMs = Number.NEGATIVE_INFINITY;
    this.latest = message;
    const { layout, device } = this;
    const lapseKeys = Object.keys(layout?.quirks.external_input?.sooner?.while ?? {});
    if (layout && lapseKeys.some((name) => news.includes(layout.output.keyOf(name))))
      this.context.reporter.describe(abilitiesOf(layout, device, message));
    if (this.layout && this.bridge.online && !this.offline)
      this.reader.read(this.layout, message, news, retained || replayed);
  }

  private ask(bindings: readonly Binding[]): void {
    const keys = bindings.flatMap(({ gettable }) => gettable).map((key) => [key, ""]);
    if (this.listed && keys.length > 0)
      this.link.publish(this.topic("get"), JSON.stringify(Object.fromEntries(keys)));
  }

  /** By address, so that a rename cannot send a command to another device. */
  private topic(verb: "get" | "set"): string {
    return `${this.device.base_topic}/${this.listed?.ieee_address}/${verb}`;
  }
}

export async function createDriver(device: Zigbee2mqttDevice, context: DriverContext): Promise<Driver> {
  const link = await context.broker(device.broker);
  const bridge = context.shared(
    `zigbee2mqtt ${device.broker ?? ""} ${device.base_topic}`,
    () => new Bridge(link, device.base_topic, context.log),
  );
  context.watchLink(bridge.outage);
  const quirks = context.shared("zigbee2mqtt quirks", () => context.rows(QUIRKS));
  return new Zigbee2mqttDriver(device, link, bridge, quirks, context);
}
