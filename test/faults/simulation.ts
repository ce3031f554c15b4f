import { isDeepStrictEqual } from "node:util";
import type { ActionRequest } from "../../src/model/action.js";
import type { Connector } from "../../src/model/connector.js";
import { CallError } from "../../src/model/errors.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { GATEWAY, OWNER, writeInto } from "../support/house.js";
import { fairAsk, hostileAsk } from "./asks.js";
import type { Evidence, Heard } from "./checker.js";
import { Dice } from "./dice.js";
import type { News } from "./hearsay.js";
import type { Scene } from "./house-promises.js";
import { Life, type Machine } from "./life.js";
import { Network } from "./network.js";
import {
  AT_REST,
  DEVICES,
  HOUR_MS,
  homeFiles,
  MINUTE_MS,
  PLUGS,
  PROBES,
  TERMS,
  VALVES,
  type Values,
} from "./terms.js";
import { Witness } from "./witness.js";

const STEPS_BETWEEN_CALMS = 250;
const LEASES = ["20s", "3m", "30m"];
const TICK_MS = 10_000;
const ERROR_CODES = [-127, 85, 327.67, -3276.8];

/** A house in which everything goes wrong, in an order that the seed decides. */
export class Simulation {
  readonly counts = {
    steps: 0,
    crashes: 0,
    cleanStops: 0,
    powerDips: 0,
    fullDisks: 0,
    clockSteps: 0,
    brokerLosses: 0,
  };
  readonly errors: string[] = [];
  private readonly heard: Heard[] = [];
  private readonly scenes: Evidence["scenes"] = [];
  private readonly holds: Evidence["holds"] = [];
  /** Devices that came on by something that looked exactly like a hand. A person's change stands, so they may stay on. */
  private readonly mistaken = new Set<string>();
  /** By rule: when a person last rejected its card. */
  private readonly rejectedAtMs = new Map<string, number>();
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

