import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { ActionRequest } from "../../src/model/action.js";
import type {
  Connector,
  DeviceCommand,
  DeviceListener,
  LeaseTimer,
  Report,
  SendOutcome,
} from "../../src/model/connector.js";
import { parseDuration } from "../../src/model/duration.js";
import type { State } from "../../src/model/kinds.js";
import type { Notice } from "../../src/model/notice.js";
import { SimulatedClock } from "../../src/model/simulated-clock.js";
import { type Caller, sourceOf } from "../../src/model/source.js";
import { createCore, type OwnedCore } from "../../src/wiring/core.js";
import { type HomeFiles, loadHome } from "../../src/wiring/home-files.js";
import type { Core, Service } from "../../src/wiring/service.js";

export const OWNER: Caller = { name: "owner", role: "owner" };
export const MEMBER: Caller = { name: "member", role: "member" };
export const GATEWAY: Caller = { name: "gateway", role: "gateway" };

const live = { tier: 1, undo: "restore", dry_run: false, hold: "0s" };
export const thermostatPolicy = {
  ...live,
  params: { setpoint: { min: 17, max: 23 }, mode: { enum: ["heat", "auto"] } },
};
export const plugPolicy = { ...live, params: { on: { type: "boolean" } } };
export const batteryPolicy = {
  ...live,
  params: { mode: { type: "string" }, power_w: { min: 0, max: 5000 }, reserve: { min: 0, max: 100 } },
};

export const setpoint = (value: unknown, rest?: Partial<ActionRequest>): ActionRequest => ({
  action: "thermostat.set",
  device: "living_room",
  params: { setpoint: value },
  ...rest,
});
export const plug = (device: string, on: boolean, rest?: Partial<ActionRequest>): ActionRequest => ({
  action: "plug.set",
  device,
  params: { on },
  ...rest,
});
export const battery = (params: State, rest?: Partial<ActionRequest>): ActionRequest => ({
  action: "battery.set",
  device: "battery",
  params,
  ...rest,
});
export const verdict = ({ outcome, reason }: { outcome: string; reason: string }) => `${outcome}/${reason}`;

/** A device's config, less its connector, and the state that it starts in. With no `state` it stays silent. */
export type DeviceSpec = { kind: string; state?: State } & Record<string, unknown>;

const DEVICES: Record<string, DeviceSpec> = {
  living_room: { kind: "thermostat", state: { setpoint: 19, mode: "heat", temperature: 18.5 } },
  lamp: { kind: "plug", state: { on: false } },
  heater: { kind: "plug", state: { on: false } },
  battery: { kind: "battery", state: { mode: "auto", power_w: 0, reserve: 10, soc: 40, flow_w: 0 } },
  window: { kind: "sensor", state: { open: false, co2: 500 } },
};

