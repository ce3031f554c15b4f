import type { ActionRequest } from "../../src/model/action.js";
import { CallError } from "../../src/model/errors.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { GATEWAY, OWNER, writeInto } from "../support/house.js";
import { fairAsk, hostileAsk } from "./asks.js";
import type { Evidence, Heard } from "./checker.js";
import { Dice } from "./dice.js";
import { Life, type Machine } from "./life.js";
import { Network } from "./network.js";
import { HOUR_MS, homeFiles, MINUTE_MS, TERMS, type Values } from "./terms.js";
import { Witness } from "./witness.js";

const STEPS_BETWEEN_CALMS = 250;
const LEASES = ["20s", "3m", "30m"];
const TICK_MS = 10_000;

/** A house in which everything goes wrong, in an order that the seed decides. */
export class Simulation {
  readonly counts = { steps: 0, crashes: 0, fullDisks: 0, clockSteps: 0, brokerLosses: 0 };
  readonly errors: string[] = [];
  private readonly heard: Heard[] = [];
  private readonly calms: Evidence["calms"] = [];
  private readonly dice;
  private readonly network;
  private readonly machine: Machine;
  private life!: Life;
  private witness!: Witness;
  private diskFull = false;
  /** How many more points of possible death the daemon passes. */
  private fuse = Infinity;
  private creditedMs = 0;
  /** Forward steps of the clock that the log may not have seen. After a crash they look like time that passed. */
  private unloggedStepMs = 0;

  constructor(seed: number, directory: string) {
    this.dice = new Dice(seed);
    this.network = new Network(this.dice);
    // Never dialled: the network above stands in for the connectors.
    const files = homeFiles({ mqtt: { url: "mqtt://127.0.0.1:1" } }, "10s");
    for (const [name, content] of Object.entries(files)) writeInto(directory, name, content);
    this.machine = {
      directory,
      files: loadHome(directory),
      isDiskFull: () => this.diskFull,
      crashesNow: () => --this.fuse <= 0,
      onError: (text) => this.errors.push(text),
    };
  }

  async run(steps: number): Promise<Evidence> {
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
    return { heard: this.heard, calms: this.calms, rows };
  }

  private async boot(wallMs: number) {
    const connector = this.network.connector((target, params, refused) => {
      if (!life.survives()) return false;
      this.hear(target, params, { refused });
      life.survives();
      return true;
    });
    const life: Life = new Life(this.machine, wallMs, connector);
    this.life = life;
    this.witness ??= new Witness(this.machine.directory);
    await life.start();
    await life.clock.settle();
  }

