import type { ActionRequest } from "../../../src/model/action.js";
import type { AuditRow } from "../../../src/model/audit.js";
import { OWNER } from "../../support/house.js";
import { type Events, type Flaw, Ordeal } from "../ordeal.js";
import { HOUR_MS, MINUTE_MS } from "../terms.js";
import type { RoomEvidence, Scene, Switching } from "./checker.js";
import { AIR, ASKED, DEVICES, FILES, HEATERS, ROOMS, WATER } from "./terms.js";

const PLUGS = ["boiler", ...Object.keys(HEATERS)];
const VALVES = Object.values(ROOMS).flatMap(({ valves }) => Object.keys(valves));
const PROBES = Object.keys(DEVICES).filter((id) => "temperature" in (DEVICES[id]?.state ?? {}));

/** A house that the room controller runs, with a boiler, a heater and a tank. */
export class RoomSimulation extends Ordeal {
  private readonly scenes: Scene[] = [];
  private readonly switchings: Switching[] = [];
  /** How far the clock of `Heard` was ahead of the network's, by when a command to the boiler left. */
  private readonly aheadMs = new Map<number, number>();
  /** By plug, its newest audit row as of the last calm. */
  private readonly lastRows = new Map<string, AuditRow[]>();
  private mayRest = false;
  private seen = { changes: 0, upsets: 0, crashes: 0 };

  constructor(seed: number, directory: string, flaw?: Flaw) {
    super(seed, directory, { devices: DEVICES, files: FILES }, flaw);
  }

  async run(steps: number): Promise<RoomEvidence> {
    const rows = await this.endure(steps);
    this.watchBoiler();
    return { rows, heard: this.heard, scenes: this.scenes, switchings: this.switchings };
  }

  protected override hear(...command: Parameters<Ordeal["hear"]>) {
    const heard = super.hear(...command);
    this.watchBoiler();
    this.aheadMs.set(this.network.nowMs, heard.atMs - this.network.nowMs);
    return heard;
  }

  protected events(): Events {
    this.watchBoiler();
    return [...this.deeds(), ...this.happenings()];
  }

  protected async afterCalm() {
    const resting = this.life.owned.core.view.killSwitch().engaged;
    const { audit } = this.life.owned.core;
    for (const device of PLUGS) this.lastRows.set(device, audit.query({ device, limit: 1 }));
    // Under the switch only the ends of leases are sent, and a plug that booted on has none.
    this.look("a calm", resting, resting ? PLUGS.filter((id) => this.isOnByItself(id)) : []);
    if (this.dice.chance(0.5)) await this.stopCleanly();
    await this.revive();
  }

  protected afterStop(outOfReach: string[]) {
    // A frost run ends on time.
    const inFrostRun = (id: string) =>
      id === "boiler" && this.life.leftRunning.some((one) => one.device === id && one.protective);
    this.look(
      "a clean stop",
      true,
      PLUGS.filter((id) => outOfReach.includes(id) || this.isOnByItself(id) || inFrostRun(id)),
    );
  }

  /** It booted on. Or a bridge falsely confirmed its off, and the daemon was away until that was too old to doubt. */
  private isOnByItself(id: string) {
    const { cause } = this.network.device(id).changes.at(-1) ?? {};
    const [last] = this.lastRows.get(id) ?? [];
    return (
      cause === "boot" ||
      (cause === "lost_write" && last?.kind === "outside_change" && last.data.by === "unknown")
    );
  }

  private look(after: string, resting: boolean, excused: string[]) {
    const { network, counts } = this;
    const blind = PROBES.filter((id) => network.device(id).errorCode !== undefined);
    this.scenes.push({
      name: `${after} in step ${counts.steps}`,
      states: network.states(),
      blind,
      resting,
      excused,
    });
  }

  private watchBoiler() {
    const { network, counts } = this;
    const { changes, state } = network.device("boiler");
    const upsets = counts.cleanStops + counts.clockSteps + counts.wrongClocks;
    // A start on a clock that is still behind cannot tell how long it was away, and so ends every lease.
    const startedBlind = counts.crashes > this.seen.crashes && this.life.owned.core.view.clock().behind;
    this.mayRest ||= upsets > this.seen.upsets || startedBlind || this.life.told === "stop";
    const fresh = changes.slice(this.seen.changes).filter(({ cause }) => cause !== "lost_write");
    for (const [index, { command }] of fresh.entries()) {
      const on = (fresh.length - index) % 2 === 1 ? state.on === true : state.on !== true;
      const sentMs = command && command.sentMs + Number(this.aheadMs.get(command.sentMs));
      this.switchings.push({ on, sentMs, step: counts.steps, mayRest: this.mayRest });
      if (!on) this.mayRest = false;
    }
    this.seen = { changes: changes.length, upsets, crashes: counts.crashes };
  }

