import { EventEmitter } from "node:events";
import { parseJson } from "../../src/model/json.js";
import type { Log } from "../../src/model/log.js";
import type { BrokerLink } from "../mqtt/link.js";
import { Outage } from "../outage.js";
import { dig, plainText } from "../payload.js";
import { type ListedDevice, MAX_LIST_BYTES, parseDeviceList } from "./device-list.js";

interface BridgeEvents {
  /** `restarted`: it is about to send every cached state again, as if it were new. */
  online: [restarted: boolean];
  offline: [];
  listed: [];
  /** A device has joined the network again, as it does when its power returns. */
  announced: [ieeeAddress: unknown];
  /** An error in its log, which is the only place where a failed command shows. */
  complaint: [message: string];
}

/** Reads `{"state":"online"}`, and the bare word of versions before 2. */
export function saysOnline(text: string): boolean | undefined {
  const word = dig(parseJson(text), "state") ?? text;
  return word === "online" || word === "offline" ? word === "online" : undefined;
}

/** What one Zigbee2MQTT says of itself, for all the devices behind it. */
export class Bridge extends EventEmitter<BridgeEvents> {
  readonly outage: Outage;
  online = false;
  devices: readonly ListedDevice[] | undefined;
  private options: { all: unknown; byDevice: unknown } | undefined;

  constructor(link: BrokerLink, baseTopic: string, log: Log) {
    super();
    this.setMaxListeners(0);
    this.outage = new Outage(log, `Zigbee2MQTT on ${baseTopic}`);
    link.watch({ down: () => this.goOffline() });
    link.subscribe(`${baseTopic}/bridge/state`, (text, { retained }) => {
      const online = saysOnline(text);
      if (online === false) {
        this.outage.begin("it says that it is offline");
        this.goOffline();
      }
      if (!online) return;
      this.outage.end();
      this.online = true;
      this.emit("online", !retained);
    });
    link.subscribe(`${baseTopic}/bridge/info`, (text) => this.readOptions(text), MAX_LIST_BYTES);
    link.subscribe(`${baseTopic}/bridge/devices`, (text) => this.readList(text), MAX_LIST_BYTES);
    link.subscribe(`${baseTopic}/bridge/event`, (text, { retained }) => {
      const event = retained ? undefined : parseJson(text);
      if (dig(event, "type") === "device_announce")
        this.emit("announced", dig(event, "data", "ieee_address"));
    });
    link.subscribe(`${baseTopic}/bridge/logging`, (text) => {
      // By default each state message is also logged here, so most are skipped unparsed.
      const entry = text.includes('"error"') ? parseJson(text) : undefined;
      if (dig(entry, "level") === "error") this.emit("complaint", plainText(dig(entry, "message")));
    });
  }

  /** Whether it publishes a requested value as if the device had reported it. */
  echoes(ieeeAddress: string): boolean {
    const { all, byDevice } = this.options ?? {};
    return (dig(byDevice, ieeeAddress, "optimistic") ?? dig(all, "optimistic")) !== false;
  }

  private readOptions(text: string): void {
    const config = dig(parseJson(text), "config");
    this.options = { all: dig(config, "device_options"), byDevice: dig(config, "devices") };
  }

  private readList(text: string): void {
    this.devices = parseDeviceList(text) ?? this.devices;
    this.emit("listed");
  }

  private goOffline(): void {
    this.online = false;
    this.emit("offline");
  }
}