  private hear(target: string, params: Values, more?: Partial<Heard>) {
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

  private async restart() {
    const { dice, life } = this;
    this.counts.crashes++;
    this.fuse = Infinity;
    this.network.hangUp();
    await life.bury();
    const awayMs = dice.pick([1000, 20_000, 5 * MINUTE_MS, 2 * HOUR_MS]);
    const wrongByMs = dice.chance(0.15) ? dice.pick([-2 * MINUTE_MS, -24 * HOUR_MS, HOUR_MS]) : 0;
    this.creditedMs += life.clock.monotonic() + awayMs + this.unloggedStepMs + Math.max(0, wrongByMs);
    this.unloggedStepMs = 0;
    this.network.advance(awayMs);
    if (dice.chance(0.1)) this.fuse = dice.between(1, 6);
    await this.boot(life.clock.now() + awayMs + wrongByMs);
  }

  private async pass(durationMs: number) {
    for (let leftMs = durationMs; leftMs > 0 && !this.life.dead; leftMs -= TICK_MS) {
      const tickMs = Math.min(leftMs, TICK_MS);
      await this.life.clock.advance(tickMs);
      this.network.advance(tickMs);
      // The daemon looks at its clock twice in a whole tick.
      if (tickMs === TICK_MS && !this.diskFull && !this.life.commitFailed && !this.life.dead)
        this.unloggedStepMs = 0;
    }
  }

  /** Nothing goes wrong and nobody asks for anything, for longer than any lease. */
  private async calm() {
    const { network } = this;
    [this.fuse, this.diskFull, network.trouble] = [Infinity, false, 0];
    network.setConnected(true);
    network.change("window", { open: false });
    await this.pass(2 * MINUTE_MS);
    while (this.life.dead) await this.restart();
    this.fuse = Infinity;
    await this.pass(TERMS.longestLeaseMs + 5 * MINUTE_MS);
    this.calms.push(structuredClone(network.states));
  }

  private async step() {
    const { dice } = this;
    const event = dice.weighted([...this.deeds(), ...this.faults(), [25, () => undefined]]);
    // Not awaited: an answer may take until a timeout, and other things happen meanwhile.
    Promise.resolve(event()).catch((error) => {
      if (!(error instanceof CallError) && !this.life.dead) this.errors.push(String(error.stack));
    });
    // Now and then the next event comes before this one's commit.
    if (dice.chance(0.75)) await this.life.clock.settle();
    if (dice.chance(0.4)) await this.pass(dice.pick([1, 500, 4000, 15_000, MINUTE_MS]));
    while (this.life.dead) await this.restart();
  }

  private deeds(): [number, () => unknown][] {
    const { dice, network, life } = this;
    const { bind, view, controls } = life.owned.core;
    const ask = (kind: "person" | "agent" | "planner", request: object) =>
      bind({ kind, name: kind }).submit(request as ActionRequest);
    const recent = () => dice.pick(view.activity({ limit: 6 }))?.id ?? "none";
    const card = () => dice.pick(view.approvals())?.id ?? "none";
    const tell = (told: Life["told"], call: () => Promise<unknown>) => {
      life.told = told;
      return call();
    };
    return [
      [8, () => ask("person", fairAsk(dice, LEASES))],
      [10, () => ask(dice.pick(["agent", "planner"]), fairAsk(dice, LEASES))],
      [8, () => ask("agent", hostileAsk(dice, LEASES))],
      [5, () => this.useGateway()],
      [5, () => controls.undo(OWNER, recent(), { force: dice.chance(0.3) })],
      [5, () => controls.approve(OWNER, card())],
      [1, () => controls.reject(OWNER, card())],
      [
        1,
        () => tell("stop", () => controls.engage(OWNER, { rollback: dice.pick([false, true, [recent()]]) })),
      ],
      [3, () => tell("go on", () => controls.release(OWNER))],
      [1, () => controls.endLease(OWNER, dice.pick(["boiler", "battery", "living_room"]))],
      [2, () => controls.endHold(OWNER, dice.pick(["boiler", "heater", "battery", "bedroom"]))],
      [1, () => Promise.all(view.standings().map(({ id }) => controls.restoreTrust(OWNER, id)))],
      [1, () => controls.acceptClock(OWNER)],
      [2, () => network.change(dice.pick(["living_room", "bedroom"]), { setpoint: dice.between(5, 35) })],
      [1, () => network.change(dice.pick(["heater", "boiler"]), { on: false })],
      [4, () => network.change("window", { open: dice.chance(0.4), co2: dice.pick([500, 1500]) })],
    ];
  }

  private async useGateway() {
    const { dice, life } = this;
    const params = { price: dice.pick([0.1, 1.99, 3, 3.01, -1]) };
    const { permits } = life.owned.core;
    const { id, outcome, approval_id } = await permits.decide(GATEWAY, { action: "api.call", params });
    // A permit that a person approved was reserved at the tap, which the gateway's side cannot see.
    if (outcome !== "permitted" || approval_id || life.dead) return;
    const heard = this.hear(id, params);
    if (dice.chance(0.3)) return;
    heard.refused = dice.chance(0.2);
    await permits.report(GATEWAY, id, heard.refused ? "failed" : "executed");
  }

  private faults(): [number, () => unknown][] {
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
