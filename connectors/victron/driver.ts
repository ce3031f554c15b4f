import { every } from "../../src/model/clock.js";
import type { DeviceCommand, LeaseTimer, SendOutcome } from "../../src/model/connector.js";
import { SECOND_MS } from "../../src/model/duration.js";
import { type Driver, type DriverContext, inSteps } from "../driver.js";
import type { BrokerLink } from "../mqtt/link.js";
import { dig, parseJson } from "../payload.js";
import { Watchdog } from "../watchdog.js";
import { modeOf, type Name, OVERRIDES, overridesFor, PATHS, rivalOf, type Values } from "./paths.js";
import type { VictronDevice } from "./settings.js";

/** Its values stop 60 s after the last keep-alive. That only keeps them coming, and guards no mode. */
const KEEP_ALIVE_EVERY_MS = 30 * SECOND_MS;
/** As often as Victron's own Dynamic ESS, since a hold follows the sun. */
const FEED_EVERY_MS = 5 * SECOND_MS;
const QUIET_KEEP_ALIVE = JSON.stringify({ "keepalive-options": ["suppress-republish"] });
const PROPERTIES: Partial<Record<Name, string>> = { soc: "soc", flowW: "flow_w", reserve: "reserve" };

class VictronDriver implements Driver {
  private portal: string | undefined;
  private values: Values = {};
  /** The overrides that have not been heard since the link came up, or since the last command. */
  private unheard = new Set(OVERRIDES);
  private heard = false;
  private readonly watchdog: Watchdog;

  constructor(
    private readonly device: VictronDevice,
    private readonly link: BrokerLink,
    private readonly context: DriverContext,
  ) {
    const values = device.allow_no_watchdog ? ["auto", "charge", "hold"] : ["auto", "charge"];
    context.reporter.describe({
      offers: { mode: { values }, reserve: {} },
      failsSafe: !device.allow_no_watchdog,
    });
    this.watchdog = new Watchdog(context, FEED_EVERY_MS, (mode) => {
      // Feeding only keeps a mode. One that has lapsed, or never arrived, takes a new request.
      if (this.unheard.size === 0 && modeOf(this.values) === mode)
        void this.write(overridesFor(mode, this.values));
    });
    if (device.portal_id) this.adopt(device.portal_id);
    else link.subscribe("N/+/system/0/Serial", (_text, { topic }) => this.adopt(topic.split("/")[1]));
    link.watch({ up: () => this.request("keepalive", ""), down: () => this.lose() });
    context.stopped.addEventListener(
      "abort",
      every(context.clock, KEEP_ALIVE_EVERY_MS, () => this.keepAlive()),
    );
  }

  async send({ params: { mode, reserve }, timer }: DeviceCommand): Promise<SendOutcome> {
    const rival = mode !== undefined && mode !== "auto" && rivalOf(this.values);
    if (rival) return { status: "refused", detail: `${rival} is on in Venus OS, and would overrule this.` };
    if (mode === "hold" && !this.device.allow_no_watchdog)
      return { status: "not_sent", detail: "A hold is not known to lapse, so it needs allow_no_watchdog." };
    if (!this.portal) return { status: "not_sent", detail: "Venus OS has not answered yet." };

    const changes: Values = mode === undefined ? {} : overridesFor(mode, this.values);
    if (reserve !== undefined) changes.reserve = Number(reserve);
    if (mode !== undefined) this.unheard = new Set(OVERRIDES);
    this.watchdog.follow(timer);
    const outcome = await this.write(changes);
    // A write gets no answer, and a value that did not change is not sent again unless it is asked for.
    for (const name of Object.keys(changes) as Name[]) this.request(PATHS[name], "");
    return outcome;
  }

  sustain(timer: LeaseTimer | undefined): void {
    this.watchdog.follow(timer);
  }

  private write(changes: Values): Promise<SendOutcome> {
    return inSteps(
      Object.entries(changes).map(
        ([name, value]) =>
          () =>
            this.link.command(`W/${this.portal}/${PATHS[name as Name]}`, JSON.stringify({ value })),
      ),
    );
  }

  private request(path: string, payload: string): void {
    if (this.portal) this.link.publish(`R/${this.portal}/${path}`, payload);
  }

  private adopt(portal: string | undefined): void {
    if (this.portal) return;
    this.portal = portal;
    for (const name of Object.keys(PATHS) as Name[])
      this.link.subscribe(`N/${portal}/${PATHS[name]}`, (text, { retained }) =>
        this.hear(name, text, retained),
      );
    this.link.subscribe(`N/${portal}/heartbeat`, () => {
      this.heard = true;
    });
    this.request("keepalive", "");
  }

  /** An empty keep-alive makes it send every value again. */
  private keepAlive(): void {
    if (!this.heard && this.link.connected) this.lose("Venus OS has fallen silent");
    this.request("keepalive", this.values.soc === undefined ? "" : QUIET_KEEP_ALIVE);
    this.heard = false;
  }

  private lose(why?: string): void {
    this.values = {};
    this.unheard = new Set(OVERRIDES);
    // The next silence is counted from a whole interval.
    this.heard = true;
    this.context.reporter.lost(why);
  }

  private hear(name: Name, text: string, retained: boolean): void {
    const { reporter } = this.context;
    // An empty payload means that the service behind the value has gone.
    const value = text === "" ? null : dig(parseJson(text), "value");
    if (value !== null && typeof value !== "number") {
      reporter.unreadable();
      return;
    }
    if (name === "soc" && value === null) {
      this.lose("Venus OS sees no battery");
      return;
    }
    const first = this.values.soc === undefined;
    this.heard = true;
    this.values[name] = value;
    if (text !== "") this.unheard.delete(name);
    // Without a battery, its settings must not make it look available.
    if (this.values.soc === undefined) return;
    const names = first ? (Object.keys(this.values) as Name[]) : [name];
    const news = Object.entries(this.propertiesOf(names));
    const state = Object.fromEntries(news.filter(([, item]) => item !== null));
    if (news.length > 0)
      reporter.report({
        state,
        retained,
        unknown: news.map(([key]) => key).filter((key) => !(key in state)),
      });
  }

  private propertiesOf(names: readonly Name[]): Record<string, unknown> {
    const properties: Record<string, unknown> = {};
    for (const name of names) {
      const property = PROPERTIES[name];
      if (property) properties[property] = this.values[name];
      if (OVERRIDES.includes(name) && this.unheard.size === 0) properties.mode = modeOf(this.values) ?? null;
    }
    return properties;
  }
}

export async function createDriver(device: VictronDevice, context: DriverContext): Promise<Driver> {
  return new VictronDriver(device, await context.broker(device.broker), context);
}
