import { describe, expect, test } from "vitest";
import { parseYaml } from "../../src/config/yaml-file.js";
import type { Device } from "../../src/model/device.js";
import { policyFile } from "../../src/model/policy.js";
import { ConfigError } from "../../src/model/problem.js";
import { PolicyTable } from "../../src/policy/table.js";

const DEVICES = [
  { id: "hall", kind: "thermostat" },
  { id: "nursery", kind: "thermostat" },
  { id: "heater", kind: "plug" },
] as Device[];

function tableOf(...texts: string[]) {
  return new PolicyTable(
    texts.map((text, index) => parseYaml(`${"ab"[index]}.yaml`, text, policyFile)),
    DEVICES,
  );
}

function problemsOf(...texts: string[]) {
  try {
    tableOf(...texts);
    return [];
  } catch (error) {
    if (error instanceof ConfigError) return error.problems;
    throw error;
  }
}

describe("overrides", () => {
  const table = () =>
    tableOf(`
budgets: { heat: { caps: [{ count: 9, per: month }] } }
actions:
  thermostat.set:
    tier: 2
    undo: restore
    params: { setpoint: { min: 17, max: 23 }, mode: { enum: [heat] } }
    caps: [{ count: 5, per: day }]
    budgets: [heat]
    max_move: { setpoint: { by: 2, within: 1h } }
    sources:
      person: { tier: 1, hold: 2h, params: { setpoint: { min: 5, max: 26 } } }
    devices:
      nursery:
        params: { setpoint: { min: 19, max: 22 } }
        caps: [{ count: 2, per: hour }]
        budgets: []
        sources: { agent: { tier: 3, caps: [{ count: 1, per: day }] } }
`);

  test("the later wins, and parameters merge by name", () => {
    expect(table().resolve("thermostat.set", "person", "hall")).toMatchObject({
      tier: 1,
      holdMs: 7_200_000,
      params: { setpoint: { min: 5, max: 26 }, mode: { enum: ["heat"] } },
      maxMove: { setpoint: { by: 2, within: 3_600_000 } },
    });
    expect(table().resolve("thermostat.set", "person", "nursery")).toMatchObject({
      tier: 1,
      params: { setpoint: { min: 19, max: 22 } },
    });
  });

  test("one source's or device's policy never leaks to another", () => {
    const shared = table();
    const asks = [
      ["agent", "nursery"],
      ["agent", "hall"],
      ["person", "hall"],
      ["rule", "nursery"],
      [undefined, undefined],
    ] as const;
    expect(asks.map(([kind, device]) => shared.resolve("thermostat.set", kind, device)?.tier)).toEqual([
      3, 2, 1, 2, 2,
    ]);
  });

  test("a cap is shared by the devices, unless it is written under one, and no override drops a budget", () => {
    const scopes = (kind: "rule" | "agent", device: string) =>
      table()
        .resolve("thermostat.set", kind, device)
        ?.caps.map(({ scope, limit }) => `${limit} ${scope}`);
    expect(scopes("rule", "hall")).toEqual(["5 thermostat.set", "9 budget heat"]);
    expect(scopes("rule", "nursery")).toEqual(["2 thermostat.set devices nursery", "9 budget heat"]);
    expect(scopes("agent", "nursery")?.[0]).toBe("1 thermostat.set devices nursery sources agent");
  });

  test("variants cover every source that runs by itself, on every device", () => {
    const tiers = table()
      .variants("thermostat.set")
      .map(({ tier }) => tier);
    expect(tiers).toEqual([2, 2, 2, 2, 2, 2, 2, 2, 3, 2]);
    expect(table().variants("other")).toEqual([]);
  });

  test.each(["plug.set", "constructor", "__proto__"])("%s is not listed", (action) => {
    expect(table().resolve(action, "rule")).toBeUndefined();
  });
});

test("what an entry leaves out has its default", () => {
  const table = tableOf("actions: { pay: { tier: 3 }, battery.set: { tier: 3 } }");
  expect(table.resolve("pay")).toEqual({
    tier: 3,
    undoWindowMs: 900_000,
    holdMs: 3_600_000,
    maxForMs: 365 * 86_400_000,
    minIntervalMs: 0,
    maxMove: {},
    params: {},
    caps: [],
    money: false,
    stepUp: false,
    approvalTtlMs: 3_600_000,
    reportWithinMs: 600_000,
  });
  expect(table.resolve("battery.set")?.maxForMs).toBe(4 * 3_600_000);
});

