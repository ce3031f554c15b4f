import { every } from "../../src/model/clock.js";
import type { DeviceCommand, LeaseTimer, SendOutcome } from "../../src/model/connector.js";
import { SECOND_MS } from "../../src/model/duration.js";
import { parseJson } from "../../src/model/json.js";
import { type Driver, type DriverContext, inSteps } from "../driver.js";
import type { BrokerLink } from "../mqtt/link.js";
import { dig } from "../payload.js";
import { marked, type Readings, reportOf } from "../reading.js";
import { Watchdog } from "../watchdog.js";
import { type Inverter, MULTI_RS, rivalOf, VE_BUS } from "./inverters.js";
import { type Name, PATHS, type Values } from "./paths.js";
import type { VictronDevice } from "./settings.js";

/** Its values stop 60 s after the last keep-alive. That only keeps them coming, and guards no mode. */
const KEEP_ALIVE_EVERY_MS = 30 * SECOND_MS;
/** As often as Victron's own Dynamic ESS, since a hold follows the sun. */
const FEED_EVERY_MS = 5 * SECOND_MS;
const QUIET_KEEP_ALIVE = JSON.stringify({ "keepalive-options": ["suppress-republish"] });
const MEASUREMENTS = { soc: "soc", flowW: "flow_w" } as const;

class VictronDriver implements Driver {
  private portal: string | undefined;
  private inverter: Inverter = VE_BUS;
  private rsInstance = "";
  private values: Values = {};
  /** The overrides that were asked for again, and have not been heard since. */
  private awaited = new Set<Name>();
  private heard = false;
  private readonly watchdog: Watchdog;

