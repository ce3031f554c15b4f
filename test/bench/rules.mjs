// What 1,000 rules over 500 devices cost: to load, to start, and for each report. All is in processor time.
// Run `npm run build`, then `node test/bench/rules.mjs`.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { loadHome } from "../../dist/src/wiring/home-files.js";
import { compileRuleFiles, ruleFilesIn } from "../../dist/src/wiring/rules.js";
import { openHome, reading, writeHome } from "./rule-house.mjs";
import { machine } from "./support.mjs";

const MINUTES = 200;

async function processorMs(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const directory = writeHome(100);
const bare = writeHome(100);
rmSync(join(bare, "rules"), { recursive: true });
const files = loadHome(bare);
let rules;
const loadMs = await processorMs(() => {
  rules = compileRuleFiles(ruleFilesIn(directory), files.config.content, files.devices);
});

async function run(where, table) {
  const home = await openHome(where, files, table, Date.parse("2031-01-14T12:00:00Z"));
  const startMs = await processorMs(() => home.start());
  await home.connect();
  const reports = Array.from({ length: MINUTES }, (_, minute) =>
    files.devices.map(({ id }) => [id, reading(id, minute)]),
  );
  let reportsMs = 0;
  for (const ofMinute of reports) {
    reportsMs += await processorMs(() => {
      for (const [id, state] of ofMinute) home.report(id, state);
    });
    await home.clock.advance(60_000);
  }
  await home.stop();
  return { startMs, reportUs: (1000 * reportsMs) / (MINUTES * files.devices.length) };
}

const ruled = await run(directory, rules);
const unruled = await run(bare, []);
console.log(machine());
console.log(`${files.devices.length} devices, ${rules.length} rules`);
console.log(`load and check the rules: ${loadMs.toFixed(0)} ms`);
console.log(`start the engine: ${ruled.startMs.toFixed(0)} ms`);
console.log(
  `a report: ${ruled.reportUs.toFixed(1)} µs, against ${unruled.reportUs.toFixed(1)} µs with no rules`,
);
