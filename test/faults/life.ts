import { join } from "node:path";
import Sqlite from "better-sqlite3";
import type { Connector } from "../../src/model/connector.js";
import type { Lease } from "../../src/model/oversight.js";
import { SimulatedClock } from "../../src/model/simulated-clock.js";
import { wireClimate } from "../../src/wiring/climate.js";
import { createCore } from "../../src/wiring/core.js";
import type { HomeFiles } from "../../src/wiring/home-files.js";
import { silentLog } from "../../src/wiring/log.js";
import { wireRules } from "../../src/wiring/rules.js";
import type { Service } from "../../src/wiring/service.js";

export interface Machine {
  directory: string;
  files: HomeFiles;
  isDiskFull(): boolean;
  /** Asked at each point where the daemon could die. */
  crashesNow(): boolean;
  /** Something was logged as an error, which no fault of the world should cause. */
  onError(text: string): void;
}

const NO_PLANNER = { energy: { facts: () => ({}), factsAt: () => ({}), onChange: () => () => {} } };

/** One run of the real door, store, rooms and rules, from its start to its crash. */
export class Life {
  readonly clock;
  readonly owned;
  private readonly services: Service[] = [];
  /** The leases that a clean stop has let run. */
  leftRunning: Lease[] = [];
  dead = false;
  commitFailed = false;
  /** What a person last told this run about the kill switch. */
  told: "stop" | "go on" | undefined;

  constructor(
    private readonly machine: Machine,
    wallMs: number,
    connector: Connector,
  ) {
    const { directory, files } = machine;
    this.clock = new SimulatedClock(wallMs);
    const error = (...parts: unknown[]) =>
      this.dead ||
      machine.onError(JSON.stringify(parts, (_key, item) => (item instanceof Error ? item.stack : item)));
    this.owned = createCore({
      ...{ directory, connector, clock: this.clock, log: { ...silentLog, error } },
      dataDirectory: join(directory, "data"),
      settings: files.config.content,
      policy: files.policy,
      services: () => this.services,
    });
    this.clock.settle = () => this.owned.store.idle();
    const { core } = this.owned;
    this.services.push(
      wireClimate(core),
      wireRules(core, files.rules, { planner: NO_PLANNER, agent: () => ({}) as never }),
    );
    this.interceptCommits();
  }

  async start() {
    await this.owned.start();
    for (const service of this.services) await service.start?.();
    await this.owned.connect();
  }

  /** A dead run still works off its promises, but neither the disk nor a device hears from it again. */
  survives() {
    this.dead ||= this.machine.crashesNow();
    return !this.dead;
  }

  /** What the daemon does on SIGTERM, up to the point where it lets go of the devices. */
  async windDown() {
    await this.stopServices();
    let done = false;
    const putBack = this.owned.putBack().finally(() => {
      done = true;
    });
    while (!done) await this.clock.advance(500);
    await putBack;
    this.leftRunning = this.owned.core.view.leases();
  }

  async stop() {
    await this.owned.stop();
    this.dead = true;
  }

  async bury() {
    this.dead = true;
    if (!this.owned.store.database.open) return;
    await this.stopServices();
    await this.owned.store.idle();
    this.owned.store.database.close();
  }

  private async stopServices() {
    for (const service of this.services.toReversed()) await service.stop?.();
  }

  /** All within a transaction lands or none does, so dying just before or after a commit covers every point in it. */
  private interceptCommits() {
    const statement = this.owned.store.prepare("COMMIT");
    const commit = statement.run.bind(statement);
    statement.run = () => {
      this.commitFailed = !this.survives() || this.machine.isDiskFull();
      if (this.commitFailed) throw new Sqlite.SqliteError("database or disk is full", "SQLITE_FULL");
      const result = commit();
      this.survives();
      return result;
    };
  }
}
