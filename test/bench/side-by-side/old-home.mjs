// A home with a long record, written in bulk. Its rows have the shapes and sizes that the door writes.
import { hash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { systemClock } from "../../../dist/src/model/clock.js";
import { syncToDisk } from "../../../dist/src/store/files.js";
import { MIGRATIONS } from "../../../dist/src/store/migrations.js";
import { openStore } from "../../../dist/src/store/store.js";

const DAY_MS = 86_400_000;
/** A million rows then fill the 180 days that a database keeps. */
const ROW_MS = 15_000;
/** A record that is kept for longer has nothing of today, and is built again. */
const FRESH_MS = DAY_MS / 2;
const POLICY = hash("sha256", "policy");

/** Of each 100 requests, 85 are a rule's, 10 the room controller's, 3 a person's and 2 an agent's, one of them denied. */
function sourceOf(n, pairs) {
  const place = (n * 37) % 100;
  if (place < 85) return { kind: "rule", name: `on${n % pairs}` };
  if (place < 95) return { kind: "controller", name: "rooms" };
  if (place < 98) return { kind: "person", name: "sam", role: "member" };
  return { kind: "agent", name: "helper", role: "agent" };
}

function writeLog(database, { rows, pairs, endMs }) {
  const insertRow = database.prepare("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  const insertAction = database.prepare("INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  let [sequence, head] = [0, "0".repeat(64)];
  const timeOf = (place) => endMs - (rows - place) * ROW_MS;
  const append = (kind, source, id, device, data) => {
    const atMs = timeOf(++sequence);
    const at = new Date(atMs).toISOString();
    const content = JSON.stringify({
      sequence,
      at,
      kind,
      source,
      action_id: id,
      device,
      policy: POLICY,
      data,
    });
    head = hash("sha256", head + content);
    insertRow.run(sequence, atMs, kind, source?.kind, source?.name, id, device, head, atMs, atMs, content);
    return sequence;
  };
  // What is rare is oldest, where a search that reads every row comes last.
  for (const engaged of [true, false])
    append("kill_switch", { kind: "person", name: "founder", role: "owner" }, undefined, undefined, {
      engaged,
    });
  for (let n = 0; sequence < rows - 2; n++) {
    const wallMs = timeOf(sequence + 1);
    const time = wallMs.toString(16).padStart(12, "0");
    const id = `${time.slice(0, 8)}-${time.slice(8)}-7000-8000-${String(n).padStart(12, "0")}`;
    const on = Math.floor(n / pairs) % 2 === 0;
    const [device, source, params] = [`plug${n % pairs}`, sourceOf(n, pairs), { on }];
    const request = {
      action: "plug.set",
      device,
      params,
      reason: `The level on sensor${n % pairs} crossed its limit`,
    };
    const isDenied = (n * 37) % 100 === 99;
    const result = isDenied
      ? { outcome: "denied", reason: "hold", detail: `sam set ${device} a moment ago.` }
      : { outcome: n === 0 ? "failed" : "executed", reason: "ok", detail: `${device} confirmed on ${on}.` };
    const asked = { request, params, tier: 1, before: { on: !on }, group: id };
    const first = isDenied
      ? append("decision", source, id, device, { ...asked, ...result })
      : append("intent", source, id, device, { ...asked, outcome: "permitted", reason: "ok" });
    if (!isDenied) append("result", source, id, device, { ...result, confirmed_by: "device" });
    const undo = isDenied
      ? undefined
      : { by: "restore", params: { on: !on }, windowMs: 900_000, untilMs: wallMs + 900_000 };
    const record = {
      ...{
        id,
        sequence: first,
        wallMs,
        source,
        request,
        context: { group: id },
        params,
        policy: POLICY,
        tier: 1,
      },
      ...{ ...result, undo, earlier: { on: { value: !on, stamp: id } }, confirmedBy: "device" },
    };
    insertAction.run(
      ...[first, id, wallMs, "plug.set", device, id, source.kind, result.outcome, 1, null, undo?.untilMs],
      JSON.stringify(record),
    );
    if (n % 97 === 0)
      append("outside_change", undefined, undefined, device, {
        property: "on",
        from: on,
        to: !on,
        by: n % 2 ? "device" : "person",
      });
  }
}

/** A reading every ten minutes for each pair, and a meter at 10 Hz with nothing thinned, as the first release kept it. */
function writeHistory(database, { rows, pairs, endMs, meterDays = 0 }) {
  const fill = (device, property, everyMs, count) =>
    database.exec(`INSERT INTO series VALUES ('${device}', '${property}');
      WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
      INSERT INTO samples SELECT '${device}', '${property}', ${endMs} - ${everyMs} * (${count} - i), 300.5 + i % 400 FROM n`);
  const count = Math.ceil(Math.max(DAY_MS, rows * ROW_MS) / 600_000);
  for (let n = 2; n < pairs; n++) fill(`sensor${n}`, "level", 600_000, count);
  if (meterDays > 0) fill("sensor1", "level", 100, (meterDays * DAY_MS) / 100);
}

/** With a `format` of 1, the next opening migrates it. */
export function writeRecord(dataDirectory, { format = MIGRATIONS.length, ...size }) {
  mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
  const database = new Sqlite(join(dataDirectory, "hearthgate.db"));
  for (const pragma of ["page_size = 1024", "journal_mode = OFF", "synchronous = OFF"])
    database.pragma(pragma);
  database.transaction(() => {
    for (const migration of MIGRATIONS.slice(0, format)) database.exec(migration);
    database.pragma(`user_version = ${format}`);
    writeLog(database, size);
    writeHistory(database, size);
  })();
  database.close();
  // This fills the indexes.
  if (format === MIGRATIONS.length)
    openStore({ dataDirectory, clock: systemClock, scrub: (text) => text }).close();
}

/** Gives a folder what `build` writes. With BENCH_DIR it is built once and copied. Resolves to the time of the build. */
export async function keptCopy(name, folder, build) {
  const nowMs = Date.now();
  const kept = process.env.BENCH_DIR && join(process.env.BENCH_DIR, `${name}-format-${MIGRATIONS.length}`);
  const mark = `${kept}.built`;
  let builtMs = kept && existsSync(mark) ? Number(readFileSync(mark, "utf8")) : 0;
  if (nowMs - builtMs > FRESH_MS) {
    console.error(`Building ${name}`);
    if (kept) for (const path of [mark, kept]) rmSync(path, { recursive: true, force: true });
    await build(kept || folder, nowMs);
    builtMs = nowMs;
    if (kept) writeFileSync(mark, String(builtMs));
  }
  if (kept) {
    cpSync(kept, folder, { recursive: true });
    // The copy must not still be on its way to the disk while commits are timed.
    syncToDisk(join(folder, "hearthgate.db"));
  }
  return builtMs;
}
