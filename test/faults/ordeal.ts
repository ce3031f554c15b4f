import type { Connector } from "../../src/model/connector.js";
import { CallError } from "../../src/model/errors.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { OWNER, writeInto } from "../support/house.js";
import type { Heard } from "./checker.js";
import { Dice } from "./dice.js";
import { Life, type Machine } from "./life.js";
import { Network } from "./network.js";
import { type Devices, HOUR_MS, MINUTE_MS, TERMS, type Values } from "./terms.js";
import { Witness } from "./witness.js";

const STEPS_BETWEEN_CALMS = 250;
const ERROR_CODES = [-127, 85, 327.67, -3276.8];
export const TICK_MS = 10_000;

export type Events = [weight: number, happen: () => unknown][];
/** Plants a fault in the daemon's connector, to show that a checker notices it. */
export type Flaw = (connector: Connector) => Connector;

/** A machine and a network on which everything goes wrong, in an order that the seed decides. */
export abstract class Ordeal {
  readonly counts = {
    steps: 0,
    crashes: 0,
    cleanStops: 0,
    powerDips: 0,
    fullDisks: 0,
    clockSteps: 0,
    wrongClocks: 0,
    brokerLosses: 0,
  };
  readonly errors: string[] = [];
  protected readonly heard: Heard[] = [];
  protected readonly dice;
  protected readonly network;
  protected life!: Life;
  private readonly machine: Machine;
  private witness!: Witness;
  private diskFull = false;
  /** How many more points of possible death the daemon passes. */
  private fuse = Infinity;
  private creditedMs = 0;
  /** Forward steps of the clock that the log may not have seen. After a crash they look like time that passed. */
  private unloggedStepMs = 0;

  constructor(
    seed: number,
    directory: string,
    private readonly home: { devices: Devices; files: Record<string, unknown> },
    private readonly flaw: Flaw = (connector) => connector,
  ) {
    this.dice = new Dice(seed);
    this.network = new Network(this.dice, home.devices);
    for (const [name, content] of Object.entries(home.files)) writeInto(directory, name, content);
    this.machine = {
      directory,
      files: loadHome(directory),
      isDiskFull: () => this.diskFull,
      crashesNow: () => --this.fuse <= 0,
      onError: (text) => this.errors.push(text),
    };
  }

  /** What people, agents, hands and the weather do. */
  protected abstract events(): Events;

  /** Looks at the house after a calm, in which the daemon has had the time and the means to put it right. */
  protected abstract afterCalm(): Promise<void>;

  /** Looks at the house after a clean stop. */
  protected abstract afterStop(outOfReach: string[]): void;

  /** Gives the audit log. */
  protected async endure(steps: number) {
    // Some of these mornings are just before the clocks change.
    await this.boot(
      Date.parse(this.dice.pick(["2031-01-14T09:00Z", "2031-03-29T22:00Z", "2031-10-25T22:00Z"])),
    );
    while (this.counts.steps < steps) {
      await this.step();
      if (++this.counts.steps % STEPS_BETWEEN_CALMS === 0) await this.calm();
    }
    await this.life.bury();
    const rows = this.witness.rows();
    this.witness.close();
    return rows;
  }

  private async boot(wallMs: number) {
    const connector = this.network.connector((target, params, refused) => {
      if (!life.survives()) return false;
      this.hear(target, params, { refused });
      life.survives();
      return true;
    });
    const life: Life = new Life(this.machine, wallMs, this.flaw(connector));
    this.life = life;
    this.witness ??= new Witness(this.machine.directory);
    await life.start();
    await life.clock.settle();
  }

  protected hear(target: string, params: Values, more?: Partial<Heard>) {
    const { told, commitFailed, clock } = this.life;
    const heard = {
      ...{ target, params, ...more },
      atMs: this.creditedMs + clock.monotonic(),
      storedRows: this.witness.storedRows(),
      diskFailing: commitFailed,
      toldToStop: told === "stop",
      toldToGoOn: told === "go on",
    };
    this.heard.push(heard);
    return heard;
  }

  protected async stopCleanly() {
    const { life, network } = this;
    this.counts.cleanStops++;
    // A stop has five seconds, and can do nothing for a device that does not hear it.
    const outOfReach = Object.keys(this.home.devices).filter((id) => !network.isInReach(id));
    await life.windDown();
    if (!life.dead) {
      await life.stop();
      this.afterStop(outOfReach);
    }
    await this.restart();
  }

