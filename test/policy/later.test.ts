import { expect, test } from "vitest";
import type { Verdict } from "../../src/model/door.js";
import { deny, propose } from "../../src/policy/facts.js";
import { decisionOn, type Twist, verdictOn } from "./cases.js";

const OK: Verdict = { outcome: "permitted", reason: "ok", detail: "" };
const TIER = propose("tier", "");
const HOLD = propose("hold", "");
const overCap = (unit: "count" | "amount", per: "day" | "hour" = "day") =>
  propose("cap", "", { type: "cap", scope: "battery.set", unit, per, limit: 1, left: 0 });

/** A request whose later step would meet these verdicts. The first one decides. */
const leadingTo = (met: Verdict[], handsOver = false): Twist => ({
  facts: {
    later: {
      verdict: met[0] ?? OK,
      concerns: met.filter(({ outcome }) => outcome === "proposed"),
      handsOver,
    },
  },
});

test.each<[string, Verdict[], string]>([
  ["a hold, which may be over by then", [HOLD], "permitted/ok"],
  ["a rest, which may be over by then", [propose("cap", "", { type: "wear", rest_ms: 1 })], "permitted/ok"],
  ["its tier behind a hold", [HOLD, TIER], "proposed/tier"],
  ["a cap behind its tier", [TIER, overCap("count")], "denied/cap"],
  ["an unknown device, which its handler refuses", [deny("unknown_device", ""), TIER], "permitted/ok"],
])("scheduling a step that meets %s", (_what, met, expected) => {
  expect(verdictOn(leadingTo(met))).toBe(expected);
});

test("of what is handed to the planner only the cost is judged, and a person is asked about it once", () => {
  expect(verdictOn(leadingTo([TIER, overCap("count")], true))).toBe("permitted/ok");
  const dear = leadingTo([TIER, overCap("amount"), overCap("amount", "hour")], true);
  expect(decisionOn(dear)).toMatchObject({ outcome: "proposed", concerns: [overCap("amount")] });
});

test.each<[string, Twist]>([
  ["money", { policy: { money: true } }],
  ["stepUp", { policy: { stepUp: true } }],
  ["ownerOnly", { facts: { ownerOnly: true } }],
])("a yes in advance counts under the rule %s only if it was given under it", (rule, twist) => {
  const plain = { by: "member", money: false, stepUp: false, ownerOnly: false };
  const verdicts = [plain, { ...plain, [rule]: true }].map((agreement) =>
    verdictOn(twist, { facts: { tier: 3, agreement } }),
  );
  expect(verdicts).toEqual(["proposed/tier", "permitted/ok"]);
});

test("a yes in advance lifts nothing for an action that has left the policy", () => {
  const agreement = { by: "owner", money: true, stepUp: true, ownerOnly: true };
  const { concerns } = decisionOn({ facts: { agreement, listed: false, tier: 3, distrust: "Free text." } });
  expect(concerns.map(({ reason }) => reason)).toEqual(["default_deny", "trust"]);
});
