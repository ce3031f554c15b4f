import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { plug, setpoint, verdict } from "../support/house.js";
import { PROGRAM } from "../support/process.js";
import { lacks } from "../support/programs.mjs";
import { realHouse } from "./real-house.js";

const DISK_BYTES = 4 * 2 ** 20;
const SANDBOX = ["--dev-bind", "/", "/", "--die-with-parent", "--size", String(DISK_BYTES), "--tmpfs"];

/** The disk lasts as long as this shell, so the log is verified before it ends. */
const SCRIPT = `
  "$@" token create owner --role owner
  "$@" run & echo "$!"
  wait "$!" && "$@" audit verify`;

test.skipIf(lacks("mosquitto") || lacks("bwrap", ...SANDBOX, "/tmp", "true"))(
  "on a disk that really fills, nothing new is sent, leases end, the switch works, and all recovers",
  async () => {
    const heard: unknown[] = [];
    const { home, states } = await realHouse((device, params) => heard.push([device, params]));
    const data = join(home.directory, "data");
    mkdirSync(data);
    const words = [...SANDBOX, data, "sh", "-c", SCRIPT, "sh", process.execPath, PROGRAM];
    const shell = spawn("bwrap", words, { cwd: home.directory, stdio: ["ignore", "pipe", "ignore"] });
    let printed = "";
    shell.stdout.on("data", (text) => {
      printed += text;
    });
    await expect.poll(() => printed).toMatch(/\n\d+\n/);
    const [token = "", daemon] = printed.split("\n");
    onTestFinished(() => void (shell.exitCode === null && process.kill(Number(daemon), "SIGKILL")));
    const call = async (method: string, path: string, body?: object) =>
      (await home.call(token, method, path, body)).body;
    const ask = async (request: object) => verdict(await call("POST", "/v1/actions", request));
    const health = async () => (await fetch(`${home.url}/healthz`)).status;
    await expect.poll(() => ask(plug("boiler", true, { for: "30m" }))).toBe("executed/ok");
    await expect.poll(() => heard).toContainEqual(["cellar_heater", { on: false }]);

    const filler = `/proc/${daemon}/root${data}/filler`;
    expect(() => writeFileSync(filler, Buffer.alloc(DISK_BYTES))).toThrow("ENOSPC");
    // The log's last block may still have room for a commit.
    await expect.poll(() => ask(setpoint(20))).toBe("failed/unavailable");
    heard.length = 0;
    expect([await ask(setpoint(22)), await health()]).toEqual(["failed/unavailable", 503]);
    expect(await call("PUT", "/v1/kill-switch", { engaged: true })).toMatchObject({ engaged: true });
    await expect.poll(() => states.boiler).toEqual({ on: false });
    // The switch also ends the lease by which a rule keeps the cellar's heater off.
    await expect
      .poll(() => heard.toSorted())
      .toEqual([
        ["boiler", { on: false }],
        ["cellar_heater", { on: false }],
      ]);

    rmSync(filler);
    await expect.poll(health).toBe(200);
    const { rows } = await call("GET", "/v1/audit?limit=50");
    expect(rows.map(({ kind }: { kind: string }) => kind)).toEqual(
      expect.arrayContaining(["kill_switch", "storage"]),
    );
    await call("PUT", "/v1/kill-switch", { engaged: false });
    expect(await ask(setpoint(22))).toBe("executed/ok");
    process.kill(Number(daemon));
    expect(await once(shell, "exit")).toEqual([0, null]);
  },
);
