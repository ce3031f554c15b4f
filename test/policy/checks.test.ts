import { describe, expect, test } from "vitest";
import { KINDS } from "../../src/model/kinds.js";
import {
  asking,
  asPerson,
  asRule,
  asTool,
  decisionOn,
  leasedBy,
  NOW,
  type Twist,
  verdictOn,
} from "./cases.js";

const said = (...twists: Twist[]) => `${verdictOn(...twists)}: ${decisionOn(...twists).detail}`;
const unlisted: Twist = { facts: { listed: false, tier: 3 } };

describe("an unlisted action", () => {
  test("says what still bounds it", () => {
    expect(said(unlisted, asking({ setpoint: 30 }))).toBe(
      "proposed/default_deny: No policy lists thermostat.set. Only the device's own limits bound it.",
    );
    expect(said(asTool, unlisted)).toBe(
      "proposed/default_deny: No policy lists mcp.tool. Nothing bounds it.",
    );
  });

  test("has that as its only reason", () => {
    expect(decisionOn(unlisted).concerns).toHaveLength(1);
  });
});

describe("reversibility", () => {
  test("every property that is set needs an earlier value", () => {
    expect(said(asking({ setpoint: 21, mode: "heat" }), { facts: { earlier: { setpoint: 19 } } })).toBe(
      "proposed/no_undo: hall has not reported its mode, so it could not be undone.",
    );
  });

  test("a compensating action needs none", () => {
    const undo = { action: "thermostat.set", params: {} };
    expect(verdictOn({ policy: { undo }, facts: { earlier: {} } })).toBe("permitted/ok");
  });

  test("with no device, only a handler can restore", () => {
    expect(said(asTool, { policy: { undo: "restore" } })).toBe(
      "proposed/no_undo: mcp.tool has no earlier value to restore.",
    );
    expect(verdictOn(asTool, { policy: { undo: "restore" }, facts: { restorable: true } })).toBe(
      "permitted/ok",
    );
  });

  test("is not asked of tier 3", () => {
    expect(verdictOn({ policy: { undo: undefined }, facts: { tier: 3 } })).toBe("proposed/tier");
  });
});

describe("bounds", () => {
  test.each<[string, Twist[], string]>([
    [
      "a device that is not there",
      [{ facts: { device: undefined } }],
      'unknown_device: There is no device "hall".',
    ],
    [
      "a device's action with no device",
      [{ request: { device: undefined }, facts: { device: undefined } }],
      "unknown_device: thermostat.set needs a device.",
    ],
    ["a lease with no device", [asTool, { request: { leaseMs: 5 } }], "bounds: Only a device can be leased."],
    [
      "another kind's action",
      [{ request: { action: "plug.set" } }],
      "bounds: hall is a thermostat, which plug.set is not for.",
    ],
    [
      "a permit for a device",
      [{ request: { delegated: true } }],
      "bounds: Only the door commands a device, so no permit is given for one.",
    ],
    ["no parameters", [asking({})], "bounds: The request sets nothing."],
    [
      "a reading",
      [unlisted, asking({ temperature: 21 })],
      'bounds: hall has no property "temperature" that can be set.',
    ],
    [
      "a made-up property, whose name is cut short",
      [unlisted, asking({ setpoint: 21, ["x".repeat(99)]: 1 })],
      `bounds: hall has no property "${"x".repeat(64)}" that can be set.`,
    ],
    [
      "what the handler finds",
      [asTool, { facts: { handlerFault: "No such file." } }],
      "bounds: No such file.",
    ],
    [
      "an unreadable cost",
      [asTool, { policy: { cost: "sum" }, facts: { cost: "unreadable" } }],
      "bounds: Its cost, sum, must be a number of 0 or more.",
    ],
    ["a lease of no length", [{ request: { leaseMs: 0 } }], "bounds: A lease must be longer than zero."],
    [
      "a lease that is too long",
      [{ request: { leaseMs: 120_000 }, policy: { maxForMs: 60_000 } }],
      "bounds: A lease of 2m is over the longest of 1m.",
    ],
    [
      "a lease with nothing to return to",
      [{ request: { leaseMs: 5 }, facts: { earlier: {} } }],
      "bounds: hall has not reported its setpoint, so a lease has nothing to return to.",
    ],
  ])("deny %s", (_name, twists, expected) => {
    expect(said(...twists)).toBe(`denied/${expected}`);
  });

  test.each([16.5, 23.5, "21", true, null, [21], Number.NaN, Infinity])("deny a setpoint of %j", (value) => {
    expect(verdictOn(asking({ setpoint: value }))).toBe("denied/bounds");
  });

  test.each([17, 23])("take in their ends: %d", (value) => {
    expect(verdictOn(asking({ setpoint: value }))).toBe("permitted/ok");
  });

  test.each([{ setpoint: 35.5 }, { setpoint: 4 }, { mode: "eco" }, { setpoint: "20" }])(
    "of the device hold with no policy: %j",
    (params) => {
      expect(said(unlisted, asking(params))).toMatch(/^denied\/bounds: .+ That is a limit of hall itself\.$/);
    },
  );

  test("allow the longest lease, and one that returns to a safe value", () => {
    expect(verdictOn({ request: { leaseMs: 60 }, policy: { maxForMs: 60 } })).toBe("permitted/ok");
    const unknown: Twist = { request: { leaseMs: 5 }, facts: { earlier: {}, tier: 3 } };
    expect(verdictOn(unknown, { device: { safe: { setpoint: 17 } } })).toBe("proposed/tier");
    expect(verdictOn(unknown, asking({ mode: "heat" }))).toBe("denied/bounds");
  });

  test("know that a battery's mode always returns to auto", () => {
    const battery: Twist = {
      request: { action: "battery.set", leaseMs: 5 },
      device: { kind: "battery", properties: KINDS.battery.properties },
      facts: { earlier: {} },
    };
    expect(verdictOn(battery, unlisted, asking({ mode: "charge", power_w: 9 }))).toBe(
      "proposed/default_deny",
    );
    expect(verdictOn(battery, unlisted, asking({ reserve: 20 }))).toBe("denied/bounds");
  });
});

