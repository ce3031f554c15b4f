// `hearthgate replay` of a week of 50 devices that each report a new value every minute, under 100 rules.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { loadHome } from "../../../dist/src/wiring/home-files.js";
import { openHome, reading, writeHome } from "../rule-house.mjs";
import { median, PROGRAM } from "../support.mjs";
import { keptCopy } from "./old-home.mjs";

const MINUTE_MS = 60_000;
const WEEK_MS = 7 * 24 * 60 * MINUTE_MS;
/** A day more than is compared, because a replay warms up on the day before. */
const MINUTES = 8 * 24 * 60;
const ROOMS = 10;

async function liveAWeek(dataDirectory, endMs) {
  const directory = writeHome(ROOMS);
  const files = loadHome(directory);
  const home = await openHome(directory, files, files.rules, endMs - MINUTES * MINUTE_MS);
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
  cpSync(join(directory, "data"), dataDirectory, { recursive: true });
}

/** The median of the whole command, in seconds. */
export async function measureReplay(rounds) {
  const directory = writeHome(ROOMS);
  const endMs = await keptCopy("week", join(directory, "data"), liveAWeek);
  const since = `${Math.ceil((Date.now() - endMs + WEEK_MS) / MINUTE_MS)}m`;
  console.error("Measuring the replay");
  const times = Array.from({ length: rounds }, () => {
    const startedMs = performance.now();
    const words = [PROGRAM, "replay", "--json", "--since", since, "--home", directory];
    const { requests, differences } = JSON.parse(
      execFileSync(process.execPath, words, { maxBuffer: 2 ** 28 }),
    );
    if (requests.recorded === 0 || differences.length > 0)
      throw new Error(`The replay of ${requests.recorded} requests found ${differences.length} differences.`);
    return (performance.now() - startedMs) / 1000;
  });
  return median(times);
}
