import { describe, expect, test } from "vitest";
import type { Result } from "../../src/model/action.js";
import { OFF_STATE_PRIORITY } from "../../src/reconcile/claims.js";
import { type Target, USUAL_TERMS } from "../../src/reconcile/target.js";
import { HOUR, MINUTE, rule, SECOND, target, World } from "./world.js";

const WARM = { setpoint: 21 };
const LOST = "unconfirmed/timeout";
const KEEPS = ["once", "for_an_hour", "until_replaced", "by_lease"] as const;
const asked = (keep: Target["keep"], rest: Partial<Target> = {}, params = WARM) =>
  new World(target("a", keep, params, rest)).step();
const done = (keep: Target["keep"], rest: Partial<Target> = {}) => asked(keep, rest).answer("executed");
const set = (one: Target) => ({ type: "set" as const, target: one });
const terms = (change: object) => ({ terms: { ...USUAL_TERMS, ...change } });

describe("asking", () => {
  test.each(KEEPS)("a target kept %s asks once, and not again while it waits for the answer", (keep) => {
    const world = asked(keep, { context: { group: "g" } });
    expect(world.effects).toMatchObject([
      { type: "ask", request: { params: WARM }, context: { group: "g", takesOver: undefined } },
    ]);
    expect(world.step().did).toEqual([]);
  });

  test("it waits for a device that has not reported since the start", () => {
    const world = Object.assign(new World(target("a", "once", WARM)), { awaitedMs: 5 }).step();
    expect([world.did, world.wakeInMs]).toEqual([[], 5]);
  });

  test("once it is done, each kind of target stays for as long as its name says", () => {
    expect(done("once").did).toEqual(["ended a"]);
    expect(done("until_replaced")).toMatchObject({ did: [], wakeInMs: Infinity });
    const world = done("for_an_hour");
    expect([
      world.wakeInMs,
      world.pursuit()?.obstacle,
      world.after(HOUR - 1).did,
      world.after(1).did,
    ]).toEqual([HOUR, undefined, [], ["ended a"]]);
    expect(done("until_replaced", { request: { for: "1h" } as never }).did).toEqual(["ended a"]);
  });

  test("after a restart it takes up the answer that it had", () => {
    const last = { id: "1", outcome: "denied", reason: "hold", detail: "Held." } as Result;
    const world = Object.assign(new World(), { verdict: last }).step({
      ...set(target("a", "for_an_hour", WARM)),
      last,
    });
    expect([world.did, world.pursuit()?.obstacle]).toEqual([[], last]);
  });

  test("an answer for a target that is gone takes its card back, unless its owner wants something else", () => {
    const remove = { type: "remove" as const, id: "a" };
    expect(asked("for_an_hour").step(remove).answer("proposed/tier").did).toEqual(["withdraw a"]);
    const world = asked("for_an_hour").step(
      set(target("b", "for_an_hour", { mode: "auto" }, { owner: "a" })),
      set(target("c", "once", { x: 1 })),
    );
    expect(world.step(remove).did).toEqual(["ended a"]);
    expect(world.answer("proposed/tier").did).toEqual([]);
  });
});

