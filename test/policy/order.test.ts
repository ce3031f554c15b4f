import { describe, expect, test } from "vitest";
import type { Grant } from "../../src/policy/facts.js";
import { asking, asRule, decisionOn, NOW, type Twist, verdictOn } from "./cases.js";

const held: Twist = { facts: { claims: [{ property: "setpoint", hold: { sinceMs: 0, untilMs: NOW + 1 } }] } };
const count = { scope: "thermostat.set", unit: "count", per: "day", limit: 1 } as const;
const amount = { scope: "thermostat.set", unit: "amount", per: "day", limit: 100 } as const;

/** Each way to be stopped, in the order of the checks, with the verdict that it gives alone. */
const STOPS: Record<string, [string, Twist]> = {
  "the switch": ["proposed/kill_switch", { facts: { engaged: true } }],
  "no listing": ["proposed/default_deny", { facts: { listed: false } }],
  "no undo": ["proposed/no_undo", { policy: { undo: undefined } }],
  "lost trust": ["proposed/trust", { facts: { distrust: "It has read a file." } }],
  "a device's limit": ["denied/bounds", asking({ setpoint: 99 })],
  "an absent device": ["failed/unavailable", { device: { available: false } }],
  "a hold on an agent": ["proposed/hold", held],
  "a hold on a rule": ["denied/hold", { ...held, ...asRule }],
  "tier 3": ["proposed/tier", { facts: { tier: 3 } }],
  "a rehearsal": ["dry_run/dry_run", { facts: { rehearsing: true } }],
  "a count cap": ["proposed/cap", { facts: { usage: [{ cap: count, spent: 1 }] } }],
  "a money cap": [
    "denied/cap",
    { policy: { money: true }, facts: { cost: 101, usage: [{ cap: amount, spent: 0 }] } },
  ],
};

/** Pairs that no request can meet together. */
const APART = [
  "no listing + tier 3",
  "no undo + tier 3",
  "a hold on an agent + a hold on a rule",
  "a count cap + a money cap",
];

const names = Object.keys(STOPS);
const stop = (name: string) => STOPS[name] as [string, Twist];
const isFinal = (verdict: string) => /^(denied|failed)/.test(verdict);

test("a request that nothing stops is permitted", () => {
  expect(decisionOn()).toEqual({
    outcome: "permitted",
    reason: "ok",
    detail: "It is within policy.",
    concerns: [],
  });
});

test.each(names)("%s alone gives its own verdict, and says why", (name) => {
  expect(verdictOn(stop(name)[1])).toBe(stop(name)[0]);
  expect(decisionOn(stop(name)[1]).detail).toMatch(/^\S.{10,}\.$/);
});

describe("of two reasons, a denial wins over a proposal, and else the earlier check is reported", () => {
  const pairs = names.flatMap((first, index) => names.slice(index + 1).map((second) => [first, second]));
  test.each(pairs.filter((pair) => !APART.includes(pair.join(" + "))))("%s, and %s", (first, second) => {
    const [[earlier, one], [later, other]] = [stop(first), stop(second)];
    expect(verdictOn(one, other)).toBe(isFinal(later) && !isFinal(earlier) ? later : earlier);
  });
});

test("a card lists every reason, caps included", () => {
  const twists = ["the switch", "lost trust", "a hold on an agent", "tier 3", "a rehearsal", "a count cap"];
  const { concerns } = decisionOn(...twists.map((name) => stop(name)[1]));
  expect(concerns.map(({ reason }) => reason)).toEqual(["kill_switch", "trust", "hold", "tier", "cap"]);
});

test.each(names.filter((name) => name !== "a device's limit"))("a read passes %s", (name) => {
  expect(verdictOn(stop(name)[1], { facts: { tier: 0 } })).toBe("permitted/ok");
});

test("a read still answers to its bounds", () => {
  expect(verdictOn(asking({ setpoint: 30 }), { facts: { tier: 0 } })).toBe("denied/bounds");
  expect(verdictOn({ facts: { tier: 0, device: undefined } })).toBe("denied/unknown_device");
});

