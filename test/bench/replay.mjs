// How long `hearthgate replay --since 7d` takes for 50 devices that each report a new value every minute, under
// 100 rules. Run `npm run build`, then `node test/bench/replay.mjs`.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { loadHome } from "../../dist/src/wiring/home-files.js";
import { openHome, reading, writeHome } from "./rule-house.mjs";
import { machine } from "./support.mjs";

const LIMIT_S = 10;
const MINUTE_MS = 60_000;
/** A day more than is compared, because a replay warms up on the day before. */
const MINUTES = 8 * 24 * 60;

const directory = writeHome(10);
const files = loadHome(directory);
const home = await openHome(directory, files, files.rules, Date.now() - MINUTES * MINUTE_MS);
await home.start();
await home.connect();
for (let minute = 0; minute < MINUTES; minute++) {
  for (const { id } of files.devices) {
    home.report(id, reading(id, minute));
    // No two devices report at the same moment.
    await home.clock.advance(MINUTE_MS / files.devices.length);
  }
}
await home.stop();

const program = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));
const startedMs = performance.now();
const output = execFileSync(process.execPath, [program, "replay", "--json", "--home", directory], {
  maxBuffer: 2 ** 28,
});
const tookS = (performance.now() - startedMs) / 1000;
const { requests, differences } = JSON.parse(output);
console.log(machine());
console.log(
  `${files.devices.length} devices, ${files.rules.length} rules, ${MINUTES * files.devices.length} reports`,
);
console.log(`${requests.recorded} requests on record, ${differences.length} differences`);
console.log(`replay: ${tookS.toFixed(1)} s (limit ${LIMIT_S} s)`);
if (tookS > LIMIT_S || differences.length > 0) process.exitCode = 1;
