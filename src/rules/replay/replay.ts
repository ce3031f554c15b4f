import { setImmediate } from "node:timers/promises";
import { ALLOWANCE_MS } from "../../model/allowance.js";
import type { Audit, AuditRow } from "../../model/audit.js";
import { isVirtual } from "../../model/behaviour.js";
import type { Device } from "../../model/device.js";
import type { DoorClient } from "../../model/door.js";
import { DAY_MS, MINUTE_MS } from "../../model/duration.js";
import type { EnergyFacts } from "../../model/energy.js";
import { CallError } from "../../model/errors.js";
import type { ActionHandler } from "../../model/handler.js";
import type { History } from "../../model/history.js";
import type { State } from "../../model/kinds.js";
import { SimulatedClock } from "../../model/simulated-clock.js";
import { Engine } from "../engine/engine.js";
import { ENERGY, WEATHER } from "../facts.js";
import { type Rule, readsOfRule, ruleSource } from "../rule.js";
import type { Location } from "../slots.js";
import { type Ask, askOf, comparable, type Difference, differences, timeOf } from "./asks.js";
import { AuditReplayer } from "./audit-replayer.js";
import { outagesIn } from "./outages.js";
import { type Happening, readingsOf } from "./readings.js";
import { RecordedDevices } from "./recorded-devices.js";
import type { OpenSandbox, Sandbox } from "./sandbox.js";

/** How much is replayed before the period, uncompared, so that holds, leases, caps and timers stand as they did. */
const WARM_UP_MS = DAY_MS;
const STEP_MS = 10 * MINUTE_MS;
const PRICE_SLOT_MS = 15 * MINUTE_MS;
/** A replay yields to the event loop after this many happenings, so that it does not block the daemon. */
const BREATH = 200;

const ANYTHING_GOES: ActionHandler = {
  run: async () => ({ status: "done" }),
  undo: { capture: () => ({}), restore: async () => ({ status: "done" }) },
};

export interface ReplayOptions {
  fromMs: number;
  toMs: number;
  /** The replay stops once the rules have made this many requests. */
  maxRequests?: number;
  rules: readonly Rule[];
  devices: readonly Device[];
  /** The devices whose readings the rooms go by. */
  readByRooms: readonly string[];
  /** The device that measures the weather. */
  thermometer?: string;
  timeZone: string;
  location?: Location;
  staleAfterMs(device: string): number | undefined;
  audit: Pick<Audit, "query">;
  history: History;

  /** When each action's rehearsal ended, or will. */
  rehearsalEnds: ReadonlyMap<string, number>;
  openSandbox: OpenSandbox;
}

export interface Replay {
  /** Later than asked for, where the record is shorter. */
  fromMs: number;
  toMs: number;
  /** It stopped at `toMs` because of `maxRequests`. */
  cutShort: boolean;
  recorded: Ask[];
  replayed: Ask[];
  differences: Difference[];
  /** How many messages each rule would have sent, and how many turns of the agent it would have started. */
  messages: Map<string, number>;
  turns: Map<string, number>;
}

/** Ends the replay where the daemon last stopped, or later requests by rules would show as false differences. */
function endOfRecord({ audit, toMs }: ReplayOptions): number {
  const [last] = audit.query({ kind: "daemon", toMs, limit: 1 });
  return last?.data.event === "stopped" ? Date.parse(last.at) + 1 : toMs;
}

/** Runs rules over the record, with the real engine and door on a simulated clock. */
export async function replay(options: ReplayOptions): Promise<Replay> {
  const { audit } = options;
  const toMs = endOfRecord(options);
  const warmMs = options.fromMs - WARM_UP_MS;
  const rows = audit.query({ fromMs: warmMs, toMs, limit: -1 }).reverse();
  const older = audit.query({ toMs: warmMs, limit: 1 }).length > 0;
  const startMs = older ? warmMs : Math.min(toMs, ...rows.slice(0, 1).map(({ at }) => Date.parse(at)));
  const fromMs = Math.max(options.fromMs, startMs);

  const run = await Rerun.open({ ...options, toMs }, rows, startMs, fromMs);
  const asksIn = (all: readonly AuditRow[]): Ask[] => comparable(all.flatMap((row) => askOf(row) ?? []));
  const [recorded, replayed] = [asksIn(rows), asksIn(await run.play())];
  return {
    fromMs,
    toMs: Math.max(fromMs, run.cutAtMs ?? toMs),
    cutShort: run.cutAtMs !== undefined,
    recorded: recorded.filter(({ atMs }) => atMs >= fromMs),
    replayed: replayed.filter(({ atMs }) => atMs >= fromMs),
    differences: differences(recorded, replayed).filter((difference) => timeOf(difference) >= fromMs),
    messages: run.messages,
    turns: run.turns,
  };
}

