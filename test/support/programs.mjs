import { spawnSync } from "node:child_process";

/** Debian keeps Mosquitto and `ip` in a folder that is not on every user's path. */
export const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };

/** Says aloud that tests are skipped, and returns true. In CI nothing may be missing, so there it throws. */
export function reportMissing(what) {
  if (process.env.CI === "true") throw new Error(`These tests need ${what}, and CI must not skip them.`);
  process.stderr.write(`Skipping the tests that need ${what}.\n`);
  return true;
}

/** For `skipIf`. Given `words`, the program must also succeed with them: a sandbox may be installed but not allowed. */
export function lacks(program, ...words) {
  const tried = words.length > 0;
  const { error, status } = spawnSync(program, tried ? words : ["--help"], { env });
  return Boolean(error || (tried && status !== 0)) && reportMissing([program, ...words].join(" "));
}