  constructor(
    private readonly device: VictronDevice,
    private readonly link: BrokerLink,
    private readonly context: DriverContext,
  ) {
    this.describe();
    this.watchdog = new Watchdog(context, FEED_EVERY_MS, (mode) => {
      const { inverter, values } = this;
      // Feeding only keeps a mode. One that has lapsed, or never arrived, takes a new request.
      if (this.awaited.size === 0 && this.mode() === mode && !rivalOf(inverter, values))
        void this.write(inverter.overridesFor(mode, values));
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
    const { inverter, values } = this;
    if (!this.portal || values.soc === undefined)
      return { status: "not_sent", detail: "Venus OS has not answered yet." };
    const objection = mode !== undefined && mode !== "auto" && this.objectionTo(String(mode));
    if (objection) return objection;

    const changes: Values = mode === undefined ? {} : inverter.overridesFor(mode, values);
    if (reserve !== undefined) changes[inverter.reserve] = Number(reserve);
    if (mode !== undefined) this.awaited = new Set(inverter.overrides);
    this.watchdog.follow(timer);
    const outcome = await this.write(changes);
    // A write gets no answer, and a value that did not change is not sent again unless it is asked for.
    if (mode !== undefined) this.ask(inverter.overrides);
    if (reserve !== undefined) this.ask([inverter.reserve]);
    return outcome;
  }

  sustain(timer: LeaseTimer | undefined): void {
    this.watchdog.follow(timer);
  }

  private forcedModes(): readonly string[] {
    return this.device.allow_no_watchdog ? ["charge", "hold"] : this.inverter.lapsing;
  }

  private describe(): void {
    this.context.reporter.describe({
      offers: { mode: { values: ["auto", ...this.forcedModes()] }, reserve: {} },
      reports: Object.values(MEASUREMENTS),
    });
  }

  private objectionTo(mode: string): SendOutcome | undefined {
    const rival = rivalOf(this.inverter, this.values);
    if (rival) return { status: "refused", detail: `${rival} is on in Venus OS, and would overrule this.` };
    if (!this.forcedModes().includes(mode))
      return {
        status: "not_sent",
        detail: `A ${mode} is not known to lapse, so it needs allow_no_watchdog.`,
      };
    return undefined;
  }

  private mode(): string | undefined {
    const { inverter, values } = this;
    return inverter.overrides.every((name) => values[name] !== undefined)
      ? inverter.modeOf(values)
      : undefined;
  }

  private pathOf(name: Name): string {
    return PATHS[name].replace("+", this.rsInstance);
  }

  private ask(names: readonly Name[]): void {
    for (const name of names) this.request(this.pathOf(name), "");
  }

  private write(changes: Values): Promise<SendOutcome> {
    return inSteps(
      Object.entries(changes).map(
        ([name, value]) =>
          () =>
            this.link.command(`W/${this.portal}/${this.pathOf(name as Name)}`, JSON.stringify({ value })),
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
      this.link.subscribe(`N/${portal}/${PATHS[name]}`, (text, { topic, retained }) => {
        if (PATHS[name].includes("+")) this.adoptMultiRs(topic.split("/")[3] ?? "");
        if (topic.endsWith(this.pathOf(name))) this.hear(name, text, retained);
      });
    this.link.subscribe(`N/${portal}/heartbeat`, () => {
      this.heard = true;
    });
    this.request("keepalive", "");
  }

  /** Of several, the first that speaks is steered. */
  private adoptMultiRs(instance: string): void {
    if (this.inverter === MULTI_RS) return;
    this.inverter = MULTI_RS;
    this.rsInstance = instance;
    this.describe();
  }

  /** An empty keep-alive makes it send every value again. */
  private keepAlive(): void {
    if (!this.heard && this.link.connected) this.lose("Venus OS has fallen silent");
    this.request("keepalive", this.values.soc === undefined ? "" : QUIET_KEEP_ALIVE);
    // Only changes come unasked, and the level of a full battery would seem to grow old.
    this.ask(["soc", "flowW"]);
    this.heard = false;
  }

  private lose(why?: string): void {
    this.values = {};
    this.awaited.clear();
    // The next silence is counted from a whole interval.
    this.heard = true;
    this.context.reporter.lost(why);
  }

  private hear(name: Name, text: string, retained: boolean): void {
    const { reporter } = this.context;
    const raw = dig(parseJson(text), "value");
    const value = raw === null || typeof raw === "number" ? raw : undefined;
    // An empty payload means that the service behind the value has gone.
    if (value === undefined && text !== "") {
      reporter.unreadable();
      if (raw === undefined) return;
    }
    if (name === "soc" && typeof value !== "number") {
      this.lose("Venus OS sees no battery");
      return;
    }
    const first = this.values.soc === undefined;
    // The overrides of a scheduled charge are cleared a moment after its end, and must not pass for ours.
    if (name === "scheduledCharge" && this.values.scheduledCharge && !value) {
      this.awaited = new Set(this.inverter.overrides);
      this.ask(this.inverter.overrides);
    }
    this.heard = true;
    this.values[name] = value;
    this.awaited.delete(name);
    // Without a battery, its settings must not make it look available.
    if (this.values.soc === undefined) return;
    const readings = this.readingsOf(first ? (Object.keys(this.values) as Name[]) : [name]);
    if (Object.keys(readings).length > 0) reporter.report(marked(reportOf(readings), { retained }));
  }

  private readingsOf(names: readonly Name[]): Readings {
    const { reserve, overrides } = this.inverter;
    const properties: Partial<Record<Name, string>> = { ...MEASUREMENTS, [reserve]: "reserve" };
    const readings: Readings = {};
    for (const name of names) {
      const property = properties[name];
      if (property) readings[property] = this.values[name] ?? null;
    }
    const touchesMode = names.some((name) => name === "scheduledCharge" || overrides.includes(name));
    // The overrides arrive one by one, after a connect as after a command.
    const complete = this.awaited.size === 0 && overrides.every((name) => name in this.values);
    if (touchesMode && complete) readings.mode = this.mode() ?? null;
    return readings;
  }
}

export async function createDriver(device: VictronDevice, context: DriverContext): Promise<Driver> {
  return new VictronDriver(device, await context.broker(device.broker), context);
}
