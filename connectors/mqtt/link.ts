import { randomBytes, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { Socket } from "node:net";
import { resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { connect, type IClientOptions, type MqttClient } from "mqtt";
import { type Cancel, type Clock, systemClock } from "../../src/model/clock.js";
import type { SendOutcome } from "../../src/model/connector.js";
import { messageOf } from "../../src/model/errors.js";
import type { Log } from "../../src/model/log.js";
import { deviceLogin, doorLogin } from "../embedded-broker/login.js";
import { Outage } from "../outage.js";
import { MAX_PAYLOAD_BYTES } from "../payload.js";
import type { BrokerSettings } from "./settings.js";
import { topicMatches } from "./topics.js";

export interface LinkOptions {
  /** The home, which certificate files are relative to. */
  directory: string;
  log: Log;
  clock?: Clock;
  /** Retained by the broker when the link dies. */
  will?: { topic: string; payload: string };
  /** A process other than the daemon, which the embedded broker does not know as the door. */
  guest?: boolean;
}

export type MessageHandler = (text: string, message: { topic: string; retained: boolean }) => void;

interface Subscription {
  handle: MessageHandler;
  maxBytes: number;
}

interface Watcher {
  /** After each connect, once the broker has taken the subscriptions. */
  up?(): void;
  down?(why: string): void;
}

const RECONNECT_MS = 1000;

const CLIENT_OPTIONS: IClientOptions = {
  // With these two and QoS 0, neither this client nor the broker keeps a command for later.
  clean: true,
  queueQoSZero: false,
  resubscribe: false,
  // The link reconnects, on our clock. The second key makes a refused login close the connection.
  reconnectPeriod: 0,
  reconnectOnConnackError: true,
  connectTimeout: 10_000,
  keepalive: 15,
  // The cache is 65,536 buffers, made at the first write.
  writeCache: false,
  log: () => {},
};

/** Trusts one certificate and no other. That proves who answers, so the name in it need not match. */
function pinning(certificate: Buffer): Pick<ConnectionOptions, "checkServerIdentity"> & { ca: Buffer } {
  return {
    ca: certificate,
    checkServerIdentity: (_host, { raw }) =>
      raw.equals(new X509Certificate(certificate).raw)
        ? undefined
        : new Error("its certificate is not the pinned one"),
  };
}

function accessTo(broker: BrokerSettings, { directory, guest }: LinkOptions): [string, IClientOptions] {
  if ("embedded" in broker) {
    const { url, ...login } = guest ? deviceLogin(broker) : doorLogin(broker);
    return [url, login];
  }
  const read = (file?: string): Buffer | undefined =>
    file ? readFileSync(resolve(directory, file)) : undefined;
  const { url, username, password, ca_file, pinned_file, cert_file, key_file } = broker;
  const pinned = read(pinned_file);
  const trust = pinned ? pinning(pinned) : { ca: read(ca_file) };
  const tls = { ...trust, cert: read(cert_file), key: read(key_file) };
  // Over WebSocket, MQTT.js passes on only some of the TLS options by itself.
  return [url, { username, password, ...tls, wsOptions: tls as IClientOptions["wsOptions"] }];
}

/** One connection to a broker. It comes back by itself, and keeps nothing to send while it is away. */
export class BrokerLink {
  private readonly subscriptions = new Map<string, Set<Subscription>>();
  private readonly wildcards = new Set<string>();
  private readonly watchers = new Set<Watcher>();
  private readonly oversized = new Set<string>();
  readonly outage: Outage;
  private subscribed = false;
  private fault: string | undefined;
  private cancelReconnect: Cancel | undefined;

  constructor(
    private readonly client: MqttClient,
    private readonly name: string,
    private readonly log: Log,
    private readonly clock: Clock,
  ) {
    this.outage = new Outage(log, name);
    client.on("connect", () => void this.connect());
    client.on("error", (error) => {
      const { message, code } = error as NodeJS.ErrnoException;
      this.fault =
        code === "DEPTH_ZERO_SELF_SIGNED_CERT"
          ? 'its certificate is self-signed. To trust it, save it and name it as "pinned_file"'
          : message || code;
    });
    client.on("close", () => this.disconnect());
    client.on("message", (topic, payload, { retain }) => {
      this.deliver(topic, topic, payload, retain);
      for (const filter of this.wildcards) {
        if (topicMatches(filter, topic)) this.deliver(filter, topic, payload, retain);
      }
    });
  }

  get connected(): boolean {
    return this.client.connected;
  }

  /** Lasts across reconnects. A message longer than `maxBytes` is dropped. */
  subscribe(filter: string, handle: MessageHandler, maxBytes: number = MAX_PAYLOAD_BYTES): Cancel {
    const subscription = { handle, maxBytes };
    const others = this.subscriptions.get(filter) ?? new Set();
    this.subscriptions.set(filter, others.add(subscription));
    if (/[+#]/.test(filter)) this.wildcards.add(filter);
    if (this.connected) void this.request([filter]);
    return () => {
      if (!others.delete(subscription) || others.size > 0) return;
      this.subscriptions.delete(filter);
      this.wildcards.delete(filter);
      if (this.connected) this.client.unsubscribe(filter);
    };
  }

  watch(watcher: Watcher): Cancel {
    this.watchers.add(watcher);
    if (this.subscribed) watcher.up?.();
    return () => this.watchers.delete(watcher);
  }

  /** Settles with the next try to connect. */
  async ready(): Promise<void> {
    let cancel: Cancel | undefined;
    await new Promise<void>((up, fail) => {
      cancel = this.watch({ up, down: (why) => fail(new Error(`${this.name} cannot be reached: ${why}.`)) });
    }).finally(() => cancel?.());
  }

  /** False if nothing left, because the broker is away. */
  publish(topic: string, text: string, { retain = false }: { retain?: boolean } = {}): boolean {
    if (!this.connected) return false;
    this.client.publish(topic, text, { qos: 0, retain });
    return true;
  }

  command(topic: string, text: string): SendOutcome {
    return this.publish(topic, text)
      ? { status: "sent" }
      : { status: "not_sent", detail: `${this.name} is away.` };
  }

  async close(): Promise<void> {
    this.cancelReconnect?.();
    this.watchers.clear();
    this.subscriptions.clear();
    const { stream } = this.client;
    const polite = this.connected;
    // A broker that has gone silent never answers the goodbye, so it is enough that ours has left.
    stream.once("finish", () => stream.destroy());
    await this.client.endAsync(!polite || Object.keys(this.client.outgoing).length > 0);
  }

  private async connect(): Promise<void> {
    // Nagle's algorithm would add about 40 ms to each command.
    if (this.client.stream instanceof Socket) this.client.stream.setNoDelay(true);
    this.fault = undefined;
    this.outage.end();
    if (this.subscriptions.size > 0) await this.request([...this.subscriptions.keys()]);
    if (!this.connected || this.subscribed) return;
    this.subscribed = true;
    for (const watcher of [...this.watchers]) watcher.up?.();
  }

  private async request(filters: string[]): Promise<void> {
    try {
      await this.client.subscribeAsync(filters, { qos: 0 });
    } catch (error) {
      if (this.connected && !this.client.disconnecting)
        this.log.warn(`${this.name} refused a subscription. Check its access list. ${messageOf(error)}.`);
    }
  }

  private disconnect(): void {
    this.subscribed = false;
    if (this.client.disconnecting) return;
    this.cancelReconnect?.();
    this.cancelReconnect = this.clock.after(RECONNECT_MS, () => this.client.reconnect());
    const why = this.fault ?? "the connection closed";
    this.outage.begin(why);
    for (const watcher of [...this.watchers]) watcher.down?.(why);
  }

  private deliver(filter: string, topic: string, payload: Buffer, retained: boolean): void {
    for (const { handle, maxBytes } of this.subscriptions.get(filter) ?? []) {
      try {
        if (payload.length <= maxBytes) handle(payload.toString(), { topic, retained });
        else if (!this.oversized.has(filter)) {
          this.oversized.add(filter);
          this.log.warn(`A message on ${filter} is over ${maxBytes / 1024} KiB, and is ignored.`);
        }
      } catch (error) {
        // Thrown on, it would stop the client's reader, and with it every device on this broker.
        this.log.error({ err: error }, `A message on ${filter} could not be handled.`);
      }
    }
  }
}

export function openBroker(broker: BrokerSettings, options: LinkOptions): BrokerLink {
  const [url, access] = accessTo(broker, options);
  const client = connect(url, {
    ...CLIENT_OPTIONS,
    ...access,
    clientId: `hearthgate-${randomBytes(6).toString("hex")}`,
    will: options.will && { ...options.will, qos: 1, retain: true },
  });
  return new BrokerLink(
    client,
    `The broker at ${new URL(url).host}`,
    options.log,
    options.clock ?? systemClock,
  );
}
