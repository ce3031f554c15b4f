// Hearthgate beside a bare durable script and Node-RED, on one Mosquitto. It needs Linux, for /proc.
// `npm run bench` runs it. ROUNDS sets the rounds, ONLY names the subjects to run, separated by commas, and
// SYNC_DELAY_MS slows the disk. AUDIT_ROWS sets the size of the large home's log.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { openListener, startMosquitto } from "../../support/mosquitto.mjs";
import { freePort } from "../../support/ports.mjs";
import { bytesWritten, machine, median, temporaryFolder } from "../support.mjs";
import { Driver } from "./driver.mjs";
import { bare, hearthgate, nodeRed } from "./subjects.mjs";

const ROUNDS = Number(process.env.ROUNDS ?? 7);
const AUDIT_ROWS = Number(process.env.AUDIT_ROWS ?? 1_000_000);
const WARM_UP = 200;
const REACTIONS = 600;
const DEVICES_AT_ONCE = 64;

const SUBJECTS = {
  bare: { prepare: bare, burst: true },
  "Node-RED": { prepare: nodeRed },
  small: { prepare: hearthgate({ pairs: 5 }) },
  busy: { prepare: hearthgate({ pairs: DEVICES_AT_ONCE }), burst: true },
  large: { prepare: hearthgate({ pairs: 250, rulesEach: 4, auditRows: AUDIT_ROWS }) },
  room: { prepare: hearthgate({ pairs: 5, hasRoom: true }), hasRoom: true },
};

/** A title, a measure or a pair of them, and the two subjects. */
const RATIOS = [
  ["Report to command, ms", "reactionMs", "small", "bare"],
  ["Reports a second that fire nothing", "quiet", "small", "Node-RED"],
  ["Actions a second over 64 devices", "actions", "busy", "bare"],
  ["Idle memory, MiB", "idleMiB", "small", "Node-RED"],
  ["Start, ms", "startMs", "small", "Node-RED"],
  ["Written for one action, kB", "writtenKB", "small", "bare"],
  ["Report to command, ms", "reactionMs", "large", "small"],
  ["Start, ms", "startMs", "large", "small"],
  ["A room's new target to all its valves, against a plain rule, ms", ["roomMs", "ruleMs"], "room", "room"],
];

function slowDisk(delayMs) {
  const library = join(temporaryFolder(), "slow-sync.so");
  const source = fileURLToPath(new URL("slow-sync.c", import.meta.url));
  execFileSync("cc", ["-shared", "-fPIC", `-DDELAY_MS=${delayMs}`, "-o", library, source]);
  return { LD_PRELOAD: library };
}

const env = { ...process.env, ...(process.env.SYNC_DELAY_MS && slowDisk(Number(process.env.SYNC_DELAY_MS))) };

async function measure(words, driver, { burst, hasRoom }) {
  const startedMs = performance.now();
  const subject = spawn(process.execPath, words, { stdio: "ignore", env });
  const exited = once(subject, "exit");
  const steps = async () => {
    await driver.untilFirstCommand();
    const startMs = performance.now() - startedMs;
    if (hasRoom) {
      await driver.roomBesideRule(WARM_UP);
      return driver.roomBesideRule(REACTIONS);
    }
    await setTimeout(2000);
    const idleMiB = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${subject.pid}/status`, "utf8"))[1] / 1024;
    await driver.reactionMs(WARM_UP);
    const before = bytesWritten(subject.pid);
    const reactionMs = await driver.reactionMs(REACTIONS);
    const writtenKB = (bytesWritten(subject.pid) - before) / REACTIONS / 1000;
    const quiet = await driver.quietReportsASecond();
    const actions = burst && (await driver.actionsASecond(DEVICES_AT_ONCE));
    return { startMs, idleMiB, reactionMs, writtenKB, quiet, actions };
  };
  try {
    return await Promise.race([steps(), exited.then(() => Promise.reject(new Error(`${words} exited.`)))]);
  } finally {
    subject.kill();
    await exited;
  }
}

const brokerPort = await freePort();
const url = `mqtt://127.0.0.1:${brokerPort}`;
const stopBroker = await startMosquitto(
  temporaryFolder(),
  `${openListener(brokerPort)}max_queued_messages 0\n`,
);
const driver = await Driver.connect(url, 250);
const names = process.env.ONLY?.split(",") ?? Object.keys(SUBJECTS);
const rounds = [];
try {
  const commands = {};
  for (const name of names) commands[name] = SUBJECTS[name].prepare(temporaryFolder(), url, await freePort());
  for (let round = 0; round < ROUNDS; round++) {
    console.error(`Round ${round + 1} of ${ROUNDS}`);
    rounds.push({});
    // The order rotates, so that no subject always follows the same one.
    for (const place of names.keys()) {
      const name = names[(place + round) % names.length];
      rounds[round][name] = await measure(commands[name], driver, SUBJECTS[name]);
    }
  }
} finally {
  await driver.client.endAsync();
  await stopBroker();
}

const show = (number) => Number(number.toPrecision(3)).toLocaleString("en");
console.log("| Measure | Subject | Against | Ratio (range) |\n| --- | --- | --- | --- |");
for (const [title, key, ...pair] of RATIOS.filter(([, , ...pair]) =>
  pair.every((name) => names.includes(name)),
)) {
  const keys = Array.isArray(key) ? key : [key, key];
  const sides = pair.map((name, side) => rounds.map((round) => round[name][keys[side]]));
  const cells = pair.map((name, side) => `${name} ${show(median(sides[side]))}`);
  const ratios = sides[0].map((value, round) => value / sides[1][round]);
  const range = [Math.min(...ratios), Math.max(...ratios)].map(show).join(" to ");
  console.log(`| ${title} | ${cells.join(" | ")} | ${show(median(ratios))} (${range}) |`);
}
console.log(machine());