describe("a hold", () => {
  const heldBy = (by?: string): Twist => ({
    facts: {
      claims: [{ property: "mode" }, { property: "setpoint", hold: { by, sinceMs: 500, untilMs: NOW } }],
    },
  });
  const answering = (person: string, atMs: number): Twist => ({ facts: { answers: { person, atMs } } });

  test("names its holder", () => {
    expect(said(heldBy("owner"), asRule)).toBe("denied/hold: hall.setpoint is held by owner.");
    expect(said(heldBy())).toBe(
      "proposed/hold: hall.setpoint is held by someone who changed it at the device.",
    );
  });

  test("lets people and protective rules pass, but not the planner", () => {
    expect(verdictOn(heldBy("member"), asPerson)).toBe("permitted/ok");
    expect(verdictOn(heldBy("member"), asRule, { request: { protective: true } })).toBe("permitted/ok");
    expect(verdictOn(heldBy(), { request: { source: { kind: "planner", name: "planner" } } })).toBe(
      "denied/hold",
    );
  });

  test("lets an agent pass only to answer the holder's later message", () => {
    expect(verdictOn(heldBy("owner"), answering("owner", 501))).toBe("permitted/ok");
    expect(verdictOn(heldBy("owner"), answering("owner", 500))).toBe("proposed/hold");
    expect(verdictOn(heldBy("owner"), answering("member", 501))).toBe("proposed/hold");
    expect(verdictOn(heldBy(), answering("owner", 501))).toBe("proposed/hold");
  });

  test("comes with a protective lease, against all but its own rule", () => {
    const frost = { protective: true, source: { kind: "rule", name: "frost" } } as const;
    expect(said(leasedBy(frost), asRule)).toBe(
      'denied/hold: hall.setpoint is held by the rule "frost", which is protective.',
    );
    expect(verdictOn(leasedBy(frost))).toBe("proposed/hold");
    expect(verdictOn(leasedBy(frost), { request: { source: frost.source } })).toBe("permitted/ok");
    expect(verdictOn(leasedBy({ ...frost, protective: false }), asRule)).toBe("permitted/ok");
  });
});

describe("a rehearsal", () => {
  const rehearsing: Twist = { facts: { rehearsing: true } };

  test("passes over a person, unless it is for good", () => {
    expect(verdictOn(rehearsing, asPerson)).toBe("permitted/ok");
    expect(verdictOn({ policy: { dryRun: true } }, asPerson)).toBe("dry_run/dry_run");
  });

  test("is skipped by dry_run: false", () => {
    expect(verdictOn(rehearsing, { policy: { dryRun: false } })).toBe("permitted/ok");
  });
});