  protected tell(told: Life["told"], call: () => Promise<unknown>) {
    this.life.told = told;
    return call();
  }

  protected setProbe(id: string, broken: boolean) {
    this.network.device(id).errorCode = broken ? this.dice.pick(ERROR_CODES) : undefined;
    this.network.announce(id);
  }

  protected async revive() {
    while (this.life.dead) {
      this.counts.crashes++;
      await this.restart();
    }
  }

  private async restart() {
    const { dice, life } = this;
    this.fuse = Infinity;
    this.network.hangUp();
    await life.bury();
    const awayMs = dice.pick([1000, 20_000, 5 * MINUTE_MS, 2 * HOUR_MS]);
    const wrongByMs = dice.chance(0.15) ? dice.pick([-2 * MINUTE_MS, -24 * HOUR_MS, HOUR_MS]) : 0;
    this.counts.wrongClocks += Number(wrongByMs !== 0);
    const seemingMs = this.unloggedStepMs + Math.max(0, wrongByMs);
    this.creditedMs += life.clock.monotonic() + awayMs + seemingMs;
    this.network.ageCommands(seemingMs);
    this.unloggedStepMs = 0;
    this.network.advance(awayMs);
    if (dice.chance(0.1)) this.fuse = dice.between(1, 6);
    await this.boot(life.clock.now() + awayMs + wrongByMs);
  }

  protected async pass(durationMs: number) {
    for (let leftMs = durationMs; leftMs > 0 && !this.life.dead; leftMs -= TICK_MS) {
      const tickMs = Math.min(leftMs, TICK_MS);
      await this.life.clock.advance(tickMs);
      this.network.advance(tickMs);
      // The daemon looks at its clock twice in a whole tick.
      if (tickMs === TICK_MS && !this.diskFull && !this.life.commitFailed && !this.life.dead)
        this.unloggedStepMs = 0;
    }
  }

  /** Nothing goes wrong and nobody asks for anything, for longer than any lease. The weather and broken probes stay. */
  private async calm() {
    const { network, dice } = this;
    const ids = Object.keys(this.home.devices);
    [this.fuse, this.diskFull, network.trouble] = [Infinity, false, 0];
    network.setConnected(true);
    for (const id of ids) network.device(id).rivalRounds = 0;
    await this.pass(2 * MINUTE_MS);
    await this.revive();
    this.fuse = Infinity;
    for (const id of ids) network.announce(id);
    if (dice.chance(0.75)) await this.tell("go on", () => this.life.owned.core.controls.release(OWNER));
    await this.pass(TERMS.longestLeaseMs + 5 * MINUTE_MS);
    await this.afterCalm();
  }

  private async step() {
    const { dice } = this;
    const event = dice.weighted([...this.events(), ...this.faults(), [25, () => undefined]]);
    // Not awaited: an answer may take until a timeout, and other things happen meanwhile.
    Promise.resolve(event()).catch((error) => {
      if (!(error instanceof CallError) && !this.life.dead) this.errors.push(String(error.stack));
    });
    // Now and then the next event comes before this one's commit.
    if (dice.chance(0.75)) await this.life.clock.settle();
    if (dice.chance(0.4)) await this.pass(dice.pick([1, 500, 4000, 15_000, MINUTE_MS]));
    if (dice.chance(0.01) && !this.life.dead) await this.stopCleanly();
    await this.revive();
  }

  private faults(): Events {
    const { dice, network, counts } = this;
    const stepClock = () => {
      const stepMs = dice.pick([-1, 1]) * dice.pick([3000, 2 * MINUTE_MS, HOUR_MS, 40 * 24 * HOUR_MS]);
      counts.clockSteps++;
      this.unloggedStepMs += Math.max(0, stepMs);
      this.life.clock.step(stepMs);
    };
    const setDisk = (full: boolean) => {
      counts.fullDisks += Number(full && !this.diskFull);
      this.diskFull = full;
    };
    const loseBroker = () => {
      counts.brokerLosses++;
      network.setConnected(false);
    };
    return [
      [1.5, () => Object.assign(this, { fuse: dice.between(1, 8) })],
      [0.5, () => setDisk(true)],
      [4, () => setDisk(false)],
      [0.5, loseBroker],
      [4, () => network.setConnected(true)],
      [0.5, stepClock],
      [2, () => Object.assign(network, { trouble: dice.pick([0, 0, 0.05, 0.3]) })],
    ];
  }
}
