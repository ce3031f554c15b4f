import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { restoreHome } from "../../src/cli/maintenance/restore.js";
import { Tokens } from "../../src/server/access/tokens.js";
import { tryLock } from "../../src/store/daemon-lock.js";
import {
  GATEWAY,
  type HouseOptions,
  OWNER,
  plug,
  plugPolicy,
  scratchFolder,
  setpoint,
  type TestHouse,
  testHouse,
  verdict,
} from "../support/house.js";
import { backUp, verified } from "./commands.js";
import { fingerprint, overwrite, rewriteRow, ruinTable } from "./harm.js";

const databaseOf = ({ directory }: TestHouse) => join(directory, "data/hearthgate.db");
const tokensOf = ({ core }: TestHouse) => new Tokens(core);

async function restore(house: TestHouse, file: string, { force = false, first = () => {} } = {}) {
  await house.stop();
  first();
  const restored = await restoreHome(house.directory, file, force, house.clock);
  await house.start();
  return restored;
}

async function backedUp(options?: HouseOptions) {
  const house = await testHouse(options);
  return { house, file: await backUp(house) };
}

describe("a backup", () => {
  test("of a running home is one private file, with the home's own files and no other of its data folder", async () => {
    const files = {
      "data/shell.json": "shell-secret",
      "config/.git/HEAD": "main",
      "mappings/notes.txt": "Pump",
    };
    const { house, file } = await backedUp({ files });
    expect(readdirSync(join(house.directory, "backups"))).toEqual([basename(file)]);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readFileSync(file).includes("shell-secret")).toBe(false);
    const backup = new Sqlite(file, { readonly: true });
    expect(backup.prepare("SELECT name FROM sqlar ORDER BY name").pluck().all()).toEqual([
      "config/hearthgate.yaml",
      "mappings/notes.txt",
      "policies/home.yaml",
      "rules/home.yaml",
    ]);
    backup.close();
  });

  test("overwrites no file, and makes no folder where a drive should be mounted", async () => {
    const { house, file } = await backedUp();
    await expect(backUp(house, file)).rejects.toThrow("exists already");
    await expect(backUp(house, join(house.directory, "usb/today.db"))).rejects.toThrow("There is no folder");
    await expect(backUp(house, join(house.directory, "usb"), 3)).rejects.toThrow("There is no folder");
  });

  test("--keep deletes only its own older files, and never the new one", async () => {
    const house = await testHouse();
    const folder = scratchFolder();
    const [older, future] = ["hearthgate-20010101T000000000Z.db", "hearthgate-29990101T000000000Z.db"];
    for (const name of [older, future, "hearthgate-before-the-move.db"])
      writeFileSync(join(folder, name), "");
    const file = await backUp(house, folder, 2);
    expect(readdirSync(folder).sort()).toEqual([basename(file), future, "hearthgate-before-the-move.db"]);
  });

  test("of a damaged database fails, and pushes out no good one", async () => {
    const { house, file } = await backedUp();
    await house.stop();
    ruinTable(databaseOf(house), "samples");
    await expect(backUp(house, undefined, 1)).rejects.toThrow("hearthgate.db is damaged");
    expect(readdirSync(join(house.directory, "backups"))).toEqual([basename(file)]);
  });

  test("of a broken chain is written but fails aloud, and is restored only by force", async () => {
    const house = await testHouse();
    const file = join(scratchFolder(), "broken.db");
    await house.stop();
    rewriteRow(databaseOf(house), 1);
    await expect(backUp(house, file)).rejects.toThrow(/is written.*Row 1 does not match/);
    await expect(restore(house, file)).rejects.toThrow("--force");
    await restore(house, file, { force: true });
    await expect(verified(house)).rejects.toThrow("Row 1 does not match");
  });
});

