import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { restoreHome } from "../../src/cli/maintenance/restore.js";
import { DAY_MS } from "../../src/model/duration.js";
import { archiveOldMonths } from "../../src/store/audit-archive.js";
import { auditLines } from "../../src/store/audit-lines.js";
import { wireMaintenance } from "../../src/wiring/maintenance.js";
import {
  OWNER,
  plug,
  plugPolicy,
  scratchFolder,
  type TestHouse,
  testHouse,
  verdict,
} from "../support/house.js";
import { backUp, verified } from "./commands.js";
import { rewriteRow } from "./harm.js";

const JANUARY = "2031-01.from-1.jsonl.gz";
const dataOf = ({ directory }: TestHouse, ...names: string[]) => join(directory, "data", ...names);
const count = ({ owned }: TestHouse, table: string) =>
  owned.store.prepare(`SELECT count(*) FROM ${table}`).pluck().get();
const archive = (house: TestHouse) =>
  archiveOldMonths(house.owned.store, dataOf(house), 35 * DAY_MS, new AbortController().signal);

async function exported(house: TestHouse) {
  const lines = [];
  await house.settle();
  for await (const line of auditLines(house.owned.store.database, dataOf(house))) lines.push(line);
  return lines;
}

async function withMaintenance(house: TestHouse) {
  const maintenance = wireMaintenance(house.core, house.owned.store);
  await maintenance.start?.();
  return maintenance;
}

/** It is 5 April. There was a request in January, February and March, and January had a card and many rows. */
async function agedHouse() {
  const house = await testHouse({
    config: { storage: { keep: "35d", low_disk_mb: 0 } },
    actions: { "plug.set": { ...plugPolicy, tier: 2, caps: [{ count: 5, per: "month" }] } },
  });
  const { approval_id } = await house.agent().submit({ action: "unlisted", params: {} });
  await house.controls.reject(OWNER, approval_id as string);
  for (let row = 0; row < 1200; row++)
    house.core.audit.record({ kind: "note", data: { text: "Grüße\u2028\n" } });
  for (const [index, after] of ["31d", "28d", "22d"].entries()) {
    await house.rule().submit(plug("lamp", index % 2 === 0));
    await house.restart({ after, clean: true });
  }
  await house.restart({ after: "15d", clean: true });
  return house;
}

test("the daemon moves old months to files, and the export is the same log as before", async () => {
  const house = await agedHouse();
  const before = await exported(house);
  const maintenance = await withMaintenance(house);
  await house.advance("10m");
  await expect.poll(() => count(house, "spends")).toBe(0);
  await maintenance.stop?.();

  expect(readdirSync(dataOf(house, "audit"))).toEqual([
    JANUARY,
    expect.stringMatching(/^2031-02\.from-\d+\./),
  ]);
  expect(house.core.audit.query({ limit: 9999 }).at(-1)?.at).toMatch(/^2031-03/);
  expect(house.view.activity({}).map(({ at }) => at.slice(0, 7))).toEqual(["2031-03"]);
  expect(count(house, "cards")).toBe(0);
  const after = await exported(house);
  expect(after.slice(0, before.length)).toEqual(before);

  const file = join(scratchFolder(), "export.jsonl");
  writeFileSync(file, `\uFEFF${after.join("\r\n")}`);
  expect(await verified(house, file)).toBe(await verified(house));
  await house.restart();
  expect(verdict(await house.rule().submit(plug("heater", true)))).toBe("executed/ok");
});

test("a clock that jumps years ahead ages nothing, and renews no cap", async () => {
  const house = await testHouse({
    actions: { "plug.set": { ...plugPolicy, tier: 2, caps: [{ count: 1, per: "month" }] } },
  });
  await house.rule().submit(plug("lamp", true));
  house.clock.step(900 * DAY_MS);
  await house.advance("10s");
  await archive(house);
  expect(count(house, "audit_archives")).toBe(0);
  expect(verdict(await house.rule().submit(plug("heater", true)))).toBe("proposed/cap");
});

test("a card that still waits outlives its month", async () => {
  const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, tier: 3, approval_ttl: "99d" } } });
  const { approval_id } = await house.rule().submit(plug("lamp", true));
  for (const after of ["31d", "40d"]) await house.restart({ after });
  await archive(house);
  expect(count(house, "audit_archives")).toBe(1);
  expect(verdict(await house.controls.approve(OWNER, approval_id as string))).toBe("executed/ok");
});

test("a changed, cut or missing archive fails the verification, and is named", async () => {
  const house = await agedHouse();
  await archive(house);
  const path = dataOf(house, "audit", JANUARY);
  writeFileSync(path, gzipSync(gunzipSync(readFileSync(path)).toString().replace("rejected", "approved")));
  await expect(verified(house)).rejects.toThrow("does not match its hash");
  truncateSync(path, 30);
  await expect(verified(house)).rejects.toThrow(`${JANUARY} cannot be read`);
  rmSync(path);
  await expect(verified(house)).rejects.toThrow(`${JANUARY} is missing`);
});

test("a broken chain is not archived, and a person is told", async () => {
  const house = await agedHouse();
  rewriteRow(dataOf(house, "hearthgate.db"), 2);
  const rows = count(house, "audit");
  const maintenance = await withMaintenance(house);
  await house.advance("10m");
  await expect.poll(() => house.notices.at(-1)?.message).toContain("row 2 of the audit log breaks the chain");
  await maintenance.stop?.();
  expect(readdirSync(dataOf(house, "audit"))).toEqual([]);
  expect(count(house, "audit")).toBe(rows);
});

test("a disk that fails after the file is written loses no row, and the next run finishes", async () => {
  const house = await agedHouse();
  house.failWrites();
  await expect(archive(house)).rejects.toThrow();
  expect(readdirSync(dataOf(house, "audit"))).toEqual([JANUARY]);
  await house.restart();
  await archive(house);
  expect(count(house, "audit_archives")).toBe(2);
  expect(await verified(house)).toContain("The chain is whole");
});

test("a backup carries the archives to a new machine", async () => {
  const house = await agedHouse();
  await archive(house);
  const directory = scratchFolder();
  await restoreHome(directory, await backUp(house), false, house.clock);
  expect(await verified({ directory })).toContain("The chain is whole");
  expect(readdirSync(join(directory, "data/audit"))).toEqual(readdirSync(dataOf(house, "audit")));
});

test.each([
  [0, 0],
  [1e12, 2],
])("with low_disk_mb at %d, a day brings %d notices of a low disk", async (low_disk_mb, notices) => {
  const house = await testHouse({ config: { storage: { low_disk_mb } } });
  const maintenance = await withMaintenance(house);
  await house.advance("25h");
  await maintenance.stop?.();
  expect(house.notices.filter(({ title }) => title === "The disk is nearly full")).toHaveLength(notices);
});
