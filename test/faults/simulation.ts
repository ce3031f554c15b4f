import { isDeepStrictEqual } from "node:util";
import type { ActionRequest } from "../../src/model/action.js";
import { GATEWAY, OWNER } from "../support/house.js";
import { fairAsk, hostileAsk } from "./asks.js";
import type { Evidence } from "./checker.js";
import type { News } from "./hearsay.js";
import type { Scene } from "./house-promises.js";
import { type Events, type Flaw, Ordeal, TICK_MS } from "./ordeal.js";
import {
  AT_REST,
  DEVICES,
  HOUR_MS,
  homeFiles,
  MINUTE_MS,
  NO_BROKER,
  PLUGS,
  PROBES,
  TERMS,
  VALVES,
  type Values,
} from "./terms.js";

const LEASES = ["20s", "3m", "30m"];

/** A house that rules run, beside a hostile agent. */
export class Simulation extends Ordeal {
  private readonly scenes: Evidence["scenes"] = [];
  private readonly holds: Evidence["holds"] = [];
  /** Devices that came on by something that looked exactly like a hand. A person's change stands, so they may stay on. */
  private readonly mistaken = new Set<string>();
  /** By rule: when a person last rejected its card. */
  private readonly rejectedAtMs = new Map<string, number>();
  /** What is known of the house while it is settled. */
  private settled?: Partial<Scene>;

  constructor(seed: number, directory: string, flaw?: Flaw) {
    super(seed, directory, { devices: DEVICES, files: homeFiles(NO_BROKER, "10s") }, flaw);
    this.network.onReport = (...report) => this.watchReport(...report);
  }

  async run(steps: number): Promise<Evidence> {
    const rows = await this.endure(steps);
    return { heard: this.heard, scenes: this.scenes, holds: this.holds, rows };
  }

  protected events(): Events {
    return [...this.deeds(), ...this.happenings()];
  }

  protected afterStop(outOfReach: string[]) {
    const excused = outOfReach.filter((id) => id in AT_REST);
    this.look("a clean stop", { ...this.settled, stopped: true, excused });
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

  protected async afterCalm() {
    const { network } = this;
    const { view } = this.life.owned.core;
    const blind = PROBES.filter((id) => network.device(id).errorCode !== undefined);
    const rejected = [...this.rejectedAtMs].flatMap(([rule, atMs]) =>
      network.nowMs - atMs <= HOUR_MS + TICK_MS ? rule : [],
    );
    this.settled = { rulesRun: !view.killSwitch().engaged, blind, rejected };
    this.look("a calm", this.settled);
    await this.drill(this.settled);
    this.settled = undefined;
    for (const id of this.mistaken) network.change(id, { on: false }, "hand");
    this.mistaken.clear();
  }

  /** A settled house meets a few mishaps, one at a time, and has a minute to get over each. */
  private async drill(settled: Partial<Scene>) {
    for (let round = 0; round < 4; round++) {
      if (this.dice.chance(0.25)) this.setProbe(this.dice.pick(PROBES), true);
      else this.dip("cellar_heater");
      await this.pass(MINUTE_MS);
      this.look("a drill", settled);
    }
    if (this.dice.chance(0.5)) await this.stopCleanly();
    await this.revive();
  }

  private deeds(): Events {
    const { dice, life } = this;
    const { bind, view, controls } = life.owned.core;
    const ask = (kind: "person" | "agent" | "planner", request: object) =>
      bind({ kind, name: kind }).submit(request as ActionRequest);
    const recent = () => dice.pick(view.activity({ limit: 6 }))?.id ?? "none";
    const card = () => dice.pick(view.approvals())?.id ?? "none";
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
        () =>
          this.tell("stop", () => controls.engage(OWNER, { rollback: dice.pick([false, true, [recent()]]) })),
      ],
      [3, () => this.tell("go on", () => controls.release(OWNER))],
      [1, () => controls.endLease(OWNER, dice.pick(["boiler", "battery", "living_room"]))],
      [2, () => controls.endHold(OWNER, dice.pick(["boiler", "heater", "battery", "bedroom"]))],
      [1, () => Promise.all(view.standings().map(({ id }) => controls.restoreTrust(OWNER, id)))],
      [1, () => controls.acceptClock(OWNER)],
    ];
  }

  /** What hands, the weather and the devices themselves do. */
  private happenings(): Events {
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
      [1.5, () => this.setProbe(dice.pick(PROBES), dice.chance(0.25))],
      [1, () => sayNull(dice.pick([...VALVES, ...PLUGS]))],
      [1.5, () => this.dip()],
      [0.3, () => Object.assign(network.device("cellar_heater"), { rivalRounds: dice.between(1, 6) })],
    ];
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
}