  private deeds(): Events {
    const { dice, life } = this;
    const { bind, view, controls } = life.owned.core;
    const ask = (action: string, device: string | undefined, params: object, lease?: string) => {
      const kind = dice.pick(["person", "person", "agent", "planner"] as const);
      return bind({ kind, name: kind }).submit({ action, device, params, for: lease } as ActionRequest);
    };
    const room = () => dice.pick(["lounge", "hall", "den"]);
    const setpoint = () => dice.between(ASKED.min, ASKED.max);
    const lease = () => dice.pick([undefined, undefined, "3m", "30m"]);
    const later = (spanMs: number) => new Date(life.clock.now() + spanMs).toISOString();
    const asked = () =>
      view
        .activity({ limit: 30 })
        .filter(({ source }) => source.kind !== "controller" && source.kind !== "system");
    const engage = () => {
      this.mayRest = true;
      return controls.engage(OWNER, {});
    };
    return [
      [8, () => ask("room.set", room(), { setpoint: setpoint() }, lease())],
      [3, () => ask("room.set", room(), { mode: dice.pick(["heat", "heat", "off"]) }, lease())],
      [2, () => ask("room.resume", room(), {})],
      [2, () => ask("water_heater.set", "tank", { setpoint: dice.pick([40, 60]) }, lease())],
      [1, () => ask("week.set", room(), { week: { daily: { "10:00": setpoint(), "23:00": setpoint() } } })],
      [
        0.5,
        () =>
          ask("holiday.set", undefined, {
            from: later(dice.pick([0, 10 * MINUTE_MS])),
            until: later(HOUR_MS),
            setpoint: 10,
          }),
      ],
      [1, () => ask("holiday.cancel", undefined, {})],
      [1, () => ask("presence.set", undefined, { home: dice.chance(0.7) })],
      [2, () => ask("thermostat.set", dice.pick(VALVES), { setpoint: setpoint() }, dice.pick(["3m", "30m"]))],
      [3, () => controls.undo(OWNER, dice.pick(asked())?.id ?? "none", {})],
      [
        3,
        () =>
          controls.approve(
            OWNER,
            dice.pick(view.approvals().filter(({ source }) => source.kind !== "controller"))?.id ?? "none",
          ),
      ],
      [0.5, () => this.tell("stop", engage)],
      [3, () => this.tell("go on", () => controls.release(OWNER))],
      [1, () => controls.acceptClock(OWNER)],
    ];
  }

  private happenings(): Events {
    const { dice, network } = this;
    const air = () => dice.pick([AIR.freezing, AIR.cool, AIR.hot, AIR.hot, AIR.hot]);
    const warm = () => {
      const [{ valves, sensor }, temperature] = [dice.pick(Object.values(ROOMS)), air()];
      for (const [id, error] of Object.entries({ ...valves, ...(sensor && { [sensor]: 0 }) }))
        network.change(id, { temperature: temperature + error }, "world");
    };
    const dip = () => {
      this.counts.powerDips++;
      const how = {
        awayMs: dice.pick([1, 20_000]),
        boots: { on: dice.chance(0.3) },
        replays: dice.chance(0.5),
      };
      network.dip(dice.pick(PLUGS), how);
    };
    return [
      [6, warm],
      [2, () => network.change("desk", { temperature: air() }, "world")],
      [2, () => network.change("tank_probe", { temperature: dice.pick([WATER.cold, WATER.hot]) }, "world")],
      [2, () => network.change("window", { open: dice.chance(0.3) }, "world")],
      [2, () => network.change("phone", { present: dice.chance(0.7) }, "world")],
      [2, () => network.change(dice.pick(VALVES), { setpoint: dice.between(5, 35) }, "hand")],
      [
        1,
        () => network.change(dice.pick(VALVES), { mode: dice.pick(["heat", "heat", "off", "eco"]) }, "hand"),
      ],
      [2, () => this.setProbe(dice.pick(PROBES), dice.chance(0.2))],
      [0.7, dip],
    ];
  }
}