describe("approval", () => {
  const approved = (...reasons: string[]) => ({ facts: { approved: reasons } }) as Twist;

  test("lifts the reasons that the card showed, and no others", () => {
    const both = [stop("tier 3")[1], stop("a count cap")[1]];
    expect(verdictOn(...both, approved("tier"))).toBe("proposed/cap");
    expect(verdictOn(...both, approved("cap"))).toBe("proposed/tier");
    expect(verdictOn(...both, approved("tier", "cap"))).toBe("permitted/ok");
  });

  test.each(["a device's limit", "a money cap", "an absent device"])("does not lift %s", (name) => {
    expect(verdictOn(stop(name)[1], approved("bounds", "cap", "unavailable"))).toBe(stop(name)[0]);
  });

  test("is denied under the switch, even if the card showed it", () => {
    expect(verdictOn(stop("the switch")[1], approved("kill_switch"))).toBe("denied/kill_switch");
  });

  test("ends the 14 days of rehearsal for that request, but not dry_run: true", () => {
    expect(verdictOn(stop("a rehearsal")[1], approved())).toBe("permitted/ok");
    expect(verdictOn({ policy: { dryRun: true } }, approved("dry_run"))).toBe("dry_run/dry_run");
  });
});

describe("each grant lifts its own checks, and no others", () => {
  const MORE: Record<string, Twist> = {
    "the policy's bounds": asking({ setpoint: 12 }),
    "a long lease": { request: { leaseMs: 2 }, policy: { maxForMs: 1 } },
    wear: { policy: { minIntervalMs: 5 }, facts: { changedAtMs: NOW } },
    creep: { policy: { maxMove: { setpoint: { by: 1, within: 1000 } } } },
    "an unknown device": { facts: { device: undefined } },
  };
  const all = [...names, ...Object.keys(MORE)];
  const always = ["an absent device", "an unknown device"];
  const STILL_STOPPED: Record<Grant, string[]> = {
    compensation: [...always, "the switch", "no listing", "a device's limit", "the policy's bounds"],
    restore: [...always, "the switch", "a device's limit"],
    lease_end: always,
    rollback: all.filter((name) => name !== "the switch"),
  };

  test.each(Object.entries(STILL_STOPPED))("%s", (grant, expected) => {
    const granted: Twist = { facts: { grants: [grant as Grant] } };
    const stopped = all.filter((name) => verdictOn(MORE[name] ?? stop(name)[1], granted) !== "permitted/ok");
    expect(stopped.toSorted()).toEqual(expected.toSorted());
  });

  test("grants add up", () => {
    const twists = [stop("the switch")[1], stop("tier 3")[1]];
    expect(verdictOn(...twists, { facts: { grants: ["restore", "rollback"] } })).toBe("permitted/ok");
  });

  test("a reversal never becomes a card", () => {
    expect(verdictOn(stop("the switch")[1], { facts: { grants: ["restore"] } })).toBe("denied/kill_switch");
  });
});

test("with nobody there, a proposal is a no, and nothing else changes", () => {
  const alone: Twist = { facts: { unattended: true } };
  expect(decisionOn(stop("tier 3")[1], alone)).toMatchObject({
    outcome: "denied",
    reason: "tier",
    detail:
      "thermostat.set is tier 3, so a person must confirm it. Nobody can be asked, so the answer is no.",
  });
  expect(verdictOn(alone)).toBe("permitted/ok");
  expect(verdictOn(stop("a rehearsal")[1], alone)).toBe("dry_run/dry_run");
});

test("a check that throws denies", () => {
  const broken = {
    get hold(): never {
      throw new Error("no such record");
    },
    property: "setpoint",
  };
  expect(decisionOn({ facts: { claims: [broken] } })).toMatchObject({
    outcome: "denied",
    reason: "bounds",
    detail: "A check failed, so the request is denied: no such record",
  });
});
