import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { withDaemon } from "../../src/cli/local-client.js";
import { tryLock } from "../../src/store/daemon-lock.js";
import { plug, plugPolicy } from "../support/house.js";
import { type ProcessHome, processHome } from "../support/process.js";
import { lacks } from "../support/programs.mjs";
import { fingerprint, ruinTable } from "./harm.js";

/** A home with a heater and a webhook, both served from this process. */
async function heatedHome() {
  const heater = { on: false };
  const notices: unknown[] = [];
  const server = createServer(async (request, response) => {
    if (request.url === "/set") Object.assign(heater, await json(request));
    if (request.url === "/hook") notices.push(await json(request));
    response.setHeader("content-type", "application/json").end(JSON.stringify(heater));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const device = { kind: "plug", connector: "http", state_url: `${url}/state`, command_url: `${url}/set` };
  const home = await processHome(
    { devices: { heater: device }, notify: [{ webhook: `${url}/hook` }] },
    { "policies/home.yaml": { actions: { "plug.set": plugPolicy } } },
  );
  const token = await home.token();
  const call = async (method: string, path: string, body?: unknown) =>
    (await home.call(token, method, path, body)).body;
  const heat = async () => {
    await expect.poll(() => call("GET", "/v1/devices")).toMatchObject({ devices: [{ available: true }] });
    expect(await call("POST", "/v1/actions", plug("heater", true, { for: "1h" }))).toMatchObject({
      outcome: "executed",
    });
  };
  return { home, heater, notices, call, heat };
}

const isUp = ({ url }: ProcessHome) =>
  fetch(`${url}/healthz`).then(
    ({ ok }) => ok,
    () => false,
  );

test("a running daemon is backed up and restored, and goes on with its lease", async () => {
  const { home, heater, call, heat } = await heatedHome();
  await home.start();
  const file = (await home.cli("backup")).stdout.trim();
  await heat();

  const config = readFileSync(join(home.directory, "config/hearthgate.yaml"), "utf8");
  home.write("config/hearthgate.yaml", "timezone: Mars");
  expect(await home.cli("restore", file)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("could not start again"),
  });
  home.write("config/hearthgate.yaml", config);

  expect(await home.cli("restore", file)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("running again"),
  });
  expect(home.daemon?.exitCode).toBeNull();
  expect(heater.on).toBe(true);
  await call("PUT", "/v1/kill-switch", { engaged: true });
  await expect.poll(() => heater.on).toBe(false);

  const rows = (await home.cli("audit", "export")).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(rows.filter(({ kind }) => kind === "restore")).toHaveLength(1);
  // The first request is gone with the replaced log. The one left took the lease up again.
  expect(rows.filter(({ data }) => data.request?.for)).toMatchObject([{ data: { before: { on: false } } }]);
  expect(await home.stop()).toBe(0);
});

test("a daemon pauses only for a restore that is waiting, and comes back if that one dies", async () => {
  const home = await (await processHome()).start();
  const pause = () => withDaemon(home.directory, (daemon) => daemon.call("daemon.pause_for_restore", {}));
  await expect(pause()).rejects.toThrow("No restore is waiting");
  const unlock = tryLock(join(home.directory, "data"), "restore");
  await pause();
  await expect.poll(() => home.log).toContain("Paused for a restore");
  expect(await isUp(home)).toBe(false);
  unlock?.();
  await expect.poll(() => isUp(home)).toBe(true);
});

test("damage that shows in a read ends the leases, tells a person and stops the daemon until a restore", async () => {
  const { home, heater, notices, call, heat } = await heatedHome();
  const path = join(home.directory, "data/hearthgate.db");
  const file = (await home.cli("backup")).stdout.trim();
  // So large that a start reads only what verdicts rest on.
  new Sqlite(path).exec("CREATE TABLE ballast AS SELECT zeroblob(9000000)").close();
  ruinTable(path, "series");
  const damaged = fingerprint(path);
  await home.start();
  await heat();

  await call("GET", "/v1/devices/heater/history").catch(() => {});
  await expect.poll(() => home.daemon?.exitCode).toBe(65);
  expect(heater.on).toBe(false);
  expect(notices).toContainEqual(
    expect.objectContaining({ event: "storage", message: expect.stringContaining("is damaged") }),
  );
  expect(await home.cli("run")).toMatchObject({
    code: 65,
    stderr: expect.stringMatching(/^\S+ is damaged.*\n.*hearthgate restore FILE.*\n$/),
  });
  expect(fingerprint(path)).toBe(damaged);

  expect(await home.cli("restore", file)).toMatchObject({ code: 0 });
  await home.start();
  expect((await call("GET", "/v1/devices")).devices).toHaveLength(1);
});

// Node cannot listen on a Unix datagram socket.
const LISTENER = `
import socket, sys
listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
listener.bind(sys.argv[1])
while True: print(listener.recv(4096).decode(), flush=True)`;

test("systemd hears that the daemon is ready, alive and stopping", async ({ skip }) => {
  skip(lacks("systemd-notify"));
  const home = await processHome();
  const socket = join(home.directory, "notify");
  const listener = spawn("python3", ["-c", LISTENER, socket]);
  onTestFinished(() => void listener.kill());
  const heard: string[] = [];
  createInterface({ input: listener.stdout }).on("line", (line) => heard.push(line));
  await expect.poll(() => existsSync(socket)).toBe(true);

  cpSync(join(import.meta.dirname, "../fixtures/format-1/data"), join(home.directory, "data"), {
    recursive: true,
  });
  await home.start({ NOTIFY_SOCKET: socket, WATCHDOG_USEC: "600000" });
  await expect.poll(() => heard).toContain("EXTEND_TIMEOUT_USEC=7200000000");
  await expect.poll(() => heard).toContain("READY=1");
  await expect.poll(() => heard.filter((line) => line === "WATCHDOG=1").length).toBeGreaterThan(1);
  expect(await home.stop()).toBe(0);
  await expect.poll(() => heard).toContain("STOPPING=1");
});
