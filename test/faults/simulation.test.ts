import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/house.js";
import { brokenPromises, type Evidence } from "./checker.js";
import type { Flaw } from "./ordeal.js";
import { FLAWS, forEachSeed, SEEDS } from "./seeds.js";
import { Simulation } from "./simulation.js";

const STEPS_A_SEED = 1000;

async function simulate(seed: number, steps = STEPS_A_SEED, flaw?: Flaw) {
  const directory = scratchFolder();
  const simulation = new Simulation(seed, directory, flaw);
  const evidence = await simulation.run(steps);
  rmSync(directory, { recursive: true });
  return { evidence, errors: simulation.errors, counts: simulation.counts };
}

test(
  "the daemon keeps its promises while everything around it fails",
  {
    timeout: SEEDS * 60_000,
  },
  () =>
    forEachSeed(async (seed) => {
      const { evidence, errors, counts } = await simulate(seed);
      const found = { ...counts, commands: evidence.heard.length, auditRows: evidence.rows.length };
      return { broken: [...errors, ...brokenPromises(evidence)], counts: found };
    }),
);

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

  // Forged evidence tries the checker alone. These also try the simulation's watch over the house.
  test.each([
    ["never switches off", FLAWS.neverSwitchesOff, ["Left on with no reason", "Left on by a clean stop"]],
    ["reads too warm", FLAWS.readsTooWarm, ["A frost is unanswered"]],
    ["puts every change down to a hand", FLAWS.blamesAHand, ["A false hold"]],
  ])("with a connector that %s breaks a promise about the house", async (_name, flaw, promises) => {
    const broken = brokenPromises((await simulate(0, 500, flaw)).evidence).join("\n");
    for (const words of promises) expect(broken).toContain(words);
  });
});
