// Hearthgate beside a bare durable script and Node-RED: from a report to its command, and what that costs.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { freePort } from "../../support/ports.mjs";
import { bytesWritten, median, memoryMiB, processorMs, temporaryFolder } from "../support.mjs";
import { Driver } from "./driver.mjs";
import { keptCopy, writeRecord } from "./old-home.mjs";
import { bare, hearthgate, nodeRed } from "./subjects.mjs";

const WARM_UP = 200;
const REACTIONS = 600;
const MOST_PAIRS = 250;
const DEVICES_AT_ONCE = 64;

const SUBJECTS = {
  bare: { prepare: bare, burst: true },
  "Node-RED": { prepare: nodeRed },
  small: { prepare: hearthgate({ pairs: 5 }) },
  busy: { prepare: hearthgate({ pairs: DEVICES_AT_ONCE }), burst: true },
  large: { prepare: hearthgate({ pairs: MOST_PAIRS, rulesEach: 4 }), hasRecord: true },
  room: { prepare: hearthgate({ pairs: 5, hasRoom: true }), hasRoom: true },
};

export const SUBJECT_NAMES = Object.keys(SUBJECTS);

/** A title, a measure or a pair of them, the two subjects, and a target. */
const RATIOS = [
  ["Report to command, ms", "reactionMs", "small", "bare", { most: 1.4 }],
  ["Reports a second that fire nothing", "quiet", "small", "Node-RED", { least: 1 }],
  ["Processor time for one of those reports, µs", "quietUs", "small", "Node-RED"],
  ["Actions a second over 64 devices", "actions", "busy", "bare"],
  ["Idle memory, MiB", "idleMiB", "small", "Node-RED", { most: 0.85 }],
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
    const idleMiB = memoryMiB(subject.pid, "VmRSS");
    await driver.reactionMs(WARM_UP);
    const before = bytesWritten(subject.pid);
    const reactionMs = await driver.reactionMs(REACTIONS);
    const writtenKB = (bytesWritten(subject.pid) - before) / REACTIONS / 1000;
    const [quietFromMs, usedMs] = [performance.now(), processorMs(subject.pid)];
    const quiet = await driver.quietReportsASecond();
    const busyShare = (processorMs(subject.pid) - usedMs) / (performance.now() - quietFromMs);
    const actions = burst && (await driver.actionsASecond(DEVICES_AT_ONCE));
    return { startMs, idleMiB, reactionMs, writtenKB, quiet, quietUs: (1e6 * busyShare) / quiet, actions };
  };
  try {
    return await Promise.race([steps(), exited.then(() => Promise.reject(new Error(`${words} exited.`)))]);
  } finally {
    subject.kill();
    await exited;
  }
}

async function prepare(name, url, rows) {
  const folder = temporaryFolder();
  const write = (data, endMs) => writeRecord(data, { rows, pairs: MOST_PAIRS, endMs });
  if (SUBJECTS[name].hasRecord) await keptCopy(`${rows}-rows-large`, join(folder, "data"), write);
  return SUBJECTS[name].prepare(folder, url, await freePort());
}

/** Each ratio is the median of the ratios within a round. */
export async function compareSubjects(names, { url, rounds: count, auditRows }) {
  const commands = {};
  for (const name of names) commands[name] = await prepare(name, url, auditRows);
  const driver = await Driver.connect(url, MOST_PAIRS);
  const rounds = Array.from({ length: count }, () => ({}));
  try {
    for (const [number, round] of rounds.entries()) {
      console.error(`Round ${number + 1} of ${count}`);
      // The order rotates, so that no subject always follows the same one.
      for (const place of names.keys()) {
        const name = names[(place + number) % names.length];
        round[name] = await measure(commands[name], driver, SUBJECTS[name]);
      }
    }
  } finally {
    await driver.client.endAsync();
  }
  return RATIOS.flatMap(([title, key, ours, theirs, target]) => {
    const pair = [ours, theirs];
    if (!pair.every((name) => names.includes(name))) return [];
    const keys = Array.isArray(key) ? key : [key, key];
    const sides = pair.map((name, side) => rounds.map((round) => round[name][keys[side]]));
    const ratios = sides[0].map((value, round) => value / sides[1][round]);
    const range = [Math.min(...ratios), Math.max(...ratios)];
    return { title, names: pair, medians: sides.map(median), ratio: median(ratios), range, ...target };
  });
}