test("amounts are whole cents, and money stays money under an override", () => {
  const table = tableOf(`
actions:
  pay:
    { tier: 3, money: true, cost: sum, params: { sum: { min: 0 } }, caps: [{ amount: 19.99, per: day }], sources: { agent: { step_up: true } } }`);
  expect(table.resolve("pay", "agent")).toMatchObject({
    money: true,
    stepUp: true,
    caps: [{ unit: "amount", limit: 1999, per: "day" }],
  });
});

test("the hash follows the text, which is kept", () => {
  const [one, same, other] = ["# a", "# a", "# b"].map((text) => tableOf(text));
  expect(one?.hash).toBe(same?.hash);
  expect(one?.hash).not.toBe(other?.hash);
  expect(one?.texts).toEqual({ "a.yaml": "# a" });
});

describe("the loader refuses", () => {
  const undone = "tier: 1, undo: restore";
  const capped = "caps: [{ count: 1, per: day }]";
  const amount = "caps: [{ amount: 1, per: day }]";

  // `^` marks the place that the message points at.
  test.each([
    [
      "plug.set: { tier: ^0 }",
      "plug.set commands a device, so it cannot be tier 0, which is for reads. Use tier 1, 2 or 3.",
    ],
    [
      "plug.set: { tier: ^1 }",
      'plug.set is tier 1, so it runs by itself, but has no undo. Add "undo: restore", or use tier 3.',
    ],
    [`ping: { tier: ^2, ${capped} }`, 'but has no undo. Add a compensating "undo", or "undo: not_needed"'],
    ["plug.set: { tier: 1, undo: ^not_needed }", "commands a device, so it needs a real undo."],
    ["plug.set: { tier: ^2, undo: restore }", "is tier 2, but has no cap."],
    [
      `plug.set: { tier: 2, undo: restore, ${capped}, sources: { rule: { ^caps: [] } } }`,
      "plug.set, under sources.rule, is tier 2, but has no cap.",
    ],
    [`look: { tier: ^0, ${capped} }`, "is tier 0, which no cap limits."],
    [`look: { tier: 3, ${capped}, sources: { rule: { tier: ^0 } } }`, "is tier 0, which no cap limits."],
    [`look: { tier: 0, sources: { rule: { ^${capped} } } }`, "is tier 0, which no cap limits."],
    [
      "pay: { tier: ^1, money: true, undo: not_needed }",
      "is about money, which always waits for a person. Use tier 3.",
    ],
    [
      "pay: { tier: 3, money: true, sources: { person: { tier: ^1 } } }",
      "pay, under sources.person, is about money",
    ],
    [
      "pay: { tier: 3, money: true, sources: { agent: { money: ^false } } }",
      "is about money, and no override changes that.",
    ],
    [`pay: { tier: 3, ^${amount} }`, "has an amount cap, but no cost."],
    [
      "pay: { tier: 3, ^caps: [{ count: 1, per: day }, { amount: 1, per: day }] }",
      "has an amount cap, but no cost.",
    ],
    [
      "pay: { tier: 3, cost: ^amuont, params: { amount: { min: 0 } } }",
      'which is not one of its parameters. Did you mean "amount"?',
    ],
    ["plug.set: { tier: 3, cost: ^grid_charge }", 'takes its cost from "grid_charge"'],
    ["battery.set: { tier: 3, cost: ^price }", 'which is not one of its parameters. List it under "params".'],
    [
      "book: { tier: 1, ^undo: { action: cancel } }",
      'has an undo by "cancel", which is not listed. List it.',
    ],
    ["book: { tier: 1, ^undo: { action: cancle } }, cancel: { tier: 3 }", 'Did you mean "cancel"?'],
    [
      "book: { tier: 1, ^undo: { action: pay } }, pay: { tier: 3, money: true }",
      "which is about money, and an undo asks no owner.",
    ],
    [
      "book: { tier: 1, ^undo: { action: look } }, look: { tier: 0 }",
      "which is a read, and takes nothing back.",
    ],
    [
      "plug.set: { tier: 1, ^undo: { action: ping } }, ping: { tier: 3 }",
      "which is not for the same kind of device.",
    ],
    [
      "book: { tier: 1, ^undo: { action: book, params: { id: { param: seat } } } }",
      'takes the parameter "seat" that this action does not list.',
    ],
    [
      "ping: { tier: 3, budgets: [^bills] }",
      'uses the budget "bills", which is not defined. Define it under',
    ],
    ["ping: { tier: 3, min_interval: ^1m }", 'has "min_interval", which only limits a device.'],
    [
      "ping: { tier: 3, ^max_move: { a: { by: 1, within: 1h } } }",
      'has "max_move", which only limits a device.',
    ],
    [
      `thermostat.set: { ${undone}, params: { ^setpiont: { min: 1 } } }`,
      'cannot be set to. Did you mean "setpoint"?',
    ],
    [
      `thermostat.set: { ${undone}, max_move: { ^temperature: { by: 1, within: 1h } } }`,
      "Use one of: setpoint, setpoint_low, setpoint_high, mode,",
    ],
    [`variable.set: { ${undone}, params: { ^whatever: { min: 1 } } }`, "Use one of: value."],
    [
      `thermostat.set: { ${undone}, devices: { ^nursry: {} } }`,
      'not a device that it commands. Did you mean "nursery"?',
    ],
    [
      `thermostat.set: { ${undone}, devices: { ^heater: {} } }`,
      "Remove the override, or add the device to the config.",
    ],
    [
      "thermostat.set: { tier: 3, devices: { hall: { sources: { agent: { tier: ^1 } } } } }",
      "thermostat.set, under devices.hall.sources.agent, is tier 1",
    ],
    [
      "pay: { tier: 3, cost: a, params: { a: { min: 0 } }, caps: [{ amount: ^0.001, per: day }] }",
      "must be a multiple of 0.01",
    ],
    ["pay: { tier: 3, caps: [^{ per: day }] }", 'needs either "count" or "amount"'],
    ["ping: { tier: 3, sources: { ^agnet: {} } }", 'Did you mean "agent"?'],
  ])("%s", (entry, sentence) => {
    const marked = `actions: { ${entry} }`;
    const problems = problemsOf(marked.replace("^", ""));
    expect(problems).toEqual([expect.stringContaining(sentence)]);
    expect(problems[0]).toMatch(new RegExp(`^a.yaml:1:${marked.indexOf("^") + 1}: `));
  });

  test("a name in two files", () => {
    const text = "actions: { ping: { tier: 3 } }\nbudgets: { bills: { caps: [{ count: 1, per: day }] } }";
    expect(problemsOf(text, text)).toEqual([
      "b.yaml:1:12: ping is also in a.yaml. Keep one of the two.",
      "b.yaml:2:12: bills is also in a.yaml. Keep one of the two.",
    ]);
  });

  test("a budget's amount with no cost, and a misspelt budget", () => {
    const budgets = "budgets: { bills: { caps: [{ amount: 1, per: day }] } }";
    expect(problemsOf("actions: { pay: { tier: 3, budgets: [bills] } }", budgets)).toEqual([
      expect.stringMatching(/^a.yaml:1:28: pay has an amount cap, but no cost/),
    ]);
    expect(problemsOf("actions: { pay: { tier: 3, budgets: [bils] } }", budgets)[0]).toContain(
      'mean "bills"?',
    );
  });

  test("nothing that is sound", () => {
    expect(
      problemsOf(`
actions:
  look: { tier: 0 }
  free: { tier: 1, undo: not_needed, money: false }
  battery.set: { tier: 2, undo: restore, cost: grid_charge, ${amount} }
  variable.set: { ${undone}, params: { value: { type: boolean } } }
  pay: { tier: 3, money: true, cost: order.sum, params: { order: { type: object } }, ${amount} }
  book: { tier: 1, params: { seat: { type: string } }, undo: { action: cancel, params: { a: { param: seat }, b: { c: 1 }, d: null } } }
  cancel: { tier: 3 }
`),
    ).toEqual([]);
  });
});
