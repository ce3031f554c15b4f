import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { MINUTE_MS } from "../../src/model/duration.js";
import { gatewayHouse } from "../gateways/house.js";
import { OWNER, scratchFolder } from "../support/house.js";
import { PROGRAM } from "../support/process.js";
import { cacheFolder, installOnce, run } from "./install.js";

const VERSION = "2.4.1";
const FOLDER = cacheFolder(`mcp-${VERSION}`);
const PYTHON = join(FOLDER, "bin/python");
const script = (name: string) => fileURLToPath(new URL(`python-sdk/${name}`, import.meta.url));

beforeAll(
  () =>
    installOnce(FOLDER, async () => {
      await run("python3", ["-m", "venv", FOLDER]);
      await run(PYTHON, ["-m", "pip", "install", "--quiet", `mcp==${VERSION}`]);
    }),
  10 * MINUTE_MS,
);

/** The Python host, with a `hearthgate` command for its server. */
async function pythonHost(mode: string, { url, token }: { url: string; token: string }, words: string[]) {
  const host = spawn(PYTHON, [script("host.py"), mode, process.execPath, PROGRAM, ...words], {
    env: { ...process.env, HEARTHGATE_URL: url, HEARTHGATE_TOKEN: token },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const ended = once(host, "exit");
  onTestFinished(async () => {
    host.stdin.end();
    await ended;
  });
  const lines = createInterface({ input: host.stdout })[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);
  const call = (name: string, values: object) => {
    host.stdin.write(`${JSON.stringify([name, values])}\n`);
    return next();
  };
  return { revision: await next(), call };
}

async function notes(mode: string) {
  const params = { title: { type: "string", max_length: 10 } };
  const undo = { action: "mcp.delete_note", params: { title: { param: "title" } } };
  const house = await gatewayHouse({
    actions: {
      "mcp.create_note": { tier: 1, dry_run: false, params, undo },
      "mcp.file_note": { tier: 3, params },
      "mcp.delete_note": { tier: 3, params },
    },
  });
  const journal = join(scratchFolder(), "journal");
  const proxy = ["mcp-proxy", "--wait", "1m", "--", PYTHON, script("server.py"), journal];
  const host = await pythonHost(mode, house.as("gateway"), proxy);
  return { house, host, done: () => readFileSync(journal, "utf8").trim().split("\n") };
}

test.each([
  ["auto", "2026-07-28"],
  ["legacy", "2025-11-25"],
])(
  "with the Python SDK on both sides (%s), the proxy refuses, permits and undoes",
  async (mode, revision) => {
    const { house, host, done } = await notes(mode);
    expect(host.revision).toBe(revision);
    expect(await host.call("create_note", { title: "Far too long a title" })).toEqual({
      text: expect.stringContaining("(bounds)"),
      isError: true,
    });
    expect(await host.call("create_note", { title: "Milk" })).toEqual({
      text: "created Milk",
      isError: false,
    });
    const id = house.view.activity({ action: "mcp.create_note" })[0]?.id ?? "";
    await expect.poll(async () => (await house.controls.undo(OWNER, id)).outcome).toBe("executed");
    expect(done()).toEqual(["created Milk", "deleted Milk"]);
  },
);

test("a Python server's question reaches the Python host, and its answer needs no second approval", async () => {
  const { house, host, done } = await notes("auto");
  const filed = host.call("file_note", { title: "Milk" });
  await house.approve();
  expect(await filed).toMatchObject({ isError: false });
  expect(done()).toEqual(["filed Milk under shopping"]);
  expect(house.outcomes("mcp.file_note")).toEqual(["executed"]);
});

test("the Python host changes the house over the stdio bridge, in 2026-07-28", async () => {
  const house = await gatewayHouse();
  const host = await pythonHost("auto", house.as("agent"), ["mcp"]);
  expect(host.revision).toBe("2026-07-28");
  expect(await host.call("thermostat_set", { device: "living_room", setpoint: 21 })).toMatchObject({
    isError: false,
  });
  expect(house.device("living_room").received).toEqual([{ setpoint: 21 }]);
});
