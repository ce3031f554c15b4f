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
import { ENERGY } from "../facts.js";
import { type Rule, readsOfRule, ruleSource } from "../rule.js";
import type { Location } from "../slots.js";
import { type Ask, askOf, comparable, type Difference, differences, timeOf } from "./asks.js";
import { AuditReplayer } from "./audit-replayer.js";
import { byTime, type Happening, merged } from "./happenings.js";
import { outagesIn } from "./outages.js";
import { heartbeatsOf, readingsOf } from "./readings.js";
import { readingsRead } from "./readings-read.js";
import { RecordedDevices } from "./recorded-devices.js";
import type { OpenSandbox, Sandbox } from "./sandbox.js";

/** How much is replayed before the period, uncompared, so that holds, leases, caps and timers stand as they did. */
const WARM_UP_MS = DAY_MS;
const STEP_MS = 10 * MINUTE_MS;
const PRICE_SLOT_MS = 15 * MINUTE_MS;
/** About how many samples are in memory at a time, of all devices together. */
const SAMPLES_HELD = 25_000;

const ANYTHING_GOES: ActionHandler = {
  run: async () => ({ status: "done" }),
  undo: { capture: () => ({}), restore: async () => ({ status: "done" }) },
};

export interface ReplayOptions {
  fromMs: number;
  toMs: number;
  /** The replay stops once the rules have made this many requests. */
  maxRequests?: number;
  /** It starts so late that it holds no more of the audit log than this, and passes over programs' denied requests. */
  maxRecord?: { rows: number; bytes: number };
  rules: readonly Rule[];
  devices: readonly Device[];
  /** The devices whose readings the rooms go by. */
  readByRooms: readonly string[];
  /** The device that measures the weather. */
  thermometer?: string;
  timeZone: string;
  location?: Location;
  staleAfterMs(device: string): number | undefined;
  audit: Pick<Audit, "query" | "each">;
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

function changedNothing({ kind, source, data }: AuditRow): boolean {
  if (kind === "agent" || (kind === "trust" && "strike" in data)) return true;
  const isProgram = source?.kind === "agent" || source?.kind === "gateway";
  if (kind === "result") return isProgram && data.outcome === "observed";
  return (
    isProgram && (kind === "decision" || kind === "intent") && (data.outcome === "denied" || data.tier === 0)
  );
}

/** Oldest first. */
function recordOf(
  { audit, maxRecord }: ReplayOptions,
  fromMs: number,
  toMs: number,
): { rows: AuditRow[]; isWhole: boolean } {
  const rows: AuditRow[] = [];
  let bytes = 0;
  for (const row of audit.each({ fromMs, toMs })) {
    if (maxRecord) {
      if (changedNothing(row)) continue;
      if (rows.length >= maxRecord.rows || bytes >= maxRecord.bytes)
        return { rows: rows.reverse(), isWhole: false };
      bytes += JSON.stringify(row).length;
    }
    rows.push(row);
  }
  return { rows: rows.reverse(), isWhole: true };
}

/** Runs rules over the record, with the real engine and door on a simulated clock. */
export async function replay(options: ReplayOptions): Promise<Replay> {
  const { audit } = options;
  const toMs = endOfRecord(options);
  const warmMs = options.fromMs - WARM_UP_MS;
  const { rows, isWhole } = recordOf(options, warmMs, toMs);
  const older = isWhole && audit.query({ toMs: warmMs, limit: 1 }).length > 0;
  const startMs = older ? warmMs : Math.min(toMs, ...rows.slice(0, 1).map(({ at }) => Date.parse(at)));
  const fromMs = Math.max(options.fromMs, startMs);

  const run = await Rerun.open({ ...options, toMs }, rows, startMs, fromMs);
  const [recorded, replayed] = [
    comparable(rows.flatMap((row) => askOf(row) ?? [])),
    comparable(await run.play()),
  ];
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

/** From inside a promise's continuation, the next tick comes once no other continuation is left. */
function afterMicrotasks(resolve: (value?: unknown) => void): void {
  process.nextTick(resolve);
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
  }

  /** Gives the replay's own requests, oldest first. */
  async play(): Promise<Ask[]> {
    const { sandbox, clock } = this;
    const { toMs } = this.options;
    try {
      await sandbox.settle();
      for (const happening of this.happenings()) {
        if (happening.atMs >= toMs || this.cutAtMs !== undefined) break;
        if (!clock.skipTo(happening.atMs)) await this.advanceTo(happening.atMs);
        happening.play();
        // This is `settle` for the many happenings that write nothing, at the cost of one promise.
        await new Promise(afterMicrotasks);
        if (sandbox.isWriting()) await sandbox.settle();
      }
      await this.advanceTo(toMs - 1);
      const asks: Ask[] = [];
      for (const row of sandbox.audit.each({})) {
        const ask = askOf(row);
        if (ask) asks.push(ask);
      }
      return asks.reverse();
    } finally {
      this.stopEngine();
      await sandbox.stop();
    }
  }

  /** In order of time, and within one moment in the order below. */
  private happenings(): Iterable<Happening> {
    const { options, sandbox, connector } = this;
    const startMs = this.clock.now();
    const devices = options.devices.filter((one) => !isVirtual(one));
    const stage = {
      ...options,
      fromMs: startMs,
      home: sandbox.home,
      connector,
      pageSamples: Math.max(100, Math.ceil(SAMPLES_HELD / devices.length)),
      isRead: readingsRead(options),
    };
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
    return merged([
      byTime(rehearsals),
      [{ atMs: startMs, play: () => this.startEngine() }],
      inForce.map((row) => this.happening(startMs, () => this.replayer.redo(row))),
      byTime(this.outages(devices)),
      ...devices.flatMap((device) => [readingsOf(device, stage), heartbeatsOf(device, stage)]),
      byTime(this.rows.map((row) => this.happening(Date.parse(row.at), () => this.replayer.redo(row)))),
      this.prices(startMs),
    ]);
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
  private outages(devices: readonly Device[]): Happening[] {
    // A value that had grown old is marked as unknown by the next start, and is no sign of life before it.
    const lastReportBefore = (atMs: number): number =>
      devices
        .flatMap(({ id }) => this.options.history.latestAt(id, atMs - 1))
        .reduce((lastMs, sample) => (sample.value === null ? lastMs : Math.max(lastMs, sample.atMs)), 0);
    return outagesIn(this.rows, lastReportBefore).flatMap(({ fromMs, toMs }) => [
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
    if (!this.options.rules.some((rule) => readsOfRule(rule).has(ENERGY))) return [];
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