describe("a lost command", () => {
  function loseAll(world: World, tries: number, verdict = LOST) {
    const waits = [];
    for (let count = 1; count < tries; count++) {
      waits.push(world.answer(verdict, "a", 10 * SECOND).wakeInMs);
      expect(world.after(Number(world.wakeInMs)).did).toEqual(["ask a"]);
    }
    world.answer(verdict, "a", 10 * SECOND);
    return waits;
  }

  test.each([LOST, "failed/connector_error"])(
    "%s is tried four times with growing rests, and then a person is told",
    (verdict) => {
      const world = asked("until_replaced");
      expect(loseAll(world, 4, verdict)).toEqual([10 * SECOND, 20 * SECOND, 40 * SECOND]);
      expect([world.did, world.wakeInMs, world.pursuit()?.obstacle]).toEqual([
        ["deaf a"],
        Infinity,
        expect.objectContaining({ detail: verdict }),
      ]);
      expect(world.after(HOUR).changed({ mode: "auto" }).did).toEqual([]);
      expect(world.setAvailable(false).setAvailable(true).did).toEqual(["ask a"]);
    },
  );

  test("the terms set the tries, the rest, and how often a deaf device is still asked", () => {
    const world = asked("by_lease", terms({ tries: 2, retryMs: MINUTE, deafRetryMs: HOUR }));
    expect([loseAll(world, 2), world.did, world.wakeInMs]).toEqual([[MINUTE], ["deaf a"], HOUR]);
    expect(world.after(HOUR).answer(LOST).did).toEqual([]);
  });

  test("a blip does not forget the tries so far, a success does, and a quick refusal still rests a second", () => {
    const world = asked("until_replaced").answer(LOST);
    expect(world.wakeInMs).toBe(SECOND);
    expect(world.setAvailable(false).after(SECOND).did).toEqual([]);
    expect(world.setAvailable(true).answer(LOST).wakeInMs).toBe(2 * SECOND);
    expect(
      world
        .after(2 * SECOND)
        .answer("executed")
        .changed({ setpoint: 19 })
        .answer(LOST).wakeInMs,
    ).toBe(SECOND);
    world.show(WARM).update({ outcome: "executed" });
    expect(world.after(MINUTE).changed({ setpoint: 19 }).answer(LOST).wakeInMs).toBe(SECOND);
  });

  test("a target made once gives up after its tries, or when the device goes away", () => {
    const world = asked("once");
    loseAll(world, 4);
    expect(world.did).toEqual(["deaf a", "ended a"]);
    expect(asked("once").answer(LOST).setAvailable(false).did).toEqual(["ended a"]);
    expect(asked("once").answer("failed/unavailable").did).toEqual(["ended a"]);
  });

  test("the losses pass on to the owner's next slot, but not to a fresh start", () => {
    const slot = set(target("b", "until_replaced", { setpoint: 17 }, { owner: "a" }));
    const lost = () =>
      asked("until_replaced")
        .answer(LOST)
        .step(set(target("c", "once", { x: 1 })));
    expect(lost().step(slot).answer(LOST, "b").wakeInMs).toBe(2 * SECOND);
    expect(lost().step({ type: "remove", id: "a" }, slot).answer(LOST, "b").wakeInMs).toBe(SECOND);
  });

  test("an echo that turns out empty counts as lost, however often the bridge confirms", () => {
    const world = done("until_replaced");
    const waits = [1, 2, 3].map(() => {
      const { wakeInMs } = world.show({ setpoint: 19 }).update({ outcome: "unconfirmed" });
      world.after(Number(wakeInMs)).answer("executed");
      return wakeInMs;
    });
    expect(waits).toEqual([SECOND, 2 * SECOND, 4 * SECOND]);
    expect(
      world.after(HOUR).changed({ setpoint: 19 }).answer("executed").update({ outcome: "unconfirmed" })
        .wakeInMs,
    ).toBe(SECOND);
    expect(world.update({ outcome: "unconfirmed" }).wakeInMs).toBe(SECOND);
  });
});