describe("a restore", () => {
  test("brings the records back, says so in the log, and can itself be taken back", async () => {
    const house = await testHouse();
    const notes = () => house.core.keyValues("agent_notes");
    notes().put("boiler", "Serviced in May");
    const before = await house.owner.submit(setpoint(20));
    const file = await backUp(house);
    notes().delete("boiler");
    const after = await house.owner.submit(setpoint(21));

    const { keptIn = "", complete, engaged } = await restore(house, file);
    expect({ complete, engaged }).toEqual({ complete: true, engaged: false });
    expect(house.view.activity({}).map(({ id }) => id)).toEqual([before.id]);
    expect(notes().get("boiler")).toBe("Serviced in May");
    expect(house.core.audit.query({ kind: "restore" })).toMatchObject([{ data: { from: basename(file) } }]);
    expect(await verified(house)).toContain("The chain is whole");

    await restore(house, join(keptIn, "hearthgate.db"));
    expect(house.view.action(after.id)?.outcome).toBe("executed");
  });

  test("renews no cap, revives no token, forgives no agent and releases no switch", async () => {
    const house = await testHouse({
      actions: { "plug.set": { ...plugPolicy, tier: 2, caps: [{ count: 1, per: "day" }] } },
    });
    const stolen = tokensOf(house).create({ name: "stolen", role: "owner" });
    const file = await backUp(house);
    tokensOf(house).revoke("stolen");
    await house.rule().submit(plug("lamp", true));
    for (const value of [30, 31, 32]) await house.agent().submit(setpoint(value));
    await house.controls.engage(OWNER, { reason: "Smoke" });

    await restore(house, file);
    expect(tokensOf(house).identify(stolen)).toBeUndefined();
    expect(house.view.killSwitch()).toMatchObject({ engaged: true, reason: "Smoke" });
    await house.controls.release(OWNER);
    expect(verdict(await house.rule().submit(plug("heater", true)))).toBe("proposed/cap");
    expect(verdict(await house.agent().submit(setpoint(20)))).toBe("proposed/trust");
  });

  test.each([0, 3_600_000, -120_000])(
    "ends a lease that began after the backup on time, though the clock stepped by %d ms",
    async (stepMs) => {
      const { house, file } = await backedUp();
      house.clock.step(stepMs);
      await house.advance("3m");
      await house.owner.submit(plug("heater", true, { for: "2m" }));
      await restore(house, file);
      await house.advance("119s");
      expect(house.device("heater").state.on).toBe(true);
      await house.advance("2s");
      expect(house.device("heater").state.on).toBe(false);
    },
  );

  test("lets nothing that was open in the backup happen a second time", async () => {
    const payment = {
      tier: 3,
      money: true,
      cost: "eur",
      params: { eur: { min: 0, max: 500 } },
      caps: [{ amount: 500, per: "month" }],
    };
    const house = await testHouse({ actions: { pay: payment, "plug.set": { ...plugPolicy, tier: 3 } } });
    const pay = () => house.core.permits.decide(GATEWAY, { action: "pay", params: { eur: 300 } });
    await house.controls.approve(OWNER, (await pay()).approval_id as string);
    const card = (await house.rule().submit(plug("lamp", true))).approval_id as string;
    const change = await house.owner.submit(setpoint(21));
    const file = await backUp(house);
    expect((await pay()).outcome).toBe("permitted");
    await house.controls.approve(OWNER, card);

    await restore(house, file);
    await house.advance("1s");
    expect(verdict(await pay())).toBe("denied/cap");
    expect(verdict(await house.controls.approve(OWNER, card))).toBe("denied/expired");
    expect(verdict(await house.controls.undo(OWNER, change.id))).toBe("denied/undo_expired");
  });

  test("saves the safeguards from a damaged database, and keeps that file as it was", async () => {
    const { house, file } = await backedUp();
    await house.owner.submit(plug("heater", true, { for: "1m" }));
    await house.stop();
    ruinTable(databaseOf(house), "actions");
    const damaged = fingerprint(databaseOf(house));
    const { keptIn = "", complete } = await restore(house, file);
    expect(complete).toBe(true);
    expect(fingerprint(join(keptIn, "hearthgate.db"))).toBe(damaged);
    await house.advance("1m");
    expect(house.device("heater").state.on).toBe(false);
  });

  test.each([
    ["its header is ruined", (path: string) => overwrite(path, 0, 100)],
    ["its spent caps are ruined", (path: string) => ruinTable(path, "spends")],
    ["it is empty", (path: string) => truncateSync(path)],
  ])("engages the kill switch if the present is unknown because %s", async (_why, harm) => {
    const house = await testHouse();
    tokensOf(house).create({ name: "phone", role: "owner" });
    const file = await backUp(house);
    const restored = await restore(house, file, { first: () => harm(databaseOf(house)) });
    expect(restored).toMatchObject({ complete: false, engaged: true, tokenNames: ["phone"] });
    expect(verdict(await house.rule().submit(plug("heater", true)))).toBe("proposed/kill_switch");
  });

  test("over a home that was begun afresh gives the backup's tokens back, and ends the new home's leases", async () => {
    const old = await testHouse();
    const token = tokensOf(old).create({ name: "phone", role: "owner" });
    await old.settle();
    const file = await backUp(old);
    const house = await testHouse({ now: "2031-02-01T12:00:00Z" });
    await house.owner.submit(plug("heater", true, { for: "1h" }));
    expect(await restore(house, file)).toMatchObject({ complete: false, engaged: true, filesWritten: 0 });
    expect(tokensOf(house).identify(token)).toBeDefined();
    await house.advance("1s");
    expect(house.device("heater").state.on).toBe(false);
  });

  test("into an empty folder makes a whole home, and writes nowhere else", async () => {
    const { house, file } = await backedUp();
    const backup = new Sqlite(file);
    for (const name of ["config/../../outside", "data/audit/../../../../outside", "data/shell.json"])
      backup.prepare("INSERT INTO sqlar VALUES (?, 0, 0, 1, x'41')").run(name);
    backup.close();
    await house.stop();
    const parent = scratchFolder();
    house.directory = join(parent, "home");
    expect(await restore(house, file)).toMatchObject({ filesWritten: 3, keptIn: undefined, engaged: true });
    expect(house.core.home.devices()).toHaveLength(5);
    expect(readdirSync(parent)).toEqual(["home"]);
    expect(readdirSync(join(house.directory, "data"))).not.toContain("shell.json");
  });

  test.each([
    ["text", (file: string) => writeFileSync(file, "timezone: Europe/Berlin\n".repeat(50)), "not a backup"],
    ["an empty file", (file: string) => truncateSync(file), "not a backup"],
    ["half a backup", (file: string) => truncateSync(file, statSync(file).size >> 1), "is damaged"],
    ["a worn backup", (file: string) => ruinTable(file, "shelves"), "is damaged"],
    [
      "a later format",
      (file: string) => new Sqlite(file).exec("PRAGMA user_version = 99").close(),
      "newer version",
    ],
  ])("of %s is refused, and changes nothing", async (_what, harm, words) => {
    const { house, file } = await backedUp();
    await house.stop();
    const before = fingerprint(databaseOf(house));
    harm(file);
    await expect(restore(house, file)).rejects.toThrow(words);
    expect(fingerprint(databaseOf(house))).toBe(before);
    expect(
      readdirSync(join(house.directory, "data")).filter((name) => /^re(placed|storing)/.test(name)),
    ).toEqual([]);
  });

  test("waits for no other: a second one is refused", async () => {
    const { house, file } = await backedUp();
    const unlock = tryLock(join(house.directory, "data"), "restore");
    await expect(restore(house, file)).rejects.toThrow("Another restore");
    unlock?.();
  });
});
