import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchFolder } from "../../support/house.js";
import type { Flaw } from "../ordeal.js";
import { FLAWS, forEachSeed, SEEDS } from "../seeds.js";
import { brokenInRooms } from "./checker.js";
import { RoomSimulation } from "./simulation.js";

async function simulate(seed: number, steps: number, flaw?: Flaw) {
  const directory = scratchFolder();
  const simulation = new RoomSimulation(seed, directory, flaw);
  const evidence = await simulation.run(steps);
  rmSync(directory, { recursive: true });
  const counts = {
    ...simulation.counts,
    commands: evidence.heard.length,
    boilerSwitchings: evidence.switchings.length,
  };
  return { broken: [...simulation.errors, ...brokenInRooms(evidence)], counts, evidence };
}

test("rooms keep their promises while everything around them fails", { timeout: SEEDS * 60_000 }, () =>
  forEachSeed((seed) => simulate(seed, 1000)),
);

test.each([
  ["never switches off", FLAWS.neverSwitchesOff, ["On with no demand"]],
  ["reads 19 °C everywhere", FLAWS.readsTooWarm, ["Left to freeze"]],
])("a connector that %s breaks a promise", async (_name, flaw, promises) => {
  const { broken } = await simulate(0, 1500, flaw);
  for (const words of promises) expect(broken.join("\n")).toContain(words);
});

test("the checker sees a short cycle, and a boiler that stays off", async () => {
  const { evidence, broken } = await simulate(0, 250);
  expect(broken).toEqual([]);
  evidence.switchings.push(
    ...[true, false].map((on, minute) => ({ on, step: 0, sentMs: minute * 60_000 + 1e12, mayRest: false })),
  );
  const open = { mode: "heat", setpoint: 21, temperature: 13 };
  evidence.scenes.push({
    name: "it",
    states: { porch: open, boiler: { on: false } },
    blind: [],
    resting: false,
    excused: [],
  });
  expect(brokenInRooms(evidence).map((sentence) => sentence.split(":")[0])).toEqual([
    "A short cycle",
    "Left cold",
  ]);
});