describe("a request that the door stops", () => {
  function stopped(verdict: string, keep: Target["keep"] = "for_an_hour", rest = {}) {
    const [outcome, reason] = verdict.split("/");
    return Object.assign(asked(keep, rest), { verdict: { outcome, reason } }).answer(verdict);
  }

  test.each(["for_an_hour", "by_lease"] as const)(
    "is made again by a target kept %s once the verdict would differ",
    (keep) => {
      for (const change of [{ outcome: "proposed" }, { reason: "bounds" }]) {
        const world = stopped("denied/hold", keep);
        expect([world.did, world.wakeInMs]).toEqual([[], Infinity]);
        Object.assign(world.verdict, change);
        expect(world.step().did).toEqual(["ask a"]);
      }
    },
  );

  test("a cap is looked at ever less often, between a second and a minute", () => {
    const world = stopped("proposed/cap");
    expect([world.wakeInMs, world.after(MINUTE).wakeInMs, world.after(HOUR).wakeInMs]).toEqual([
      SECOND,
      15 * SECOND,
      MINUTE,
    ]);
  });

  test("a preview that disagrees with the door causes no loop", () => {
    const world = asked("for_an_hour");
    const waits = Array.from({ length: 17 }, () => {
      const waitMs = world.answer("denied/hold").did.length > 0 ? 0 : Number(world.wakeInMs);
      Object.assign(world, { nowMs: world.nowMs + waitMs }).step();
      return waitMs;
    });
    expect([waits.slice(0, 6), waits.at(-1)]).toEqual([[0, 0, 0, SECOND, 2 * SECOND, 4 * SECOND], HOUR]);
    expect(world.answer(LOST).after(SECOND).answer("denied/hold").did).toEqual(["ask a"]);
  });

  test("a rejection ends a scheduled target, and rests a leased one for an hour; an expiry raises no new card", () => {
    const rejected = { outcome: "denied", reason: "rejected" } as const;
    expect(stopped("proposed/tier").update(rejected).did).toEqual(["ended a"]);
    expect(stopped("proposed/tier", "by_lease").update(rejected).wakeInMs).toBe(HOUR);
    expect(
      stopped("proposed/tier", "by_lease").update({ outcome: "denied", reason: "expired" }),
    ).toMatchObject({ did: [], wakeInMs: Infinity });
  });

  test("it ends when it is too late or no longer wanted, and waits while that is unknown", () => {
    const late = stopped("denied/hold", "for_an_hour", { untilMs: new World().wallMs + HOUR });
    expect([late.after(HOUR).did, late.after(1).did]).toEqual([[], ["ended a"]]);
    expect(Object.assign(stopped("denied/hold"), { wanted: false }).step().did).toEqual([
      "withdraw a",
      "ended a",
    ]);
    expect(Object.assign(asked("for_an_hour"), { wanted: undefined }).answer("denied/hold").did).toEqual([]);
    expect(Object.assign(new World(target("a", "for_an_hour", WARM)), { wanted: false }).step().did).toEqual([
      "ask a",
    ]);
  });
});

