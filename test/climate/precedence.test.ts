import { expect, test } from "vitest";
import type { ActionRequest } from "../../src/model/action.js";
import { Dice } from "../faults/dice.js";
import { OWNER } from "../support/house.js";
import {
  type Ask,
  DAYS,
  MINUTE_MS,
  type Mode,
  Oracle,
  SUMMER,
  TERMS,
  type Undo,
  type Week,
} from "./oracle.js";
import { atHome, CANCEL, holiday, LOUNGE, ROOM_DEVICES, RoomHouse } from "./support.js";

const FIRST_SEED = Number(process.env.SEED ?? 1);
const SEEDS = Number(process.env.SEEDS ?? (process.env.SEED ? 1 : 6));
const STEPS_A_SEED = 120;

const VALVES: Record<string, string[]> = { lounge: ["left", "right"], hall: ["hall_valve"] };
const ROOMS = Object.keys(VALVES);
const TIMES = ["00:00", "01:30", "02:00", "02:30", "03:00", "06:30", "09:00", "17:15", "22:00", "23:59"];
/** A deaf valve is tried again after ten minutes, and until then a lost command may yet arrive. */
const CALM_MS = 11 * MINUTE_MS;

function drawWeek(dice: Dice): Week {
  const day = () =>
    Object.fromEntries(
      Array.from({ length: dice.between(1, 5) }, () => [dice.pick(TIMES), dice.between(8, 25)]),
    );
  const days = [dice.pick(DAYS), ...DAYS.filter(() => dice.chance(0.7))];
  return Object.fromEntries(days.map((name) => [name, day()]));
}

/** One seed's run, in which the real house and the oracle are told the same things. */
class Run {
  readonly story: string[] = [];
  readonly house: RoomHouse;
  private readonly oracle: Oracle;
  /** The requests that were done, newest last. */
  private done: { id: string; undo: Undo }[] = [];
  private lossRate = 0;
  private hasStepped = false;

  constructor(
    private readonly dice: Dice,
    private readonly seen: Set<string>,
  ) {
    const aroundMs = dice.pick([Date.parse("2031-01-14T12:00Z"), SUMMER.fromMs, SUMMER.untilMs]);
    const startMs = aroundMs - dice.between(1, 240) * MINUTE_MS;
    const weeks = { lounge: drawWeek(dice), hall: drawWeek(dice) };
    this.story.push(JSON.stringify(weeks));
    this.oracle = new Oracle(startMs, weeks);
    this.house = new RoomHouse({
      now: new Date(startMs).toISOString(),
      devices: { ...ROOM_DEVICES, hall_valve: ROOM_DEVICES.left as never },
      rooms: {
        lounge: { ...LOUNGE, first_week: weeks.lounge, window_delay: `${TERMS.windowDelayMs}ms` },
        hall: { thermostats: VALVES.hall, first_week: weeks.hall },
      },
      climate: { setback: TERMS.setback, presence: { devices: ["phone"], after: `${TERMS.awayAfterMs}ms` } },
    });
    for (const id of Object.values(VALVES).flat())
      this.house.device(id).respond = (params) => (dice.chance(this.lossRate) ? undefined : params);
  }

  async step() {
    const { dice } = this;
    const room = dice.chance(0.75) ? "lounge" : "hall";
    await dice.weighted<() => unknown>([
      [24, () => this.set(room)],
      [3, () => this.resume(room)],
      [3, () => this.setWeek(room)],
      [4, () => this.setHoliday()],
      [3, () => this.say(dice.chance(0.6))],
      [8, () => this.undo()],
      [4, () => this.turnDial(room)],
      [4, () => this.movePhone()],
      [4, () => this.moveWindow()],
      [4, () => this.measure(room)],
      [12, () => this.pass(dice.pick([1, 2, 10, 30, 60]) * MINUTE_MS)],
      [5, () => this.restart()],
      [4, () => this.stepClock()],
      [3, () => this.loseCommands()],
      [4, () => this.calm()],
    ])();
    await this.house.settle();
    this.checkTargets();
  }

  /** With no more commands lost, every valve comes to its room's target. */
  async calm() {
    this.lossRate = 0;
    await this.pass(CALM_MS);
    this.checkTargets();
    for (const room of ROOMS) {
      const { mode, setpoint, reason } = this.oracle.target(room);
      for (const id of VALVES[room] ?? []) {
        const { state } = this.house.device(id);
        // An open window does not wake a valve that is off.
        if (mode === "off" || (reason === "window" && state.mode === "off"))
          expect(state.mode, id).toBe("off");
        else expect(state, id).toMatchObject({ mode, setpoint });
      }
    }
  }

