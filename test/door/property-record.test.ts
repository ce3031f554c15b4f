import fc from "fast-check";
import { expect, test } from "vitest";
import { OWNER, setpoint, type TestHouse, testHouse, thermostatPolicy } from "../support/house.js";

const HOLD_MS = 10 * 60_000;
const PLAIN = [17, 18, 19, 20];
/** Only ever asked for with a lease, so that one left on the device at the end shows a lease that never ended. */
const LEASED = [22, 23];

const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      type: fc.constant("request" as const),
      by: fc.constantFrom("person", "rule", "protective", "agent"),
      value: fc.constantFrom(...PLAIN, ...LEASED),
      minutes: fc.constantFrom(1, 5, 30),
      device: fc.constantFrom("answers", "answers", "sleeps", "drops", "refuses"),
    }),
  },
  fc.record({ type: fc.constant("dial" as const), value: fc.constantFrom(12, 13, 14) }),
  fc.record({ type: fc.constant("undo" as const), back: fc.nat(2), force: fc.boolean() }),
  fc.record({ type: fc.constant("wait" as const), seconds: fc.constantFrom(1, 45, 301) }),
  fc.record({ type: fc.constant("restart" as const), seconds: fc.constantFrom(0, 90) }),
  fc.record({ type: fc.constantFrom("repeat", "wake", "leave", "engage", "roll back", "release") }),
);
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

/** Plays the steps, and keeps its own account of when a person last had their say. */
class Player {
  private readonly ids: string[] = [];
  private asleepWith: number | undefined;
  private heldUntilMs = 0;
  private followed = true;

  constructor(private readonly house: TestHouse) {}

  private get valve() {
    return this.house.device("living_room");
  }

  async play(move: Step) {
    const { house, valve } = this;
    if (move.type === "request") await this.request(move);
    else if (move.type === "dial") this.dial(move.value);
    else if (move.type === "undo") await this.undo(move);
    else if (move.type === "wait") await house.advance(move.seconds * 1000);
    else if (move.type === "restart") await house.restart({ after: move.seconds * 1000 });
    else if (move.type === "repeat") valve.report();
    else if (move.type === "wake") this.wake();
    else if (move.type === "leave") valve.leave();
    else if (move.type === "release") await house.controls.release(OWNER);
    else await house.controls.engage(OWNER, { rollback: move.type === "roll back" });
    await house.settle();
    this.followed = valve.online;
  }

  wake() {
    // The connector of a sleeping device knows its own command, however late that lands.
    if (this.asleepWith === undefined) this.valve.report();
    else this.valve.report({ setpoint: this.asleepWith }, { origin: "device" });
    this.asleepWith = undefined;
  }

  private dial(value: number) {
    const pending = this.house.view.activity({}).some(({ params }) => params.setpoint === value);
    const owed = this.house.view.leases().some((lease) => lease.returns_to === value);
    // A value that the door has asked for, or is about to, cannot be told from its own.
    if (this.followed && !pending && !owed && value !== this.valve.state.setpoint) this.hold();
    this.asleepWith = undefined;
    this.valve.report({ setpoint: value });
  }

  private hold(forMs = HOLD_MS) {
    this.heldUntilMs = this.house.clock.now() + forMs;
  }

  private async undo({ back, force }: Extract<Step, { type: "undo" }>) {
    const id = this.ids.at(-1 - back);
    if (id && (await this.house.controls.undo(OWNER, id, { force })).outcome === "executed") this.hold();
  }

  private async request({ by, value, minutes, device }: Extract<Step, { type: "request" }>) {
    const { house, valve } = this;
    const leased = LEASED.includes(value);
    const asker = by === "person" ? house.owner : by === "agent" ? house.agent() : house.rule(by);
    const startMs = house.clock.now();
    const answers = valve.respond;
    const sentBefore = valve.received.length;
    valve.respond = (params) => {
      valve.respond = answers;
      if (device === "sleeps") this.asleepWith = value;
      if (device === "refuses") return { status: "refused", detail: "No." };
      return device === "answers" ? params : undefined;
    };
    const request = setpoint(value, leased ? { for: `${minutes}m` } : {});
    const { id, outcome } = await house.outcomeOf(asker.submit(request, { protective: by === "protective" }));
    valve.respond = answers;
    this.ids.push(id);
    if (startMs < this.heldUntilMs && (by === "rule" || by === "agent")) {
      expect(valve.received.slice(sentBefore), "a person was overruled").toEqual([]);
    }
    if (by === "person" && (outcome === "executed" || outcome === "unconfirmed")) {
      this.heldUntilMs = startMs + Math.min(HOLD_MS, leased ? minutes * 60_000 : Infinity);
    }
  }
}

test("whatever happens to a property, no lease is left unended and no ordinary rule overrules a person", async () => {
  const actions = { "thermostat.set": { ...thermostatPolicy, hold: "10m" } };
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 30, size: "max" }), async (steps) => {
      const house = await testHouse({
        actions,
        devices: { living_room: { kind: "thermostat", state: { setpoint: 19 } } },
      });
      const player = new Player(house);
      for (const move of steps) await player.play(move);
      player.wake();
      await house.advance("45m");
      expect(house.view.leases()).toEqual([]);
      expect(LEASED, "a leased value stayed").not.toContain(house.device("living_room").state.setpoint);
      await house.stop();
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 100) },
  );
}, 3_600_000);
