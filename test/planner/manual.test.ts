import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { plannerSections } from "../../src/planner/settings.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { wireRules } from "../../src/wiring/rules.js";
import { scratchFolder, writeInto } from "../support/house.js";
import { hearthgate } from "../support/process.js";
import { energyHome, tariff } from "./home.js";
import { csvOf, madeUpLines, readRows } from "./records.js";

const DOCS = fileURLToPath(new URL("../../docs", import.meta.url));
const example = (name: string) => readFileSync(join(DOCS, "examples/energy", name), "utf8");
const blocks = (language: string) =>
  [...readFileSync(join(DOCS, "energy.md"), "utf8").matchAll(/```(\w+)\n(.*?)```/gs)].flatMap(
    ([, kind, text]) => (kind === language ? [text] : []),
  );

test("the example home loads, and each block of the page is a part of it or a valid tariff", () => {
  expect(loadHome(join(DOCS, "examples/energy")).rules).toHaveLength(2);
  const files = ["config/hearthgate.yaml", "policies/energy.yaml", "rules/energy.yaml"].map(example).join();
  const others = blocks("yaml").filter((block) => !files.includes(block));
  expect(others.map((block) => plannerSections.energy.parse(parse(block))?.import_price.source)).toEqual([
    "time-of-use",
    "mqtt",
  ]);
  expect(readRows(blocks("csv")[0])).toHaveLength(2);
});

function exampleHome(now: string, energy: object) {
  return energyHome({
    now,
    energy,
    rules: example("rules/energy.yaml"),
    files: { "policies/home.yaml": example("policies/energy.yaml") },
    wire: (core, files, planner) => [
      wireRules(core, files.rules, { planner, agent: () => expect.unreachable() }),
    ],
  });
}

test("a rule heats water in the cheapest three hours before six", async () => {
  const import_price = tariff(
    0.3,
    ["22:00", "23:00", 0.2],
    ["02:00", "04:00", 0.1],
    ["06:00", "09:00", 0.05],
  );
  const home = await exampleHome("2031-01-14T19:30:00+01:00", { import_price, battery: undefined });
  const hoursOn = [];
  for (let hour = 20; hour < 32; hour++) {
    await home.advance("1h");
    if (home.state("heater").on) hoursOn.push(hour % 24);
  }
  expect(hoursOn).toEqual([22, 2, 3]);
  expect(home.device("heater").received.filter(({ on }) => !on)).toHaveLength(2);
});

test("while the price is below zero, a rule charges the battery and heats water", async () => {
  const home = await exampleHome("2031-01-14T12:50:00+01:00", {
    import_price: tariff(0.3, ["13:00", "13:30", -0.002]),
  });
  const seen = [];
  for (const time of ["9m", "2m", "28m", "2m"]) {
    await home.advance(time);
    seen.push([home.state("battery").mode, home.state("heater").on].join());
  }
  expect(seen).toEqual(["auto,false", "charge,true", "charge,true", "auto,false"]);
  expect(home.notices).toEqual(home.notices.filter(({ event }) => event === "action"));
});

test("the example's car rule holds the battery, but for the hours in which the plan charges it", async () => {
  const shipped = parse(readFileSync(join(DOCS, "examples/rules/rules/energy.yaml"), "utf8"));
  const home = await energyHome({
    now: "2031-01-14T01:00:00+01:00",
    soc: 10,
    devices: { wallbox: { kind: "sensor", state: { power_w: 7000 } } },
    rules: shipped.filter(({ id }: { id: string }) => id === "car_charging"),
    wire: (core, files, planner) => [
      wireRules(core, files.rules, { planner, agent: () => expect.unreachable() }),
    ],
  });
  const modes = [];
  for (let quarter = 0; quarter < 16; quarter++) {
    await home.live("15m");
    modes.push(home.state("battery").mode);
  }
  expect([modes[0], modes.at(-1), new Set(modes)]).toEqual(["hold", "hold", new Set(["hold", "charge"])]);
  expect(home.state("battery").soc).toBeGreaterThan(90);
});

test("the backtest command prints a table or JSON, shows progress apart from them, and names a fault", async () => {
  const folder = scratchFolder();
  writeInto(folder, "home.csv", csvOf(madeUpLines({ days: 8 })));
  const run = (...flags: string[]) => hearthgate(["plan", "backtest", join(folder, "home.csv"), ...flags]);
  const [table, json, fault] = await Promise.all([
    run(),
    run("--json", "--power-kw", "2"),
    run("--start-kwh", "11"),
  ]);
  expect(table).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("With the planner"),
    stderr: expect.stringContaining("24 of 24"),
  });
  const { commands } = JSON.parse(json.stdout) as { commands: { power_w: number }[] };
  expect([commands.length, Math.max(...commands.map(({ power_w }) => power_w))]).toEqual([24, 2000]);
  expect(fault).toEqual({
    code: 1,
    stdout: "",
    stderr: "--start-kwh must lie between --reserve-kwh and --capacity-kwh.\n",
  });
});
