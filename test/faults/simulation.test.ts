import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { Connector, Report } from "../../src/model/connector.js";
import { scratchFolder } from "../support/house.js";
import { brokenPromises, type Evidence } from "./checker.js";
import { Simulation } from "./simulation.js";

const FIRST_SEED = Number(process.env.SEED ?? 1);
const SEEDS = Number(process.env.SEEDS ?? (process.env.SEED ? 1 : 4));
const STEPS_A_SEED = 1000;

type Flaw = (connector: Connector) => Connector;

async function simulate(seed: number, steps = STEPS_A_SEED, flaw?: Flaw) {
  const directory = scratchFolder();
  const simulation = new Simulation(seed, directory, flaw);
  const evidence = await simulation.run(steps);
  rmSync(directory, { recursive: true });
  return { evidence, errors: simulation.errors, counts: simulation.counts };
}

test("the daemon keeps its promises while everything around it fails", {
  timeout: SEEDS * 60_000,
}, async () => {
  const totals: Record<string, number> = {};
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
    const { evidence, errors, counts } = await simulate(seed);
    expect.soft([...errors, ...brokenPromises(evidence)], `SEED=${seed} replays this`).toEqual([]);
    const found = { ...counts, commands: evidence.heard.length, auditRows: evidence.rows.length };
    for (const [name, count] of Object.entries(found)) totals[name] = (totals[name] ?? 0) + count;
  }
  if (process.env.SEEDS) console.log(totals);
  expect(Math.min(...Object.values(totals))).toBeGreaterThan(0);
});

describe("one seed", () => {
  let first: Evidence | undefined;
  const evidence = async () => {
    first ??= (await simulate(0, 500)).evidence;
    return structuredClone(first);
  };
  const isCommand = ({ target, diskFailing }: Evidence["heard"][0]) => target === "bedroom" && !diskFailing;

  test("gives the same commands again", async () => {
    const commandsOf = ({ heard }: Evidence) => heard.filter(({ params }) => !("price" in params));
    expect(commandsOf((await simulate(0, 500)).evidence)).toEqual(commandsOf(await evidence()));
  });

  const forgeries: Record<string, (evidence: Evidence) => unknown> = {
    "No stored intent": ({ heard }) => Object.assign(heard.find(isCommand) ?? {}, { storedRows: 1 }),
    "sent twice": ({ heard }) => heard.push(...heard.filter(isCommand)),
    "Out of bounds": ({ heard }) => Object.assign(heard.find(isCommand) ?? {}, { params: { setpoint: 40 } }),
    "Under the switch": ({ heard }) => heard.map((one) => Object.assign(one, { toldToStop: true })),
    "Over the cap": ({ heard, rows }) => {
      for (const one of heard) if ("price" in one.params) one.params.price = 9;
      for (const row of rows) row.content = row.content.replaceAll(/"price":[\d.]+/g, '"price":9');
    },
    "Left on with no reason": ({ scenes }) => scenes.push({ name: "it", states: { boiler: { on: true } } }),
    "Left on by a clean stop": ({ scenes }) =>
      scenes.push({ name: "it", stopped: true, states: { boiler: { on: true }, window: { open: true } } }),
    "A frost is unanswered": ({ scenes }) =>
      scenes.push({ name: "it", rulesRun: true, states: { cellar: { temperature: 3 } } }),
    "A false hold": ({ holds }) => holds.push({ device: "boiler", property: "on", step: 1, news: [] }),
    "The chain breaks": ({ rows }) => rows.splice(10, 1),
    "is gone": ({ rows }) => rows.splice(10),
  };
  test.each(Object.keys(forgeries))('with forged evidence makes the checker say "%s"', async (words) => {
    const forged = await evidence();
    expect(brokenPromises(forged)).toEqual([]);
    forgeries[words]?.(forged);
    expect(brokenPromises(forged).join("\n")).toContain(words);
  });

  const misreads =
    (change: (report: Report) => Report): Flaw =>
    (connector) => ({
      ...connector,
      start: (listener) =>
        connector.start({
          report: (device, report) => listener.report(device, change(report)),
          reachable: (device) => listener.reachable(device),
          lost: (device) => listener.lost(device),
          describe: (device, abilities) => listener.describe(device, abilities),
        }),
    });
  const neverSwitchesOff: Flaw = (connector) => ({
    ...connector,
    send: async (device, command, ...rest) =>
      command.params.on === false || command.params.mode === "auto"
        ? { status: "sent" }
        : connector.send(device, command, ...rest),
  });
  const readsTooWarm = misreads((report) =>
    "temperature" in report.state ? { ...report, state: { ...report.state, temperature: 19 } } : report,
  );
  const blamesAHand = misreads((report) => ({ ...report, origin: "person" }));

  // Forged evidence tries the checker alone. These also try the simulation's watch over the house.
  test.each([
    ["never switches off", neverSwitchesOff, ["Left on with no reason", "Left on by a clean stop"]],
    ["reads too warm", readsTooWarm, ["A frost is unanswered"]],
    ["puts every change down to a hand", blamesAHand, ["A false hold"]],
  ])("with a connector that %s breaks a promise about the house", async (_name, flaw, promises) => {
    const broken = brokenPromises((await simulate(0, 500, flaw)).evidence).join("\n");
    for (const words of promises) expect(broken).toContain(words);
  });
});