describe("a value that is changed again", () => {
  const fight = (world: World) =>
    [1, 2, 3].map(() => world.changed({ setpoint: 19 }).answer("executed")) &&
    world.changed({ setpoint: 19 });

  test.each(["until_replaced", "by_lease"] as const)(
    "a target kept %s sets it three times more, and then backs off",
    (keep) => {
      const world = fight(done(keep));
      expect(world.effects).toEqual([{ type: "contested", owner: "a", waitMs: MINUTE, isNews: true }]);
      const later = [2, 4, 8, 15].map(
        () => world.after(Number(world.wakeInMs)).answer("executed").changed({ setpoint: 19 }).effects[0],
      );
      expect(later).toMatchObject(
        [2, 4, 8, 15].map((minutes) => ({ waitMs: minutes * MINUTE, isNews: false })),
      );
    },
  );

  test("where its terms say so it pauses, and counts afresh after that", () => {
    const world = fight(done("by_lease", terms({ pauses: true })));
    expect([world.effects, world.after(HOUR).did]).toMatchObject([[{ waitMs: Infinity }], []]);
    expect(
      world.step({ type: "round", owner: target("a", "once", WARM, terms({ pauses: true })) }).did,
    ).toEqual([]);
  });

  test("an owner can count rounds of its own, which are forgotten after two hours", () => {
    const round = { type: "round" as const, owner: target("a", "once", WARM, terms({ pauses: true })) };
    expect(
      new World()
        .step(round, round, round)
        .after(2 * HOUR - 1)
        .step(round).effects,
    ).toMatchObject([{ waitMs: Infinity }]);
    expect(
      new World()
        .step(round, round, round)
        .after(2 * HOUR)
        .step(round).did,
    ).toEqual([]);
  });

  const fair: Record<string, (world: World) => unknown> = {
    "half an hour later": (world) => world.after(30 * MINUTE).changed({ setpoint: 19 }),
    "during an absence": (world) => world.setAvailable(false).show({ setpoint: 19 }).setAvailable(true),
    "under the switch": (world) => {
      expect(Object.assign(world, { engaged: true, leases: [] }).step().pursuit()?.obstacle).toBe(
        "kill_switch",
      );
      Object.assign(world, { engaged: false }).step();
    },
    "to another's lease": (world) =>
      Object.assign(world.lease("person", { setpoint: 23 }, {}).step(), { leases: [] }).step(),
  };
  test.each(Object.keys(fair))("a loss %s is no round", (name) => {
    const world = done("by_lease");
    for (let count = 0; count < 5; count++) {
      fair[name]?.(world);
      expect(world.did).toEqual(["ask a"]);
      world.answer("executed");
    }
  });

  test("a lease that is ended soon after it was taken is a round", () => {
    const world = done("by_lease");
    for (let count = 0; count < 3; count++) Object.assign(world, { leases: [] }).step().answer("executed");
    expect(Object.assign(world, { leases: [] }).step().did).toEqual(["contested a"]);
  });

  test("a side effect slows it down but never pauses it, and waits while the device is off", () => {
    const world = done("until_replaced", terms({ pauses: true }));
    expect(world.changed({ mode: "off", setpoint: 5 }, "device", true).did).toEqual([]);
    expect(world.show({ mode: "heat" }).step().did).toEqual(["ask a"]);
    for (let count = 0; count < 3; count++) world.answer("executed").changed({ setpoint: 5 }, "device", true);
    expect(world.effects).toMatchObject([{ waitMs: MINUTE }]);
    expect(world.show(WARM).after(MINUTE).did).toEqual([]);
    expect(done("until_replaced").changed({ mode: "off", setpoint: 5 }).did).toEqual(["ask a"]);
  });

  test("a person's change ends a scheduled target that was sent, and only that", () => {
    expect(done("until_replaced").changed({ setpoint: 23 }, "person").did).toEqual(["ended a"]);
    expect(
      asked("until_replaced").answer(LOST).changed({ setpoint: 23, mode: "auto" }, "person").did,
    ).toEqual(["ended a"]);
    expect(done("until_replaced").changed({ mode: "auto" }, "person").did).toEqual([]);
    expect(done("until_replaced").changed(WARM, "person").did).toEqual([]);
    expect(asked("until_replaced").changed({ setpoint: 23 }, "person").did).toEqual([]);
    expect(done("until_replaced").changed({ setpoint: 19 }).changed({ setpoint: 23 }, "person").did).toEqual(
      [],
    );
    expect(done("by_lease").changed({ setpoint: 23 }, "person").did).toEqual(["ask a"]);
  });

  test("a value that differs after an absence may be a person's, so a scheduled target leaves it", () => {
    expect(done("until_replaced").setAvailable(false).show({ setpoint: 23 }).setAvailable(true).did).toEqual(
      [],
    );
    expect(done("by_lease").setAvailable(false).setAvailable(true).did).toEqual([]);
    expect(done("by_lease").show({ setpoint: 23 }).changed({ mode: "auto" }).did).toEqual([]);
  });

  test("a later request that stands, or an undo, takes the property from a scheduled target", () => {
    const other = { id: "other", outcome: "executed" as const, params: WARM };
    for (const change of [other, { ...other, outcome: "unconfirmed" as const }, { undone_by: "x" }])
      expect(done("until_replaced").update(change).did).toEqual(["ended a"]);
    const passing = [
      { lease_until: "x" },
      { purpose: "lease_end" },
      { outcome: "denied" },
      { sequence: 1 },
      { params: { mode: "auto" } },
    ];
    for (const change of passing)
      expect(done("until_replaced").update({ ...other, ...change } as never).did).toEqual([]);
    expect(done("by_lease").update(other).did).toEqual([]);
    expect(done("until_replaced").update({}).did).toEqual([]);
    expect(asked("until_replaced").update(other).did).toEqual([]);
  });
});