  private checkTargets() {
    for (const room of ROOMS) {
      const { mode, setpoint, reason } = this.house.core.home.device(room)?.state ?? {};
      const target = this.oracle.target(room);
      expect({ mode, setpoint: mode === "off" ? undefined : setpoint, reason }, room).toEqual(target);
      this.seen.add(target.reason);
    }
  }

  private tell(what: string, detail: unknown = "") {
    this.story.push(`${new Date(this.house.clock.now()).toISOString()} ${what} ${JSON.stringify(detail)}`);
  }

  /** `undo` is the oracle's, and undefined if it says that the request loses. */
  private judge(
    { id, outcome, detail }: { id: string; outcome: string; detail?: string },
    undo: Undo | undefined,
  ) {
    this.tell(`  ${outcome}`, detail);
    this.seen.add(outcome);
    expect(outcome).toMatch(undo ? /executed/ : /denied|proposed/);
    if (undo) this.done.push({ id, undo });
  }

  private async ask(request: ActionRequest, undo: Undo | undefined, client = this.house.owner) {
    this.tell(request.action, request);
    this.judge(await this.house.ask(request, client), undo);
  }

  private async set(room: string) {
    const { dice, house, oracle } = this;
    const setpoint = dice.between(16, 54) / 2;
    const mode = dice.pick<Mode>(["heat", "heat", "cool", "off"]);
    const params: Pick<Ask, "setpoint" | "mode"> = dice.weighted<object>([
      [5, { setpoint }],
      [2, { mode }],
      [1, mode === "off" ? { mode } : { mode, setpoint }],
    ]);
    const forMs = dice.chance(0.4) ? dice.pick([5, 45, 600]) * MINUTE_MS : undefined;
    const request = { action: "room.set", device: room, params, for: forMs ? `${forMs}ms` : undefined };
    const kind = dice.pick(["owner", "member", "rule", "rule", "agent", "answering"]);
    // Each agent is a new one, so that no strikes add up.
    const who = kind === "agent" || kind === "answering" ? `${kind}${this.story.length}` : kind;
    const client = { owner: house.owner, member: house.member, rule: house.rule() }[kind] ?? house.agent(who);
    const context = kind === "answering" ? { answers: { person: "member", atMs: house.clock.now() } } : {};
    const ask = { who, isPerson: kind !== "rule" && kind !== "agent", ...params, forMs };
    this.tell(who, request);
    let result = await house.ask(request, client, context);
    this.judge(result, oracle.set(room, ask));
    if (result.approval_id && dice.chance(0.5)) {
      // A card is raised only if a yes would win.
      result = await house.controls.approve(OWNER, result.approval_id);
      this.judge(result, oracle.set(room, { ...ask, isPerson: true }));
      expect(result.outcome).toBe("executed");
    }
    await house.settle();
    if (result.outcome === "executed") expect(house.room(room), "What is done has won").toMatchObject(params);
  }

  private resume(room: string) {
    const isPerson = this.dice.chance(0.5);
    const client = isPerson ? this.house.owner : this.house.rule();
    return this.ask(
      { action: "room.resume", device: room, params: {} },
      this.oracle.resume(room, isPerson),
      client,
    );
  }

  private setWeek(room: string) {
    const week = drawWeek(this.dice);
    return this.ask({ action: "week.set", device: room, params: { week } }, this.oracle.setWeek(room, week));
  }

  private setHoliday() {
    const { dice, oracle } = this;
    if (oracle.hasHoliday && dice.chance(0.7)) return this.ask(CANCEL, oracle.setHoliday(undefined));
    const fromMs = oracle.nowMs + dice.pick([-60, 0, 20, 90]) * MINUTE_MS;
    const untilMs = fromMs + dice.pick([70, 200, 3000]) * MINUTE_MS;
    const setpoint = dice.between(8, 18);
    const [from, until] = [fromMs, untilMs].map((timeMs) => new Date(timeMs).toISOString());
    return this.ask(holiday({ from, until, setpoint }), oracle.setHoliday({ fromMs, untilMs, setpoint }));
  }

  private say(home: boolean) {
    return this.ask(atHome(home), this.oracle.say(home));
  }

  /** The newest request can be undone, unless its time is up, or an absence, a holiday or an arrival came between. */
  private async undo() {
    const last = this.done.pop();
    if (!last) return;
    const { outcome, reason } = await this.house.undo(last);
    this.tell("undo", [outcome, reason]);
    this.seen.add(`undo ${outcome}`);
    if (outcome === "executed") last.undo();
    else this.done = [];
  }

