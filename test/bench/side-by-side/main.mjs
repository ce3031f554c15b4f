// `npm run bench`: Hearthgate beside a bare durable script, Node-RED and a small home. It needs Linux and Mosquitto.
//   ONLY           the parts to run, separated by commas. Left out, all of USUAL
//   ROUNDS         how often each subject of reactions.mjs is measured
//   BENCH_DIR      a folder that keeps Node-RED and the long records between runs
//   AUDIT_ROWS     the size of a long record
//   SYNC_DELAY_MS  slows the disk, for the subjects of reactions.mjs
import { openListener, startMosquitto } from "../../support/mosquitto.mjs";
import { freePort } from "../../support/ports.mjs";
import { machine, temporaryFolder } from "../support.mjs";
import { measureCalls } from "./calls.mjs";
import { measureFloods } from "./floods.mjs";
import { compareSubjects, SUBJECT_NAMES } from "./reactions.mjs";
import { measureReplay } from "./replay.mjs";
import { ServedHome } from "./served-home.mjs";

const USUAL = ["bare", "Node-RED", "small", "calls", "floods", "replay"];
const ROUNDS = Number(process.env.ROUNDS ?? 7);
const AUDIT_ROWS = Number(process.env.AUDIT_ROWS ?? 1_000_000);
const SMALL_ROWS = 2000;
const REPLAY_LIMIT_S = 8;

const parts = process.env.ONLY?.split(",") ?? USUAL;
const known = new Set([...USUAL, ...SUBJECT_NAMES]);
if (!parts.every((part) => known.has(part))) throw new Error(`ONLY takes ${[...known].join(", ")}.`);

const show = (number) => (number === undefined ? "" : Number(number.toPrecision(3)).toLocaleString("en"));
const worstOf = (results, ratioOf) =>
  results.reduce((worst, one) => (ratioOf(one) > ratioOf(worst) ? one : worst));
const atMost = (figure, limit) => `at most ${limit}${figure > limit ? ": missed" : ""}`;
const atLeast = (figure, limit) => `at least ${limit}${figure < limit ? ": missed" : ""}`;

function printTable(headings, rows) {
  if (rows.length === 0) return;
  for (const row of [headings, headings.map(() => "---"), ...rows]) console.log(`| ${row.join(" | ")} |`);
  console.log();
}

function worstRow(title, results, [ours, theirs], beside, unit, limit) {
  const measured = results.filter((one) => one[ours] !== undefined);
  if (measured.length === 0) return [];
  const worst = worstOf(measured, (one) => one[ours] / one[theirs]);
  const ratio = worst[ours] / worst[theirs];
  const cells = [`${show(worst[ours])} ${unit}: ${worst.name}`, `${beside}, ${show(worst[theirs])} ${unit}`];
  return [[title, ...cells, show(ratio), atMost(ratio, limit)]];
}

const brokerPort = await freePort();
const url = `mqtt://127.0.0.1:${brokerPort}`;
const stopBroker = await startMosquitto(
  temporaryFolder(),
  `${openListener(brokerPort)}max_queued_messages 0\n`,
);
let [subjects, calls, floods, replayS] = [[], [], []];
try {
  const names = parts.filter((part) => SUBJECT_NAMES.includes(part));
  if (names.length > 0)
    subjects = await compareSubjects(names, { url, rounds: ROUNDS, auditRows: AUDIT_ROWS });
  if (parts.includes("replay")) replayS = await measureReplay(Math.min(3, ROUNDS));
  if (parts.includes("calls") || parts.includes("floods")) {
    const old = await ServedHome.make(url, { rows: AUDIT_ROWS, meterDays: 3 });
    const young = await ServedHome.make(url, { rows: SMALL_ROWS, endMs: old.endMs });
    if (parts.includes("calls")) calls = await measureCalls(old, young);
    if (parts.includes("floods")) floods = await measureFloods(old);
  }
} finally {
  await stopBroker();
}

const size = `${show(AUDIT_ROWS)} audit rows`;
printTable(
  ["Call", `ms at ${size}`, `ms at ${show(SMALL_ROWS)}`, "Ratio", "Ratio of processor time"],
  calls.map(({ name, oldMs, youngMs, ratio, usedRatio }) => [
    name,
    ...[oldMs, youngMs, ratio, usedRatio].map(show),
  ]),
);
printTable(
  [
    "Flood or read",
    "Answers a second",
    "Quiet press, ms",
    "Median press, ms",
    "Worst press, ms",
    "Idle MiB",
    "Peak MiB",
  ],
  floods.map(({ name, answersASecond, quietMs, pressMs, worstMs, idleMiB, peakMiB }) => [
    name,
    ...[answersASecond, quietMs, pressMs, worstMs, idleMiB, peakMiB].map(show),
  ]),
);
const subjectRow = ({ title, names, medians, ratio, range, most, least }) => [
  title,
  ...names.map((name, side) => `${name}, ${show(medians[side])}`),
  `${show(ratio)} (${range.map(show).join(" to ")})`,
  most ? atMost(ratio, most) : least ? atLeast(ratio, least) : "",
];
const hasTarget = ({ most, least }) => most ?? least;
const headings = ["Measure", "Hearthgate", "Beside", "Ratio", "Target"];
printTable(headings, subjects.filter((one) => !hasTarget(one)).map(subjectRow));
printTable(headings, [
  ...worstRow(
    `The switch under the worst flood, at ${size}`,
    floods,
    ["pressMs", "quietMs"],
    "a quiet press",
    "ms",
    25,
  ),
  ...worstRow(`The call that suffers most at ${size}`, calls, ["oldMs", "youngMs"], "a small home", "ms", 3),
  ...worstRow("Peak memory under the worst flood or read", floods, ["peakMiB", "idleMiB"], "idle", "MiB", 2),
  ...subjects.filter(hasTarget).map(subjectRow),
  ...(replayS
    ? [["Replay of a week of 50 devices, s", show(replayS), "", "", atMost(replayS, REPLAY_LIMIT_S)]]
    : []),
]);
console.log(`${machine()}, ${show(performance.now() / 1000)} s`);