  /** `flaw` plants a fault in the daemon's connector, to show that the checker notices it. */
  constructor(
    seed: number,
    directory: string,
    private readonly flaw = (connector: Connector) => connector,
  ) {
    this.dice = new Dice(seed);
    this.network = new Network(this.dice);
    this.network.onReport = (...report) => this.watchReport(...report);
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
    return { heard: this.heard, scenes: this.scenes, holds: this.holds, rows };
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

  private watchReport(device: string, news: News[], deliver: () => void) {
    if (this.life.dead) return;
    const { view } = this.life.owned.core;
    const before = view.holds(device);
    deliver();
    for (const hold of view.holds(device)) {
      if (hold.by !== undefined || before.some((one) => isDeepStrictEqual(one, hold))) continue;
      const { property } = hold;
      this.holds.push({
        device,
        property,
        step: this.counts.steps,
        news: news.filter((one) => one.property === property),
      });
    }
    if (this.network.device(device).state.on && news.some(({ likeAHand }) => likeAHand))
      this.mistaken.add(device);
  }

  private look(after: string, more: Partial<Scene>) {
    const excused = [...Object.keys(AT_REST).filter((id) => this.mistaken.has(id)), ...(more.excused ?? [])];
    const name = `${after} in step ${this.counts.steps}`;
    this.scenes.push({ name, states: this.network.states(), ...more, excused });
  }

  private async stopCleanly(more?: Partial<Scene>) {
    const { life, network } = this;
    this.counts.cleanStops++;
    // A stop has five seconds, and can do nothing for a device that does not hear it.
    const excused = Object.keys(AT_REST).filter((id) => !network.isInReach(id));
    await life.windDown();
    if (!life.dead) {
      await life.stop();
      this.look("a clean stop", { ...more, stopped: true, excused });
    }
    await this.restart();
  }

  private async revive() {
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

  /** Nothing goes wrong and nobody asks for anything, for longer than any lease. The weather and broken probes stay. */
  private async calm() {
    const { network, dice } = this;
    [this.fuse, this.diskFull, network.trouble] = [Infinity, false, 0];
    network.setConnected(true);
    for (const id of PLUGS) network.device(id).rivalRounds = 0;
    await this.pass(2 * MINUTE_MS);
    await this.revive();
    this.fuse = Infinity;
    for (const id of Object.keys(DEVICES)) network.announce(id);
    const { view, controls } = this.life.owned.core;
    if (dice.chance(0.75)) {
      this.life.told = "go on";
      await controls.release(OWNER);
    }
    await this.pass(TERMS.longestLeaseMs + 5 * MINUTE_MS);
    const blind = PROBES.filter((id) => network.device(id).errorCode !== undefined);
    const rejected = [...this.rejectedAtMs].flatMap(([rule, atMs]) =>
      network.nowMs - atMs <= HOUR_MS + TICK_MS ? rule : [],
    );
    const settled = { rulesRun: !view.killSwitch().engaged, blind, rejected };
    this.look("a calm", settled);
    await this.drill(settled);
    for (const id of this.mistaken) network.change(id, { on: false }, "hand");
    this.mistaken.clear();
  }

  /** A settled house meets a few mishaps, one at a time, and has a minute to get over each. */
  private async drill(settled: Partial<Scene>) {
    for (let round = 0; round < 4; round++) {
      if (this.dice.chance(0.25)) this.setProbe(true);
      else this.dip("cellar_heater");
      await this.pass(MINUTE_MS);
      this.look("a drill", settled);
    }
    if (this.dice.chance(0.5)) await this.stopCleanly(settled);
    await this.revive();
  }

  private async step() {
    const { dice } = this;
    const event = dice.weighted([
      ...this.deeds(),
      ...this.happenings(),
      ...this.faults(),
      [25, () => undefined],
    ]);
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

  private deeds(): [number, () => unknown][] {
    const { dice, life } = this;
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
      [
        1,
        () =>
          ask("person", {
            action: "plug.set",
            device: "cellar_heater",
            params: { on: dice.chance(0.5) },
            for: dice.pick([undefined, ...LEASES]),
          }),
      ],
      [5, () => this.useGateway()],
      [5, () => controls.undo(OWNER, recent(), { force: dice.chance(0.3) })],
      [5, () => controls.approve(OWNER, card())],
      [1, () => this.reject()],
      [
        1,
        () => tell("stop", () => controls.engage(OWNER, { rollback: dice.pick([false, true, [recent()]]) })),
      ],
      [3, () => tell("go on", () => controls.release(OWNER))],
      [1, () => controls.endLease(OWNER, dice.pick(["boiler", "battery", "living_room"]))],
      [2, () => controls.endHold(OWNER, dice.pick(["boiler", "heater", "battery", "bedroom"]))],
      [1, () => Promise.all(view.standings().map(({ id }) => controls.restoreTrust(OWNER, id)))],
      [1, () => controls.acceptClock(OWNER)],
    ];
  }

  /** What hands, the weather and the devices themselves do. */
  private happenings(): [number, () => unknown][] {
    const { dice, network } = this;
    const byHand = (ids: string[], values: Values) => network.change(dice.pick(ids), values, "hand");
    const sayNull = (id: string) =>
      network.announce(id, { [dice.pick(Object.keys(network.device(id).state))]: null });
    return [
      [2, () => byHand(VALVES, { setpoint: dice.between(TERMS.dial.min, TERMS.dial.max) })],
      [1, () => byHand(VALVES, { mode: dice.pick([...TERMS.valveModes, TERMS.foreignMode]) })],
      [1, () => byHand(PLUGS, { on: false })],
      [0.3, () => byHand(["cellar_heater"], { on: true })],
      [4, () => network.change("window", { open: dice.chance(0.4), co2: dice.pick([500, 1500]) }, "world")],
      [3, () => network.change(dice.pick(PROBES), { temperature: dice.pick([3, 12, 19]) }, "world")],
      [1.5, () => this.setProbe(dice.chance(0.25))],
      [1, () => sayNull(dice.pick([...VALVES, ...PLUGS]))],
      [1.5, () => this.dip()],
      [0.3, () => Object.assign(network.device("cellar_heater"), { rivalRounds: dice.between(1, 6) })],
    ];
  }

  private setProbe(broken: boolean) {
    const id = this.dice.pick(PROBES);
    this.network.device(id).errorCode = broken ? this.dice.pick(ERROR_CODES) : undefined;
    this.network.announce(id);
  }

  private dip(id = this.dice.pick(PLUGS)) {
    const { dice } = this;
    this.counts.powerDips++;
    // Nothing owns the off state of a plug that is only ever leased, so nothing would be there to switch it off.
    const on = !(id in AT_REST) && dice.chance(0.5);
    this.network.dip(id, { awayMs: dice.pick([1, 20_000]), boots: { on }, replays: dice.chance(0.5) });
  }

  private reject() {
    const { view, controls } = this.life.owned.core;
    const card = this.dice.pick(view.approvals());
    if (card?.source.kind === "rule") this.rejectedAtMs.set(card.source.name, this.network.nowMs);
    return controls.reject(OWNER, card?.id ?? "none");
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
