import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { testNotices } from "../../src/cli/shell/channels.js";
import { healthy } from "../../src/cli/shell/healthy.js";
import { kill, release } from "../../src/cli/shell/kill.js";
import { status } from "../../src/cli/shell/status.js";
import { undo } from "../../src/cli/shell/undo.js";
import { lockHome } from "../../src/store/daemon-lock.js";
import { wirePlanner } from "../../src/wiring/planner.js";
import { wireRules } from "../../src/wiring/rules.js";
import { receiver } from "../notify/receiver.js";
import { lamp, servedHouse, setpoint } from "../server/served-house.js";
import { type HouseOptions, plug, scratchFolder, verdict, writeInto } from "../support/house.js";

/** Runs a command's body in this process, and gives what a shell would see. */
async function run(command: () => Promise<void>) {
  const lines: string[] = [];
  const spies = (["log", "error"] as const).map((name) =>
    vi.spyOn(console, name).mockImplementation((text) => lines.push(text)),
  );
  try {
    await command();
    return { code: process.exitCode ?? 0, text: lines.join("\n") };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}

async function shellHouse(options: HouseOptions = {}) {
  const served = await servedHouse({
    // A command at the shell reads the real clock, which must not seem to be behind the house's.
    now: "2021-01-14T12:00:00+01:00",
    ...options,
    wire: async (core, { rules }) => [
      wireRules(core, rules, {
        planner: await wirePlanner(core),
        agent: () => expect.fail("No rule asks it."),
      }),
    ],
  });
  const house = served.inner;
  return {
    house,
    served,
    status: (json = false) => run(() => status(house.directory, json)),
    undo: (what?: string, flags = {}) => run(() => undo(house.directory, what, flags)),
    kill: (flags = {}, patienceMs?: number) => run(() => kill(house.directory, flags, patienceMs)),
    release: () => run(() => release(house.directory)),
  };
}

test("status and undo print what the manual shows", async () => {
  const { house, served, ...shell } = await shellHouse();
  await house.rule("morning").submit(plug("heater", true, { id: "heater-3f9a1c07", for: "30m" }));
  await house.agent("helper").submit({ action: "door.unlock", params: {} });
  house.device("window").leave();
  const [, shown = "", undone = ""] = readFileSync("docs/shell.md", "utf8").split(/\$ hearthgate .*\n/);
  expect(await shell.status()).toEqual({ code: 0, text: shown.trim().replace(/http:[^,]+/, served.url()) });
  expect(JSON.parse((await shell.status(true)).text)).toMatchObject({
    running: true,
    undoable: [{ id: "heater-3f9a1c07" }],
  });
  expect((await shell.undo("heater")).text).toBe(undone.split("\n```")[0]);
});

test("a program's words cannot steer the terminal or forge a line", async () => {
  const { house, ...shell } = await shellHouse();
  await house.agent().submit(lamp(true, { id: "\u001b[2J\nOK" }));
  await house.agent().submit({ action: "x.y", params: { "\u009b2J\u202e\nKill switch  off": 1 } });
  const { text } = await shell.status();
  expect(text).not.toMatch(/[^\P{C}\n]/u);
  expect(text.match(/^Kill switch/gm)).toHaveLength(1);
});

test("on a full disk status fails, and kill latches and says that it is not stored", async () => {
  const { house, ...shell } = await shellHouse();
  house.failWrites();
  expect((await shell.kill()).text).toMatch("It may not outlive a restart");
  expect(await shell.status()).toEqual({
    code: 1,
    text: expect.stringMatching(/Fault +The database cannot be written.*ENGAGED by shell/s),
  });
});

test("undo takes back the newest change, then the one before, and no reversal", async () => {
  const { house, ...shell } = await shellHouse();
  for (const request of [setpoint(21), lamp(true), setpoint(99)]) await house.rule().submit(request);
  expect(await shell.undo()).toEqual({
    code: 0,
    text: "Undoing Lamp: on, by the rule “rule”.\nPut back Lamp: off.",
  });
  await shell.undo();
  expect(house.device("living_room").state.setpoint).toBe(19);
  await expect(shell.undo()).rejects.toThrow("There is nothing that can still be undone.");
});

test("undo finds a change by its device or its id, and never guesses", async () => {
  const { house, ...shell } = await shellHouse();
  await house.rule().submit(lamp(true, { id: "1ab" }));
  await house.rule().submit(setpoint(21, { id: "x2ab" }));
  await house.agent().submit(plug("heater", true, { id: "lamp" }));
  await expect(shell.undo("ab")).rejects.toThrow("Several ids");
  for (const what of ["", "zz"]) await expect(shell.undo(what)).rejects.toThrow("Nothing that can");
  expect((await shell.undo("2ab")).text).toMatch("Put back Living room: 19\u00a0°C.");
  await house.rule().submit(setpoint(22));
  expect((await shell.undo("Living room")).text).toMatch("Undoing Living room: 22");
  expect((await shell.undo("lamp")).text).toMatch("Put back Lamp: off.");
  await house.advance("15m");
  await expect(shell.undo("heater")).rejects.toThrow("nothing that can still be undone");
});

test("a conflict fails until it is forced", async () => {
  const { house, ...shell } = await shellHouse();
  await house.rule().submit(setpoint(21));
  house.device("living_room").report({ setpoint: 22.5 });
  expect(await shell.undo()).toEqual({
    code: 1,
    text: expect.stringMatching("Not put back.*changed again since. Add --force"),
  });
  expect(await shell.undo(undefined, { force: true })).toMatchObject({ code: 0 });
  expect(house.device("living_room").state.setpoint).toBe(19);
});

test.each([false, true])("--group takes back one whole run (switch engaged: %s)", async (engaged) => {
  const { house, ...shell } = await shellHouse();
  await house.rule().submit(plug("heater", true));
  for (const request of [lamp(true), setpoint(21)]) await house.rule().submit(request, { group: "run" });
  if (engaged) {
    await shell.kill();
    await house.advance("20m");
    await expect(shell.undo(undefined, { force: true })).rejects.toThrow("No undo can be forced");
  }
  const { code, text } = await shell.undo(undefined, { group: true });
  expect([code, text.match(/Put back/g)?.length]).toEqual([0, 2]);
  expect(["heater", "lamp"].map((id) => house.device(id).state.on)).toEqual([true, false]);
  expect(house.view.killSwitch().engaged).toBe(engaged);
});

test("kill says what went back and what was left, and --release lets rules run again", async () => {
  const { house, ...shell } = await shellHouse();
  await house.owner.submit(plug("heater", true, { for: "1h" }));
  for (const request of [lamp(true), setpoint(21)]) await house.rule().submit(request);
  house.device("living_room").report({ setpoint: 22.5 });
  const { code, text } = await shell.kill({ reason: "smoke", rollback: true });
  expect([code, ...text.split("\n").slice(1)]).toEqual([
    0,
    "Put back Heater: off.",
    "Put back Lamp: off.",
    expect.stringMatching("^Left as it is: Living room: 21\u00a0°C."),
  ]);
  expect(house.view.killSwitch()).toMatchObject({ engaged: true, by: "shell", reason: "smoke" });
  expect((await shell.release()).text).toMatch("is released");
  expect(verdict(await house.rule().submit(lamp(true)))).toBe("executed/ok");
  expect((await shell.release()).text).toMatch("was not engaged");
});

test("kill waits for a slow device, and fails if a lease's end stays owed", async () => {
  const { house, ...shell } = await shellHouse();
  for (const id of ["lamp", "heater"]) await house.rule().submit(plug(id, true, { for: "1h" }));
  house.device("lamp").respond = () => undefined;
  house.device("heater").leave();
  const looks = vi.spyOn(house.view, "eachActivity");
  const killed = shell.kill();
  await expect.poll(() => looks).toHaveBeenCalledWith(expect.objectContaining({ outcome: "unconfirmed" }));
  house.device("lamp").report({ on: false });
  expect(await killed).toEqual({
    code: 1,
    text: expect.stringMatching("Put back Lamp: off.\nStill owed: Heater: off"),
  });
});

test("with the daemon down, kill is stored, names what is left running, and rules the next start", async () => {
  const { house, ...shell } = await shellHouse();
  await house.rule().submit(plug("heater", true, { for: "1h" }));
  await house.stop();
  expect(await shell.kill({ reason: "away" })).toEqual({
    code: 1,
    text: expect.stringMatching(/The kill switch is stored.*Left running.*heater: on/s),
  });
  expect(await shell.status()).toEqual({
    code: 1,
    text: expect.stringMatching(/No daemon is running.*ENGAGED by shell: away.*heater: on/s),
  });
  await expect(shell.undo()).rejects.toThrow("No daemon is running");
  await expect(shell.release()).rejects.toThrow("No daemon is running");

  await house.start();
  expect(verdict(await house.rule().submit(lamp(true)))).toBe("proposed/kill_switch");
  await expect.poll(() => house.device("heater").state.on).toBe(false);
  expect(house.core.audit.query({ kind: "kill_switch" })).toMatchObject([
    { source: { name: "shell" }, data: { engaged: true, reason: "away" } },
  ]);
});

test("a daemon that has the home and does not answer is not reported as stopped", async () => {
  const { house, ...shell } = await shellHouse();
  await house.stop();
  onTestFinished(lockHome(join(house.directory, "data")));
  await expect(shell.kill({}, 0)).rejects.toThrow("may still command devices");
  await house.start();
  expect(house.view.killSwitch().engaged).toBe(true);
});

test("a crashed daemon's port, now another home's, does not get that home stopped", async () => {
  const [{ house, ...shell }, other] = [await shellHouse(), await servedHouse()];
  await house.stop();
  house.write("data/shell.json", { port: Number(new URL(other.url()).port), token: "stale" });
  expect(await shell.kill()).toEqual({ code: 0, text: expect.stringMatching("is stored") });
  expect(other.core.view.killSwitch().engaged).toBe(false);
});

test("kill in the wrong folder says so", async () => {
  const folder = scratchFolder();
  await expect(kill(folder, {})).rejects.toThrow("is not a home");
  writeInto(folder, "config/hearthgate.yaml", { timezone: "UTC" });
  await expect(kill(folder, {})).rejects.toThrow("No daemon has ever run");
});

test("status and test-notices say when notices reach nobody, and when a channel refuses them", async () => {
  const silent = await shellHouse();
  expect((await silent.status()).text).toMatch(/^Notices +reach nobody/m);
  expect(await run(() => testNotices(silent.house.directory))).toMatchObject({ code: 1 });

  const hook = await receiver(403);
  const { house, status } = await shellHouse({ config: { notify: [{ webhook: hook.url }] } });
  expect(await run(() => testNotices(house.directory))).toEqual({
    code: 1,
    text: expect.stringContaining("it answered 403"),
  });
  expect((await status()).text).toMatch(
    /^Notices +NOT GETTING THROUGH to the webhook at .* since 12:00: it answered 403/m,
  );
  hook.status = 200;
  expect(await run(() => testNotices(house.directory))).toMatchObject({ code: 0 });
  expect((await status()).text).toMatch(/^Notices +to the webhook/m);
});

test("healthy fails while the database cannot be written, and with no daemon", async () => {
  const { house } = await shellHouse();
  const code = async () => (await run(() => healthy(house.directory))).code;
  expect(await code()).toBe(0);
  house.failWrites();
  house.core.keyValues("thinning").putLater("any", 1);
  expect(await code()).toBe(1);
  await house.stop();
  expect(await code()).toBe(1);
});

test("status gives a standing rule's lease no end time", async () => {
  const rules = [{ id: "warm", while: "true", then: [plug("heater", true)] }];
  const { house, status } = await shellHouse({ files: { "rules/a.yaml": rules } });
  await house.advance("1m");
  expect((await status()).text).toContain("on by the rule “warm” while its condition holds, then off");
});