/** Not `flat`, which takes a second over a week's readings. */
function joined(lists: readonly Happening[][]): Happening[] {
  return ([] as Happening[]).concat(...lists);
}

class Rerun {
  readonly messages = new Map<string, number>();
  readonly turns = new Map<string, number>();
  /** When the rules had made `maxRequests`. */
  cutAtMs?: number;
  private requests = 0;
  /** None while the daemon was down. */
  private engine?: Engine;
  private readonly replayer: AuditReplayer;
  private readonly reads: ReadonlySet<string>;
  private energy?: { slot: number; facts: EnergyFacts };
  private priceChanged = (): void => {};

  static async open(
    options: ReplayOptions,
    rows: AuditRow[],
    startMs: number,
    fromMs: number,
  ): Promise<Rerun> {
    const clock = new SimulatedClock(startMs);
    const connector = new RecordedDevices(clock, rows);
    const variables: State = {};
    for (const { id } of options.devices.filter(({ kind }) => kind === "variable")) {
      const sample = options.history.latestAt(id, startMs - 1).find(({ property }) => property === "value");
      if (sample && sample.value !== null) variables[id] = sample.value;
    }
    const sandbox = await options.openSandbox({ clock, connector, variables, handlers: () => ANYTHING_GOES });
    clock.settle = () => sandbox.settle();
    return new Rerun({ ...options, fromMs }, rows, clock, connector, sandbox);
  }

  private constructor(
    private readonly options: ReplayOptions,
    private readonly rows: readonly AuditRow[],
    private readonly clock: SimulatedClock,
    private readonly connector: RecordedDevices,
    private readonly sandbox: Sandbox,
  ) {
    this.replayer = new AuditReplayer(sandbox, connector, () => this.engine);
    const reads = new Set([
      ...options.readByRooms,
      ...options.rules.flatMap((rule) => [...readsOfRule(rule)]),
    ]);
    this.reads = options.thermometer && reads.has(WEATHER) ? reads.add(options.thermometer) : reads;
  }

  /** Gives the replay's own audit rows, oldest first. */
  async play(): Promise<AuditRow[]> {
    const { sandbox } = this;
    const { toMs } = this.options;
    try {
      const happenings = await this.happenings();
      for (const [index, { atMs, play }] of happenings.entries()) {
        if (atMs >= toMs || this.cutAtMs !== undefined) break;
        await this.advanceTo(atMs);
        play();
        if (index % BREATH === 0) await setImmediate();
      }
      await this.advanceTo(toMs - 1);
      return sandbox.audit.query({ limit: -1 }).reverse();
    } finally {
      this.stopEngine();
      await sandbox.stop();
    }
  }

  /** In order of time, and within one moment in the order below. */
  private async happenings(): Promise<Happening[]> {
    const { options, sandbox, connector } = this;
    const startMs = this.clock.now();
    const stage = {
      ...options,
      fromMs: startMs,
      home: sandbox.home,
      connector,
      isRead: (id: string) => this.reads.has(id),
    };
    const byDevice: Happening[][] = [];
    for (const device of options.devices.filter((one) => !isVirtual(one))) {
      byDevice.push(readingsOf(device, stage));
      await setImmediate();
    }
    const readings = joined(byDevice);
    const rehearsals = [...options.rehearsalEnds].map(([action, atMs]) =>
      this.happening(atMs, () => sandbox.controls.endRehearsal({ name: "replay", role: "owner" }, action)),
    );
    const inForce = [
      ...options.audit.query({ kind: "kill_switch", toMs: startMs, limit: 1 }),
      ...options.audit.query({ kind: "agent_pause", toMs: startMs, limit: 1 }),
      ...options.audit
        .query({ kind: "allowance", fromMs: startMs - ALLOWANCE_MS, toMs: startMs, limit: -1 })
        .reverse(),
      ...options.audit.query({ kind: "rule_pause", toMs: startMs, limit: -1 }).reverse(),
    ];
    return joined([
      rehearsals,
      [{ atMs: startMs, play: () => this.startEngine() }],
      inForce.map((row) => this.happening(startMs, () => this.replayer.redo(row))),
      this.outages(readings),
      readings,
      this.rows.map((row) => this.happening(Date.parse(row.at), () => this.replayer.redo(row))),
      this.prices(startMs),
    ]).sort((a, b) => a.atMs - b.atMs);
  }

