import { expect, test } from "vitest";
import type { Allowance } from "../../src/model/allowance.js";
import { type Approved, covers, earnedBy, isEarnable, policyUnder } from "../../src/policy/earning.js";
import { asRule, caseOf, type Twist } from "./cases.js";

const asksFirst: Twist = { facts: { tier: 3 }, policy: { undo: "restore" } };
const [request, facts] = caseOf(asksFirst);

/** Eight approvals over three days, which take turns at being each of these. */
const earned = (...sorts: Partial<Approved>[]) =>
  earnedBy(
    Array.from({ length: 8 }, (_, count) => ({
      ...{ atMs: count, day: `day ${count % 3}`, params: { setpoint: 20 } },
      ...sorts[count % sorts.length],
    })),
  );

test("an agent can earn a plain command to a device, also one that is priced as a grid charge", () => {
  expect(isEarnable(request, facts)).toBe(true);
  expect(isEarnable(...caseOf(asksFirst, { policy: { cost: "grid_charge" } }))).toBe(true);
});

test.each<[string, Twist]>([
  ["a rule's request", asRule],
  ["a permit", { request: { delegated: true } }],
  ["a lease that names where it ends", { request: { returnsTo: { setpoint: 23 } } }],
  ["an unlisted action", { facts: { listed: false } }],
  ["what needs no person anyway", { facts: { tier: 2 } }],
  ["what a handler carries out", { facts: { handled: true } }],
  ["what moves other devices", { facts: { implied: [{ request, facts }] } }],
  ["a variable", { device: { kind: "variable" } }],
  ["money", { policy: { money: true } }],
  ["a cost that the request itself states", { policy: { cost: "amount" } }],
])("%s cannot be earned", (_what, twist) => {
  expect(isEarnable(...caseOf(asksFirst, twist))).toBe(false);
});

test("the caps are a mean day's, rounded up, and only what has a price gets an amount", () => {
  expect(earned({ cents: 100 }, {})).toMatchObject({ count_per_day: 3, amount_per_day: 1.34 });
  expect(earned({ cents: 0 })?.amount_per_day).toBe(0);
  expect(earned({})?.amount_per_day).toBeUndefined();
});

test("every number must be within its own range, beside the values that it was approved with", () => {
  const ranges = earned(
    { params: { mode: "charge", power_w: 1000, reserve: 30 } },
    { params: { mode: "charge", power_w: 2000, reserve: 20 } },
    { params: { mode: "discharge", power_w: 500, reserve: 50 } },
  )?.ranges;
  const isCovered = (mode: string, power_w: number, reserve: number) =>
    covers({ ranges: ranges ?? [] }, { ...request, params: { mode, power_w, reserve } });
  expect([isCovered("charge", 2000, 30), isCovered("discharge", 500, 50)]).toEqual([true, true]);
  expect([isCovered("charge", 2000, 19), isCovered("discharge", 2000, 30)]).toEqual([false, false]);
});

test("an allowance with no amount adds only a count to the policy's caps", () => {
  const { caps } = policyUnder({ id: "one", count_per_day: 3 } as Allowance, facts);
  expect(caps).toEqual([
    ...facts.policy.caps,
    { scope: "allowance one", per: "day", unit: "count", limit: 3 },
  ]);
});