describe("two targets for one property", () => {
  const both = { ...WARM, mode: "heat" };

  test("the later scheduled one counts, whichever is added first, and the other keeps the rest", () => {
    const [early, late] = [
      target("a", "for_an_hour", both, { sinceMs: 1 }),
      target("b", "until_replaced", { setpoint: 17 }, { sinceMs: 2 }),
    ];
    for (const events of [
      [set(early), set(late)],
      [set(late), set(early)],
    ]) {
      const world = new World().step(...events);
      expect([world.did.slice(0, 2), world.pursuit()?.request.params]).toEqual([
        ["withdraw a", "narrowed a"],
        { mode: "heat" },
      ]);
    }
  });

  test("one made once gives way only to its owner's next, and leases are left alone", () => {
    const pairs = [
      ["once", "once", "a"],
      ["once", "once", "b"],
      ["once", "for_an_hour", "a"],
      ["for_an_hour", "once", "a"],
      ["by_lease", "for_an_hour", "a"],
    ] as const;
    const ended = pairs.map(([first, second, owner]) =>
      asked(first)
        .step(set(target("b", second, WARM, { owner, sinceMs: 0 })))
        .did.includes("ended a"),
    );
    expect(ended).toEqual([true, false, false, false, false]);
    expect(asked("for_an_hour").step(set(target("b", "for_an_hour", { mode: "auto" }))).did).toEqual([
      "ask b",
    ]);
    expect(asked("for_an_hour").step(set(target("b", "for_an_hour", WARM, { owner: "a" }))).did).toEqual([
      "ended a",
      "ask b",
    ]);
  });

  test("a scheduled one waits for a standing lease, says so once, and takes over from it", () => {
    const world = new World(
      target("a", "until_replaced", WARM),
      target("b", "by_lease", { setpoint: 12, mode: "heat" }),
    ).step();
    expect(world.effects).toMatchObject([{ type: "ask" }, { type: "deferred", to: rule("b") }]);
    expect([world.answer("executed", "b").did, world.pursuit()?.obstacle]).toEqual([
      [],
      { rival: rule("b") },
    ]);
    expect(world.step({ type: "remove", id: "b" }).effects).toMatchObject([
      { type: "ended" },
      { type: "ask", context: { takesOver: ["b"] } },
      { type: "end_lease", source: rule("b"), properties: ["mode"] },
    ]);
  });

  test("it does not wait if it is protective or made once, or for a boost or another property", () => {
    const under = (one: Target, values = WARM) =>
      new World(target("b", "by_lease", values)).step().answer("executed", "b").step(set(one)).did;
    expect(under(target("a", "for_an_hour", WARM, { context: { protective: true } }))).toEqual(["ask a"]);
    expect(under(target("a", "once", WARM))).toEqual(["ask a"]);
    expect(under(target("a", "for_an_hour", { mode: "auto" }))).toEqual(["ask a"]);
    expect(new World(target("a", "for_an_hour", WARM)).lease("boost", WARM, {}).step().did).toEqual([
      "ask a",
    ]);
    expect(asked("by_lease").step(set(target("b", "for_an_hour", { mode: "auto" }))).did).toEqual(["ask b"]);
  });

  test("a deferred target that is no longer wanted ends", () => {
    const world = done("by_lease").step(set(target("b", "for_an_hour", WARM)));
    expect(Object.assign(world, { wanted: false }).step().did).toEqual(["withdraw b", "ended b"]);
  });

  test.each([
    [{}, {}, true],
    [{ priority: 1 }, {}, false],
    [{}, { priority: 1 }, true],
    [{ protective: true }, { priority: 100 }, false],
    [{ priority: 100 }, { protective: true }, true],
    [{ priority: OFF_STATE_PRIORITY }, { priority: OFF_STATE_PRIORITY }, false],
  ])(
    "of leases, the first at %o and a newcomer at %o: the newcomer asks is %s, and the loser waits",
    (first, second, asks) => {
      const world = done("by_lease", { context: first }).step(
        set(target("b", "by_lease", { setpoint: 12 }, { context: second })),
      );
      expect(world.did).toEqual(asks ? ["ask b"] : []);
      if (asks) expect(world.answer("executed", "b").did).toEqual([]);
      expect(world.pursuit(asks ? "a" : "b")?.obstacle).toEqual({ rival: rule(asks ? "b" : "a") });
    },
  );

  test("of those that start together the highest asks, and a resumed one waits for its equal", () => {
    const ranked = [1, 3, 2].map((priority) =>
      target(`p${priority}`, "by_lease", WARM, { context: { priority } }),
    );
    expect(new World(...ranked).step().did).toEqual(["ask p3"]);
    expect(done("by_lease").step(set(target("b", "by_lease", WARM, { resumed: true }))).did).toEqual([]);
  });

  test("one that has had its lease waits for a boost, also one about to resume, unless it is protective", () => {
    const displaced = { standing: true, owed: true, displaced: {} } as never;
    for (const lease of [{}, displaced]) {
      expect(done("by_lease").lease("other", { setpoint: 23 }, lease).step().did).toEqual([]);
      expect(
        done("by_lease", { context: { protective: true } })
          .lease("other", { setpoint: 23 }, lease)
          .step().did,
      ).toEqual(["ask a"]);
      expect(
        new World(target("a", "by_lease", WARM)).lease("other", { setpoint: 23 }, lease).step().did,
      ).toEqual(["ask a"]);
    }
    expect(done("by_lease").lease("other", { setpoint: 23 }, { owed: true }).step().did).toEqual(["ask a"]);
    expect(
      new World(target("a", "by_lease", WARM)).lease("other", WARM, { protective: true }).step().did,
    ).toEqual([]);
  });

  test("a protective lease that is let go is ended, not taken over", () => {
    const world = new World(target("a", "until_replaced", WARM)).lease(
      "gone",
      { setpoint: 12 },
      { standing: true, protective: true },
    );
    expect(world.step().did).toEqual(["deferred a", "end_lease gone"]);
  });
});