  private async turnDial(room: string) {
    const { dice, house, oracle } = this;
    await this.calm();
    const valve = house.device(dice.pick(VALVES[room] ?? []));
    const setpoint = dice.between(16, 54) / 2;
    const isOff = valve.state.mode === "off";
    const turned: Pick<Ask, "setpoint" | "mode"> = dice.chance(0.7)
      ? { setpoint, ...(isOff && dice.chance(0.7) && { mode: "heat" }) }
      : { mode: isOff ? "heat" : "off" };
    // A change just after a command would be taken for its side effect.
    const commands = valve.received.length;
    await this.pass(20_000);
    if (setpoint === valve.state.setpoint || valve.received.length > commands) return;
    this.tell(`dial of ${valve.id}`, turned);
    await house.report(valve.id, turned);
    await this.pass(1000);
    // On a valve that stays off, a setpoint asks for nothing.
    if ((!isOff || turned.mode) && oracle.set(room, { who: "dial", isPerson: true, ...turned })) {
      this.seen.add("dial");
      this.done = [];
    }
  }

  private movePhone() {
    const present = this.dice.chance(0.6);
    this.tell("phone", present);
    this.oracle.setPhone(present);
    this.house.device("phone").report({ present });
  }

  private moveWindow() {
    const open = this.dice.chance(0.3);
    this.tell("window", open);
    this.oracle.setWindow("lounge", open);
    this.house.device("window").report({ open });
  }

  private measure(room: string) {
    const temperature = this.dice.pick([6.9, 7, 8.9, 9, 19, 19]);
    this.tell(`temperature of ${room}`, temperature);
    this.oracle.measure(room, temperature);
    for (const id of [...(VALVES[room] ?? []), ...(room === "lounge" ? ["wall"] : [])])
      this.house.device(id).report({ temperature });
  }

  private loseCommands() {
    this.lossRate = this.dice.pick([0.3, 1]);
    this.tell("lose", this.lossRate);
  }

  private async pass(durationMs: number) {
    this.tell("pass", durationMs / MINUTE_MS);
    this.keepSensorsAlive();
    await this.house.advance(durationMs);
    this.oracle.pass(durationMs);
  }

  private keepSensorsAlive() {
    for (const device of this.house.devices.values()) device.report();
  }

  /** The daemon knows how far the clock had got only by its log, so it is given a row to write. */
  private logTheTime() {
    return this.house.ask({ action: "room.set", device: "nowhere", params: {} });
  }

  private async stepClock() {
    const { dice, house, oracle } = this;
    const stepMs = dice.pick([-1, 1]) * dice.pick([2, 60, 300, 1500]) * MINUTE_MS;
    const accepts = stepMs < 0 && dice.chance(0.6);
    this.tell("step", [stepMs / MINUTE_MS, accepts]);
    await this.logTheTime();
    this.hasStepped = true;
    house.clock.step(stepMs);
    oracle.stepClock(stepMs);
    await this.pass(10_000);
    if (!accepts) return;
    await this.logTheTime();
    await house.controls.acceptClock(OWNER);
    oracle.acceptClock();
    await this.pass(10_000);
  }

  private async restart() {
    const { dice, house, oracle } = this;
    const [afterMs, clean] = [dice.pick([0, 1, 20, 240, -2]) * MINUTE_MS, dice.chance(0.5)];
    const present = dice.chance(0.3) ? dice.chance(0.7) : undefined;
    this.tell("restart", { minutes: afterMs / MINUTE_MS, clean, present });
    this.hasStepped ||= afterMs < 0;
    if (this.hasStepped) await this.logTheTime();
    const stoppedMs = house.clock.now();
    if (clean) await house.stopCleanly();
    oracle.pass(house.clock.now() - stoppedMs);
    oracle.beDown(afterMs);
    if (present !== undefined) {
      house.device("phone").state.present = present;
      oracle.setPhone(present);
    }
    await house.restart({ after: afterMs });
    this.keepSensorsAlive();
  }
}

test("rooms keep the order of precedence through restarts, clock changes and lost commands", {
  timeout: SEEDS * 60_000,
}, async () => {
  const seen = new Set<string>();
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
    const run = new Run(new Dice(seed), seen);
    try {
      await run.house.start();
      for (let step = 0; step < STEPS_A_SEED; step++) await run.step();
      await run.calm();
      expect(run.house.logged.filter(({ level }) => level === "error")).toEqual([]);
    } catch (error) {
      const { message, actual, expected } = error as Error & Record<string, unknown>;
      const story = run.story.slice(-Number(process.env.STORY ?? 12)).join("\n");
      expect.soft(actual ?? message, `SEED=${seed} replays this:\n${story}\n${message}`).toEqual(expected);
    }
    await run.house.stop();
  }
  const reasons = ["frost", "off", "window", "person", "holiday", "away", "override", "week"];
  const all = [...reasons, "executed", "denied", "proposed", "undo executed", "dial"];
  if (SEEDS > 1) expect([...seen]).toEqual(expect.arrayContaining(all));
});
