import type { Cancel } from "../../src/model/clock.js";
import type { DeviceCommand, Report, SendOutcome } from "../../src/model/connector.js";
import type { State, Value } from "../../src/model/kinds.js";
import { type Driver, type DriverContext, sentUnless } from "../driver.js";
import type { BrokerLink } from "../mqtt/link.js";
import { parseRecord } from "../payload.js";
import { Bridge, saysOnline } from "./bridge.js";
import type { ListedDevice } from "./device-list.js";
import { Doubts } from "./doubts.js";
import { abilitiesOf, type Binding, bindingsOf } from "./exposes.js";
import { originOfSetpoint } from "./origin.js";
import type { Zigbee2mqttDevice } from "./settings.js";

type Message = Record<string, unknown>;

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
  private bindings: readonly Binding[] = [];
  private subscriptions: Cancel[] = [];
  private readonly doubts: Doubts;
  private latest: Message | undefined;
  /** What it last reported, without the echoes. */
  private readonly known: State = {};
  private setpointBefore: Value | undefined;
  private offline = false;
  private replayUntilMs = Number.NEGATIVE_INFINITY;
  private onComplaint: ((message: string) => void) | undefined;

  constructor(
    private readonly device: Zigbee2mqttDevice,
    private readonly link: BrokerLink,
    private readonly bridge: Bridge,
    private readonly context: DriverContext,
  ) {
    this.doubts = new Doubts(context.clock, (binding) => this.ask([binding]));
    bridge.on("listed", () => this.find());
    bridge.on("online", (restarted) => {
      if (restarted) this.replayUntilMs = context.clock.monotonic() + CACHE_REPLAY_MS;
      this.resume();
    });
    bridge.on("offline", () => {
      this.latest = undefined;
      context.reporter.lost();
    });
    bridge.on("complaint", (message) => {
      if (!message.includes(` '${this.listed?.friendly_name}'`)) return;
      if (message.startsWith("Publish 'get'")) this.doubts.forgetQuestions();
      else this.onComplaint?.(message);
    });
    this.find();
  }

  async send({ params }: DeviceCommand, done: AbortSignal): Promise<SendOutcome> {
    const { listed, bridge } = this;
    if (!listed || !bridge.online) return { status: "not_sent", detail: "Zigbee2MQTT is away." };
    const writes = this.bindings.flatMap((binding) => {
      const value = params[binding.name];
      const wire = value === undefined || !binding.limits ? undefined : binding.field.write(value);
      return value === undefined || wire === undefined ? [] : [{ binding, value, wire }];
    });
    if (writes.length < Object.keys(params).length)
      return { status: "not_sent", detail: "Zigbee2MQTT offers no way to set that on this device." };

    const payload = Object.fromEntries(writes.map(({ binding, wire }) => [binding.key, wire]));
    const outcome = this.link.command(this.topic("set"), JSON.stringify(payload));
    if (outcome.status !== "sent") return outcome;
    if ("setpoint" in params) this.setpointBefore = this.known.setpoint;
    for (const { binding, value } of writes)
      this.doubts.raise(binding, value, bridge.echoes(listed.ieee_address));
    return sentUnless(done, (object) => {
      this.onComplaint = (message) => {
        // A try that timed out may have landed, or be queued for a sleeping valve.
        if (message.startsWith("Publish 'set'"))
          object({ status: "unknown", detail: "Zigbee2MQTT could not deliver it. It may still arrive." });
        if (message.startsWith("No converter available") && writes.length === 1)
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
        (address ? one.ieee_address === address : one.friendly_name === device.friendly_name),
    );
    if (this.listed) {
      this.bindings = bindingsOf(this.listed.definition.exposes, device);
      context.reporter.describe(abilitiesOf(this.bindings, device));
      if (this.bindings.length === 0)
        context.reporter.warnOnce(`has nothing of a ${device.kind} in Zigbee2MQTT`);
    } else context.reporter.lost("Zigbee2MQTT does not list it, or has it disabled");
    if (this.listed?.friendly_name !== before) this.subscribe();
  }

  private subscribe(): void {
    for (const cancel of this.subscriptions.splice(0)) cancel();
    if (!this.listed) return;
    const topic = `${this.device.base_topic}/${this.listed.friendly_name}`;
    this.subscriptions = [
      this.link.subscribe(`${topic}/availability`, (text) => this.hearAvailability(saysOnline(text))),
      this.link.subscribe(topic, (text, { retained }) => this.hear(text, retained)),
    ];
    if (this.bridge.online) this.ask(this.bindings);
  }

  private hearAvailability(online: boolean | undefined): void {
    if (online === undefined || online !== this.offline) return;
    this.offline = !online;
    if (this.offline) this.context.reporter.lost("Zigbee2MQTT says that it is offline");
    else this.resume();
  }

  /** Its state may have come just before the word that it, or the bridge, is back. */
  private resume(): void {
    this.doubts.forgetQuestions();
    if (!this.bridge.online || this.offline) return;
    if (this.latest) this.report(this.latest, [], true);
    this.ask(this.bindings);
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
    if (this.bridge.online && !this.offline) this.report(message, news, retained || replayed);
  }

  private report(message: Message, news: readonly string[], retained: boolean): void {
    const { reporter } = this.context;
    const heard = { device: {} as State, bridge: {} as State, nobody: {} as State };
    const unknown: string[] = [];
    let origin: Report["origin"];
    for (const binding of this.bindings) {
      const raw = message[binding.key];
      const value = binding.field.read(raw);
      if (raw === null) unknown.push(binding.name);
      if (value === undefined) continue;
      const standing = this.doubts.standingOf(binding, value);
      const witness = this.doubts.witness(binding, value, news);
      // Our command is no person's, even if a sleeping valve takes it hours late. Nor is what else
      // changes with it, as a light that comes on when it is dimmed.
      if (standing === "awaited" || (standing === "echoed" && witness !== "nobody")) origin = "device";
      heard[witness][binding.name] = value;
    }
    const { setpoint } = heard.device;
    if (setpoint !== undefined && setpoint !== this.known.setpoint)
      origin ??= originOfSetpoint(message, news, setpoint === this.setpointBefore);
    Object.assign(this.known, heard.device, heard.bridge);
    reporter.report({ state: heard.device, unknown, retained, origin });
    if (Object.keys(heard.bridge).length > 0)
      reporter.report({ state: heard.bridge, retained, origin, bridgeOnly: true });
  }

  private ask(bindings: readonly Binding[]): void {
    const keys = bindings.filter(({ gettable }) => gettable).map(({ key }) => [key, ""]);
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
  return new Zigbee2mqttDriver(device, link, bridge, context);
}