describe("a lease", () => {
  test("is renewed a minute before its end, or a quarter of a short one", () => {
    const world = done("by_lease");
    expect([world.wakeInMs, world.after(12 * HOUR - MINUTE).did]).toEqual([12 * HOUR - MINUTE, ["ask a"]]);
    const short = Object.assign(asked("by_lease"), { maxForMs: MINUTE }).answer("executed");
    expect(short.wakeInMs).toBe(45 * SECOND);
    short.leases = short.leases.map((lease) => ({ ...lease, until: new Date(short.wallMs).toISOString() }));
    expect(short.step().wakeInMs).toBe(15 * SECOND);
  });

  test("with an end of its own outlasts that a little, within the longest, and is not renewed past it", () => {
    const until = (leftMs: number) => ({
      untilMs: new World().wallMs + leftMs,
      request: { for: "1h" } as never,
    });
    expect(asked("by_lease", until(9 * MINUTE + 500)).effects).toMatchObject([{ request: { for: "10m" } }]);
    expect(asked("by_lease", until(5 * HOUR)).effects).toMatchObject([{ request: { for: "1h" } }]);
    expect(asked("for_an_hour", until(MINUTE)).effects).toMatchObject([{ request: { for: "1h" } }]);
    expect([
      done("by_lease", until(12 * HOUR - 1)).wakeInMs,
      done("by_lease", until(12 * HOUR)).wakeInMs,
    ]).toEqual([Infinity, 12 * HOUR - MINUTE]);
  });

  test("is not asked for once its own end has passed", () => {
    const did = (leftMs: number) => asked("by_lease", { untilMs: new World().wallMs + leftMs }).did;
    expect([did(0), did(-1), did(-HOUR)]).toEqual([["ask a"], [], []]);
  });

  test("that it finds running is adopted in silence, but only whole and on the same terms", () => {
    const finds = (values: object, lease = {}, context = {}) =>
      new World(target("a", "by_lease", { ...WARM, mode: "heat" }, { context }))
        .show(WARM)
        .lease("a", values as never, { standing: true, ...lease })
        .step().did;
    const whole = { ...WARM, mode: "heat" };
    expect(finds(whole)).toEqual([]);
    for (const did of [
      finds(WARM),
      finds({ ...whole, setpoint: 20 }),
      finds(whole, { owed: true }),
      finds(whole, { priority: 1 }),
      finds(whole, {}, { returnsTo: { setpoint: 5 } }),
    ])
      expect(did).toEqual(["ask a"]);
  });

  test("is asked for anew when its values change, but not within a step", () => {
    const world = done("by_lease");
    expect(world.step(set(target("a", "by_lease", { setpoint: 21.1 }))).did).toEqual([]);
    expect(
      world.step(
        set(target("a", "by_lease", { setpoint: 22 })),
        set(target("a", "by_lease", { setpoint: 22 })),
      ).effects,
    ).toMatchObject([{ request: { params: { setpoint: 22 } } }]);
    expect(world.answer("executed").did).toEqual([]);
  });

  test("is kept but not taken while the condition is unknown, and a lost renewal is tried again", () => {
    expect(Object.assign(new World(target("a", "by_lease", WARM)), { wanted: undefined }).step().did).toEqual(
      [],
    );
    expect(Object.assign(asked("by_lease"), { wanted: undefined }).answer(LOST).after(MINUTE).did).toEqual(
      [],
    );
    expect(
      Object.assign(done("by_lease"), { wanted: undefined })
        .after(12 * HOUR - MINUTE)
        .answer(LOST)
        .after(SECOND).did,
    ).toEqual(["ask a"]);
  });

  test("that a person ended is not taken back during their hold, though an earlier hold is passed", () => {
    const ended = (property: string, agoMs: number) =>
      Object.assign(done("by_lease"), { leases: [] }).hold(property, agoMs).step();
    expect([
      ended("setpoint", 0).pursuit()?.obstacle,
      ended("setpoint", 1).did,
      ended("mode", 0).did,
    ]).toEqual(["person", ["ask a"], ["ask a"]]);
    expect(new World(target("a", "by_lease", WARM, { resumed: true })).hold("setpoint").step().did).toEqual(
      [],
    );
    expect(new World(target("a", "by_lease", WARM)).hold("setpoint").step().did).toEqual(["ask a"]);
  });

  test("under the switch, only a first request or a protective one becomes a card", () => {
    expect(Object.assign(new World(target("a", "by_lease", WARM)), { engaged: true }).step().did).toEqual([
      "ask a",
    ]);
    expect(
      Object.assign(done("by_lease", { context: { protective: true } }), { engaged: true, leases: [] }).step()
        .did,
    ).toEqual(["ask a"]);
  });

  test("that nothing wants is ended, also when its rule now keeps the off state and may not ask", () => {
    const world = new World()
      .lease("x", WARM)
      .lease("y", { mode: "off" })
      .lease("boost", { other: 1 }, {})
      .lease("z", { more: 1 }, { standing: true, owed: true });
    expect(world.step().effects).toMatchObject([
      { source: rule("x"), properties: ["setpoint"] },
      { source: rule("y"), properties: ["mode"] },
    ]);
    const off = asked("by_lease", { context: { priority: OFF_STATE_PRIORITY } }).lease("a", { setpoint: 25 });
    expect(
      Object.assign(off, { verdict: { outcome: "denied", reason: "hold" } }).answer("denied/hold").did,
    ).toEqual(["end_lease a"]);
    expect(done("until_replaced").lease("a", WARM).step().did).toEqual(["end_lease a"]);
    expect(done("by_lease").lease("a", { mode: "off" }).step().did).toEqual(["end_lease a"]);
  });
});

