import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { hashRow } from "../../src/store/audit-chain.js";
import { lockHome } from "../../src/store/daemon-lock.js";
import { formatVersion, readIfPossible } from "../../src/store/database.js";
import { processHome } from "../support/process.js";

const ROWS = 10_000;

/** The first release's database, with its last row repeated. */
async function oldHome() {
  const home = await processHome();
  const data = join(home.directory, "data");
  cpSync(join(import.meta.dirname, "../fixtures/format-1/data"), data, { recursive: true });
  const path = join(data, "hearthgate.db");
  const database = new Sqlite(path);
  const row = database
    .prepare<[], { sequence: number; hash: string; content: string }>(
      "SELECT * FROM audit ORDER BY sequence DESC",
    )
    .get() as { sequence: number; hash: string; content: string };
  const insert = database.prepare(`INSERT INTO audit VALUES (${Object.keys(row).map((name) => `@${name}`)})`);
  database.transaction(() => {
    while (row.sequence < ROWS) {
      row.content = row.content.replace(/\d+/, String(++row.sequence));
      insert.run(Object.assign(row, { hash: hashRow(row.hash, row.content) }));
    }
  })();
  database.close();
  const entered = () =>
    readIfPossible(path, (one) => one.prepare("SELECT count(*) FROM audit_index").pluck().get());
  return { home, data, entered, format: () => readIfPossible(path, formatVersion) };
}

/** Opens the store in a process that dies by SIGKILL in the middle of its second batch of the index. */
async function dieHalfway(dataDirectory: string) {
  const module = (name: string) => JSON.stringify(new URL(`../../dist/src/${name}.js`, import.meta.url));
  const script = `
    const { LogIndex } = await import(${module("store/log-index")});
    const { openStore } = await import(${module("store/store")});
    const { systemClock } = await import(${module("model/clock")});
    const { catchUp } = LogIndex.prototype;
    let batches = 0;
    LogIndex.prototype.catchUp = function () {
      catchUp.call(this);
      if (++batches === 2) process.kill(process.pid, "SIGKILL");
    };
    openStore({ dataDirectory: process.argv[1], clock: systemClock, scrub: (text) => text });`;
  const [, signal] = await once(
    spawn(process.execPath, ["--input-type=module", "-e", script, dataDirectory]),
    "exit",
  );
  expect(signal).toBe("SIGKILL");
}

test("an upgrade that is killed halfway goes on at the next start, and leaves one backup", async () => {
  const { home, data, entered } = await oldHome();
  mkdirSync(join(data, "backups"));
  writeFileSync(join(data, "backups/format-1-20270101T000000000Z.db.part"), "from a kill during the copy");
  await dieHalfway(data);
  expect(entered()).toBeGreaterThan(0);
  expect(entered()).toBeLessThan(ROWS / 2);

  const token = await home.token();
  await home.start();
  expect(entered()).toBeGreaterThanOrEqual(ROWS);
  const { body } = await home.call(token, "GET", "/v1/audit?kind=token");
  expect(body.rows.map(({ data }: { data: { name: string } }) => data.name)).toEqual(["owner", "phone"]);
  expect(readdirSync(join(data, "backups"))).toEqual([expect.stringMatching(/^format-1-.*\.db$/)]);
  expect((await home.cli("audit", "verify")).stdout).toContain("whole");
});

test("no command migrates under a daemon of the earlier version, and check works beside it", async () => {
  const { home, data, format } = await oldHome();
  const unlock = lockHome(data);
  const [check, token] = await Promise.all([home.cli("check"), home.cli("token", "list")]).finally(unlock);
  expect(check.code).toBe(0);
  expect(token.stderr).toContain("Restart the daemon");
  expect(format()).toBe(1);
});