  private happening(atMs: number, act: () => Promise<unknown>): Happening {
    const overlook = (error: unknown): void => {
      // Under other rules, there may be no card to approve or no hold to end.
      if (!(error instanceof CallError))
        this.sandbox.log.warn({ err: error }, "A happening could not be replayed");
    };
    return { atMs, play: () => void act().catch(overlook) };
  }

  /** No rule and no room ran while the daemon was down. */
  private outages(readings: readonly Happening[]): Happening[] {
    const reportTimes = readings.filter(({ madeUp }) => !madeUp).map(({ atMs }) => atMs);
    return outagesIn(this.rows, reportTimes).flatMap(({ fromMs, toMs }) => [
      { atMs: fromMs, play: () => this.stopEngine() },
      { atMs: toMs, play: () => this.startEngine() },
    ]);
  }

  private stopEngine(): void {
    this.engine?.stop();
    this.engine = undefined;
    this.sandbox.stopRooms();
  }

  /** The door as a rule sees it, until the rules have asked too often. */
  private clientOf(rule: string): DoorClient {
    const client = this.sandbox.bind(ruleSource(rule));
    const submit: DoorClient["submit"] = (request, context) => {
      if (++this.requests === this.options.maxRequests) this.cutAtMs = this.clock.now();
      return client.submit(request, context);
    };
    return { ...client, submit };
  }

  /** Advances the clock in steps, so that a replay that is cut short ends soon after. */
  private async advanceTo(atMs: number): Promise<void> {
    do await this.clock.advance(Math.min(STEP_MS, Math.max(0, atMs - this.clock.now())));
    while (this.clock.now() < atMs && this.cutAtMs === undefined);
  }

  private prices(startMs: number): Happening[] {
    if (!this.reads.has(ENERGY)) return [];
    const firstMs = Math.ceil(startMs / PRICE_SLOT_MS) * PRICE_SLOT_MS;
    return Array.from({ length: Math.ceil((this.options.toMs - firstMs) / PRICE_SLOT_MS) }, (_, index) => ({
      atMs: firstMs + index * PRICE_SLOT_MS,
      play: () => this.priceChanged(),
    }));
  }

  private energyFacts(): EnergyFacts {
    const slot = Math.floor(this.clock.now() / PRICE_SLOT_MS);
    if (this.energy?.slot !== slot)
      this.energy = { slot, facts: this.sandbox.energy.factsAt(slot * PRICE_SLOT_MS) };
    return this.energy.facts;
  }

  private startEngine(): void {
    const { clock, sandbox, options } = this;
    const count = (counts: Map<string, number>, rule = ""): void => {
      if (clock.now() >= options.fromMs) counts.set(rule, (counts.get(rule) ?? 0) + 1);
    };
    this.engine?.stop();
    sandbox.startRooms();
    this.engine = new Engine({
      ...sandbox,
      clock,
      timeZone: options.timeZone,
      location: options.location,
      clientOf: (rule) => this.clientOf(rule),
      notify: ({ event, rule }) => event === "message" && count(this.messages, rule),
      startTurn: async ({ rule }) => void count(this.turns, rule),
      onUpdate: () => {},
      energy: {
        facts: () => this.energyFacts(),
        onChange: (listener) => {
          this.priceChanged = listener;
          return () => {
            this.priceChanged = () => {};
          };
        },
      },
    });
    this.engine.load(options.rules);
  }
}