test("a setpoint waits while a person or a lease keeps the device off, or while it has none", () => {
  const off = (one = target("a", "until_replaced", WARM)) => new World(one).show({ mode: "off" });
  expect(off().hold("mode").step().pursuit()?.obstacle).toBe("switched_off");
  expect(off().lease("other", { mode: "off" }, {}).hold("other").step().did).toEqual([]);
  expect(off().show({ setpoint: undefined }).step().did).toEqual([]);
  const airing = target("a", "by_lease", { setpoint: 10 }, { context: { protective: true } });
  expect(off(airing).show({ temperature: 10 }).step().did).toEqual([]);
  const asking = [
    off(airing).show({ temperature: 9 }),
    off().hold("setpoint"),
    off().show({ mode: "heat" }).hold("mode"),
    off(target("a", "once", WARM)).hold("mode"),
    off(target("a", "until_replaced", { ...WARM, mode: "heat" })).hold("mode"),
    off(target("a", "until_replaced", WARM, { context: { protective: true } })).hold("mode"),
    Object.assign(off(), { device: undefined }),
  ];
  for (const world of asking) expect(world.step().did).toEqual(["ask a"]);
});

describe("a polite target", () => {
  const polite = (verdict = "permitted/ok") => {
    const [outcome, reason] = verdict.split("/");
    const world = new World(
      target("a", "by_lease", WARM, {
        ...terms({ polite: true }),
        context: { owner: "planner", standing: false },
      }),
    );
    return Object.assign(world, { verdict: { outcome, reason, detail: verdict } });
  };

  test("leaves any other lease alone, and takes its owner's over whoever's name that is in", () => {
    expect(polite().lease("a", WARM, { owed: true }).step().did).toEqual([]);
    expect(polite().lease("agent", { setpoint: 18, mode: "heat" }, { owner: "planner" }).step().did).toEqual([
      "ask a",
    ]);
  });

  test.each(["proposed/kill_switch", "proposed/hold", "proposed/unavailable", "denied/bounds"])(
    "does not ask for what would be %s",
    (verdict) => {
      const world = polite(verdict).step();
      expect([world.did, world.wakeInMs, world.pursuit()?.obstacle]).toEqual([[], MINUTE, world.verdict]);
    },
  );

  test.each(["proposed/tier", "dry_run/dry_run"])("asks once for what would be %s", (verdict) => {
    const world = polite(verdict).step();
    expect(world.did).toEqual(["ask a"]);
    Object.assign(world.answer(verdict).verdict, { outcome: "proposed", reason: "cap" });
    expect(world.step().did).toEqual([]);
    expect(Object.assign(polite().step(), { verdict: world.verdict }).answer("denied/hold").did).toEqual([
      "ask a",
    ]);
  });

  test("that may not ask ends what its last target set, but not a lease that it still wants", () => {
    const blocked = (values: object, lease = {}) =>
      polite("denied/bounds")
        .lease("agent", values as never, { owner: "planner", ...lease })
        .step().did;
    expect([
      blocked({ setpoint: 18 }),
      blocked({ setpoint: 18 }, { owed: true }),
      blocked(WARM),
      blocked({ mode: "heat" }),
    ]).toEqual([["end_lease agent"], [], [], []]);
  });
});
