import { readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { restoreHome } from "../../src/cli/maintenance/restore.js";
import { formatVersion, openDatabase, openForReading } from "../../src/store/database.js";
import { MIGRATIONS } from "../../src/store/migrations.js";
import { setpoint, testHouse } from "../support/house.js";
import { fingerprint, overwrite, placeOf, ruinTable } from "./harm.js";

async function stoppedHouse() {
  const house = await testHouse();
  const { id } = await house.owner.submit(setpoint(21));
  await house.stop();
  const data = join(house.directory, "data");
  return { house, id, data, path: join(data, "hearthgate.db") };
}

describe("a damaged database", () => {
  test.each([
    ["header", (path: string) => overwrite(path, 0, 100)],
    ["history", (path: string) => ruinTable(path, "samples")],
    ["index", (path: string) => ruinTable(path, "audit_by_action")],
    ["end", (path: string) => truncateSync(path, 4096)],
    ["whole content", (path: string) => truncateSync(path)],
  ])(
    "with its %s lost is refused at every start, with the way back, and stays as it is",
    async (_part, harm) => {
      const { house, path } = await stoppedHouse();
      harm(path);
      const before = fingerprint(path);
      for (let start = 0; start < 2; start++)
        await expect(house.start()).rejects.toThrow(/is damaged.*hearthgate restore FILE/s);
      expect(fingerprint(path)).toBe(before);
    },
  );

  test("that has vanished is not replaced by an empty one", async () => {
    const { house, path, data } = await stoppedHouse();
    rmSync(path);
    await expect(house.start()).rejects.toThrow("missing or empty");
    expect(readdirSync(data)).not.toContain("hearthgate.db");
  });

  test("after a power cut keeps its write-ahead log apart", async () => {
    const { house, path } = await stoppedHouse();
    const place = placeOf(path, "samples");
    await house.start();
    await house.owner.submit(setpoint(22));
    overwrite(path, ...place);
    const before = [path, `${path}-wal`].map(fingerprint);
    await expect(house.restart()).rejects.toThrow("is damaged");
    const copy = join(house.directory, "data/hearthgate.db");
    expect([copy, `${copy}-wal`].map(fingerprint)).toEqual(before);
  });
});

describe("a migration", () => {
  const next = [...MIGRATIONS, "DROP TABLE actions"];

  test("first makes a backup, with which the earlier version can go on", async () => {
    const { house, id, data, path } = await stoppedHouse();
    for (let start = 0; start < 2; start++) openDatabase(path, next).close();
    const [name = "", ...others] = readdirSync(join(data, "backups"));
    expect(others).toEqual([]);
    await expect(house.start()).rejects.toThrow(/reads up to.*hearthgate restore FILE/);
    await restoreHome(house.directory, join(data, "backups", name), false, house.clock);
    await house.start();
    expect(house.view.action(id)?.outcome).toBe("executed");
  });

  test("does not run if no backup can be made, and leaves nothing half done if it fails", async () => {
    const { house, id, data, path } = await stoppedHouse();
    writeFileSync(join(data, "backups"), "");
    expect(() => openDatabase(path, next)).toThrow("no backup could be made");
    rmSync(join(data, "backups"));
    expect(() => openDatabase(path, [...next, "NOT SQL"])).toThrow("syntax error");
    const database = openForReading(path);
    expect(formatVersion(database)).toBe(MIGRATIONS.length);
    database.close();
    await house.start();
    expect(house.view.action(id)?.outcome).toBe("executed");
  });
});