export function scratchFolder() {
  const directory = mkdtempSync(join(tmpdir(), "hearthgate-test-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Writes text as it is, and anything else as JSON, which is also YAML. */
export function writeInto(directory: string, name: string, content: unknown) {
  mkdirSync(dirname(join(directory, name)), { recursive: true });
  writeFileSync(
    join(directory, name),
    typeof content === "string" ? content : JSON.stringify(content, null, 2),
  );
}

export class FakeDevice {
  readonly received: State[] = [];
  /** The timer that came with each command, and each one that the door asked to sustain. */
  readonly timers: (LeaseTimer | undefined)[] = [];
  readonly sustained: (LeaseTimer | undefined)[] = [];
  /** What it reports for a command. With nothing it stays silent, and a `SendOutcome` is the connector's answer. */
  respond: (params: State) => State | SendOutcome | undefined = (params) => params;
  online: boolean;
  state: State;
  listener: DeviceListener | undefined;

  constructor(
    readonly id: string,
    state: State | undefined,
  ) {
    this.state = { ...state };
    this.online = state !== undefined;
  }

  /** Reports its whole state. Follow it with `house.settle()` where the test waits for what comes of it. */
  report(change: State = {}, how: Omit<Report, "state"> = {}) {
    this.online = true;
    this.listener?.report(this.id, { state: { ...Object.assign(this.state, change) }, ...how });
  }

  press(value: string, property = "action") {
    this.listener?.report(this.id, { state: { [property]: value } });
  }

  leave() {
    this.online = false;
    this.listener?.lost(this.id);
  }

  async take({ params, timer }: DeviceCommand): Promise<SendOutcome> {
    if (!this.online) return { status: "not_sent", detail: "It is away." };
    this.received.push(params);
    this.timers.push(timer);
    const answer = this.respond(params);
    if (answer && "status" in answer) return answer as SendOutcome;
    if (answer) this.report(answer);
    return { status: "sent" };
  }
}

export interface HouseOptions {
  /** Replaces the usual five: living_room, lamp, heater, battery and window. */
  devices?: Record<string, DeviceSpec>;
  /** Further keys for some of the devices. */
  settings?: Record<string, Record<string, unknown>>;
  /** Adds to the three open policies, or replaces them. `undefined` takes one out. */
  actions?: Record<string, unknown>;
  budgets?: Record<string, unknown>;
  /** Further sections of the config. */
  config?: Record<string, unknown>;
  /** YAML, or the list as data. */
  rules?: unknown;
  /** Any other files of the home, by path. They win over the above. */
  files?: Record<string, unknown>;
  now?: string;
  /** Wires the services under test, at every start. */
  wire?: (core: Core, files: HomeFiles) => Service[] | Promise<Service[]>;
}

/** The real door, store and loaders on a real file, with a hand-moved clock and fake devices. */
export class TestHouse {
  directory = scratchFolder();
  readonly notices: Notice[] = [];
  readonly logged: { level: string; text: string }[] = [];
  readonly devices = new Map<string, FakeDevice>();
  clock: SimulatedClock;
  owned!: OwnedCore;
  files!: HomeFiles;
  private services: Service[] = [];
  private standIns: Service[] = [];
  private running = false;

  constructor(private readonly options: HouseOptions) {
    this.clock = new SimulatedClock(Date.parse(options.now ?? "2031-01-14T12:00:00+01:00"));
    const declared = Object.entries(options.devices ?? DEVICES).map(([id, { state, ...keys }]) => {
      this.devices.set(id, new FakeDevice(id, state));
      const command = keys.kind === "sensor" ? {} : { command_topic: `home/${id}/set` };
      return [
        id,
        { connector: "mqtt", state_topic: `home/${id}`, ...command, ...keys, ...options.settings?.[id] },
      ];
    });
    this.write("config/hearthgate.yaml", {
      timezone: "Europe/Berlin",
      // Never dialled: the fake devices stand in for the connectors.
      mqtt: { url: "mqtt://127.0.0.1:1" },
      devices: Object.fromEntries(declared),
      ...options.config,
    });
    this.writePolicy(options.actions);
    this.write("rules/home.yaml", options.rules ?? []);
    for (const [name, content] of Object.entries(options.files ?? {})) this.write(name, content);
    onTestFinished(() => this.stop());
  }

  get core() {
    return this.owned.core;
  }

  get view() {
    return this.core.view;
  }

  get controls() {
    return this.core.controls;
  }

  get owner() {
    return this.core.bind(sourceOf(OWNER));
  }

  get member() {
    return this.core.bind(sourceOf(MEMBER));
  }

  rule(name = "rule") {
    return this.core.bind({ kind: "rule", name });
  }

  /** An outside agent, with a token of its own. */
  agent(name = "agent") {
    return this.core.bind(sourceOf({ name, role: "agent" }));
  }

  device(id: string) {
    return this.devices.get(id) as FakeDevice;
  }

  write(name: string, content: unknown) {
    writeInto(this.directory, name, content);
  }

  /** Gives the door handlers or a cost estimate, as a service would, until the next start. The latest comes first. */
  addService(service: Pick<Service, "handlers" | "estimateCost">) {
    this.standIns.unshift(service);
  }

  writePolicy(actions: Record<string, unknown> = {}) {
    const open = { "thermostat.set": thermostatPolicy, "plug.set": plugPolicy, "battery.set": batteryPolicy };
    this.write("policies/home.yaml", { actions: { ...open, ...actions }, budgets: this.options.budgets });
  }

  reloadPolicy(actions: Record<string, unknown>) {
    this.writePolicy(actions);
    this.owned.loadPolicy(loadHome(this.directory).policy);
  }

  settle() {
    return this.owned.store.idle();
  }

  /** Lets time pass, such as `"15m"`. */
  advance(time: string | number) {
    return this.clock.advance(typeof time === "number" ? time : (parseDuration(time) as number));
  }

  /** Lets time pass, a second at a time, until something that waits on the clock has its answer. */
  async outcomeOf<Value>(answer: Promise<Value>) {
    let done = false;
    const watched = answer.finally(() => {
      done = true;
    });
    await this.settle();
    while (!done && this.running) await this.advance("1s");
    return watched;
  }

  /** While it is on, every write to the database fails. */
  failWrites(failing = true) {
    this.owned.store.committer.flush();
    this.owned.store.database.pragma(`query_only = ${failing}`);
  }

  async start() {
    const log =
      (level: string) =>
      (...parts: unknown[]) => {
        this.logged.push({
          level,
          text: JSON.stringify(parts, (_key, item) => (item instanceof Error ? item.stack : item)),
        });
      };
    this.standIns = [];
    this.files = loadHome(this.directory);
    this.owned = createCore({
      directory: this.directory,
      dataDirectory: join(this.directory, "data"),
      settings: this.files.config.content,
      policy: this.files.policy,
      connector: this.connector(),
      services: () => [...this.standIns, ...this.services],
      clock: this.clock,
      log: { debug: log("debug"), info: log("info"), warn: log("warn"), error: log("error") },
    });
    this.running = true;
    this.clock.settle = () => this.settle();
    this.core.events.on("notice", (notice) => this.notices.push(notice));
    this.services = (await this.options.wire?.(this.core, this.files)) ?? [];
    await this.owned.start();
    for (const service of this.services) await service.start?.();
    await this.owned.connect();
    await this.settle();
    return this;
  }

  async stop() {
    if (!this.running) return;
    this.running = false;
    for (const service of this.services.toReversed()) await service.stop?.();
    await this.owned.stop();
  }

  /** As the daemon stops on SIGTERM. */
  async stopCleanly() {
    if (!this.running) return;
    for (const service of this.services.splice(0).toReversed()) await service.stop?.();
    await this.outcomeOf(this.owned.putBack());
    await this.stop();
  }

  /**
   * Crashes, and starts again from what was on disk at that moment. `after` is how long the daemon is away;
   * a negative one is a clock that comes up behind. The home moves to a new folder.
   */
  async restart({ after = 0, clean = false }: { after?: string | number; clean?: boolean } = {}) {
    if (clean) await this.stopCleanly();
    const directory = scratchFolder();
    cpSync(this.directory, directory, { recursive: true, filter: (path) => !path.endsWith("-shm") });
    for (const device of this.devices.values()) device.listener = undefined;
    await this.stop();
    this.directory = directory;
    this.clock = new SimulatedClock(
      this.clock.now() + (typeof after === "number" ? after : (parseDuration(after) as number)),
    );
    return this.start();
  }

  private connector(): Connector {
    return {
      start: async (listener) => {
        for (const device of this.devices.values()) {
          device.listener = listener;
          if (device.online) device.report({}, { retained: true });
        }
      },
      send: async (id, command) =>
        this.running ? this.device(id).take(command) : { status: "not_sent", detail: "Crashed." },
      sustain: (id, timer) => this.running && this.devices.get(id)?.sustained.push(timer),
      stop: async () => {
        for (const device of this.devices.values()) device.listener = undefined;
      },
    };
  }
}

export function testHouse(options: HouseOptions = {}) {
  return new TestHouse(options).start();
}