describe("caps", () => {
  const count = (spent: number, per: "hour" | "day" = "day") =>
    ({ cap: { scope: "heating", unit: "count", per, limit: 2 }, spent }) as const;
  const amount = (spent: number) =>
    ({ cap: { scope: "bills", unit: "amount", per: "month", limit: 1000 }, spent }) as const;
  const using = (
    cost: number | "unknown",
    ...usage: NonNullable<Twist["facts"]>["usage"] & object
  ): Twist => ({
    facts: { cost, usage },
  });
  const money: Twist = { policy: { money: true } };

  test("can be used up to the last one, and the last cent", () => {
    expect(verdictOn(using(400, count(1), amount(600)))).toBe("permitted/ok");
    expect(said(using(0, count(2)))).toBe("proposed/cap: The cap of 2 a day for heating is used up.");
    expect(said(using(0, count(2, "hour")))).toBe(
      "proposed/cap: The cap of 2 an hour for heating is used up.",
    );
    expect(said(using(401, amount(600)))).toBe(
      "proposed/cap: It costs more than the 4.00 left of the cap of 10.00 a month for bills.",
    );
    expect(said(using(1, amount(1200)))).toContain("the 0.00 left");
  });

  test("on an amount of money deny, whatever else is used up", () => {
    expect(verdictOn(money, using(401, count(2), amount(600)))).toBe("denied/cap");
    expect(verdictOn(money, using(400, count(2), amount(600)))).toBe("proposed/cap");
  });

  test("do not stop what spends nothing of them", () => {
    expect(verdictOn(using(0, amount(1200)))).toBe("permitted/ok");
  });

  test("make a proposal of an unknown price", () => {
    expect(said(using("unknown"))).toBe(
      "proposed/cap: The price of the energy is not known, so neither is its cost.",
    );
  });

  test("let a renewal pass, but only with every value the same", () => {
    const renewing: Twist[] = [using(0, count(2)), { request: { leaseMs: 5 } }];
    expect(verdictOn(...renewing, leasedBy({ value: 21 }))).toBe("proposed/cap");
    renewing.push({ facts: { earlier: { setpoint: 21, mode: "heat" } } });
    expect(verdictOn(...renewing, leasedBy({ value: 21 }))).toBe("permitted/ok");
    expect(verdictOn(...renewing, leasedBy({ value: 22 }))).toBe("proposed/cap");
    expect(verdictOn(using(0, count(2)), leasedBy({ value: 21 }))).toBe("proposed/cap");
    const half = [...(leasedBy({ value: 21 }).facts?.claims ?? []), { property: "mode" }];
    expect(
      verdictOn(...renewing, asking({ setpoint: 21, mode: "heat" }), { facts: { claims: half } } as Twist),
    ).toBe("proposed/cap");
  });

  test("never stop a request for safe values alone, and nor do wear and creep", () => {
    const all: Twist[] = [
      using("unknown", count(2)),
      { device: { safe: { setpoint: 21 } }, facts: { changedAtMs: NOW } },
      { policy: { minIntervalMs: 5, maxMove: { setpoint: { by: 1, within: 5 } } } },
    ];
    expect(verdictOn(...all)).toBe("permitted/ok");
    expect(decisionOn(...all, asking({ setpoint: 21, mode: "heat" })).concerns).toHaveLength(3);
  });
});

describe("wear", () => {
  const rested = (restedMs: number): Twist => ({
    policy: { minIntervalMs: 60_000 },
    facts: { changedAtMs: NOW - restedMs },
  });

  test("keeps a least time between changes", () => {
    expect(said(rested(59_999))).toBe("proposed/cap: hall must rest for 1m between changes.");
    expect(verdictOn(rested(60_000))).toBe("permitted/ok");
    expect(verdictOn({ policy: { minIntervalMs: 60_000_000 } })).toBe("permitted/ok");
  });

  test("does not count a value that the device already has", () => {
    expect(verdictOn(rested(1), asking({ setpoint: 19 }))).toBe("permitted/ok");
    expect(verdictOn(rested(1), asking({ setpoint: 20, mode: "heat" }))).toBe("proposed/cap");
  });
});

describe("creep", () => {
  const moved = (to: number, ...moves: number[]): Twist[] => [
    asking({ setpoint: to }),
    {
      policy: { maxMove: { setpoint: { by: 2, within: 3_600_000 } } },
      facts: { moves: { setpoint: moves } },
    },
  ];

  test("adds up small steps", () => {
    expect(verdictOn(...moved(21))).toBe("permitted/ok");
    expect(said(...moved(21.5))).toBe("proposed/cap: It would move setpoint by more than 2 within 1h.");
    expect(verdictOn(...moved(20, 50, 50))).toBe("permitted/ok");
    expect(verdictOn(...moved(20, 50, 100))).toBe("proposed/cap");
    expect(verdictOn(...moved(18, -150))).toBe("proposed/cap");
  });

  test("lets a value go back, and earns nothing by an older move the other way", () => {
    expect(verdictOn(...moved(18.5, 400))).toBe("permitted/ok");
    expect(verdictOn(...moved(20, 200, -200))).toBe("proposed/cap");
  });

  test("passes over a property that the request leaves alone", () => {
    expect(verdictOn(...moved(19, 900), asking({ mode: "heat" }))).toBe("permitted/ok");
  });
});
