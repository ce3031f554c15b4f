// How long the kill switch takes to answer while the daemon is flooded, under the default limits.
// Run `npm run build`, then `node test/bench/flood.mjs`. The flood comes from a thread of its own, over loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { machine, PROGRAM, temporaryFolder, writeFiles } from "./support.mjs";

const CONNECTIONS = 256;
const PRESSES = 20;
const setting = (value) => ({ action: "variable.set", device: "away", params: { value } });

/** Each is a role, a method, a path and a body. */
const FLOODS = {
  "no flood": undefined,
  "wrong tokens": ["nobody", "GET", "/v1/devices"],
  "an agent's requests": ["agent", "POST", "/v1/actions", setting(true)],
  "pages of 1,000 audit rows, by the same token": ["owner", "GET", "/v1/audit?limit=1000"],
  "an agent's requests of 250 kB": ["agent", "POST", "/v1/actions", setting("x".repeat(250_000))],
};

function call(url, token, method, body, agent) {
  return new Promise((resolve, reject) => {
    const options = { method, agent, headers: { authorization: `Bearer ${token}` } };
    request(url, options, (response) => response.resume().on("end", () => resolve(response.statusCode)))
      .on("error", reject)
      .end(body);
  });
}

function flood({ url, token, method, body }) {
  const agent = new Agent({ keepAlive: true });
  let calls = 0;
  parentPort.on("message", () => parentPort.postMessage(calls));
  const again = () =>
    call(url, token, method, body, agent)
      .then(
        () => calls++,
        () => {},
      )
      .then(again);
  for (let opened = 0; opened < CONNECTIONS; opened++) void again();
}

/** Each press is on a new connection, and is a real change that goes to disk. */
async function pressTimes(url, token) {
  const times = [];
  const put = async (engaged) => {
    const status = await call(`${url}/v1/kill-switch`, token, "PUT", JSON.stringify({ engaged }), false);
    if (status !== 200) throw new Error(`The switch answered ${status}.`);
  };
  for (let press = 0; press < PRESSES; press++) {
    await setTimeout(200);
    const startedMs = performance.now();
    await put(true);
    times.push(performance.now() - startedMs);
    await put(false);
  }
  return times.sort((a, b) => a - b);
}

function writeHome() {
  const policy = { tier: 1, undo: "restore", dry_run: false, params: { value: { type: "boolean" } } };
  const files = {
    "config/hearthgate.yaml": { timezone: "UTC", http: { port: 0 }, variables: { away: { initial: false } } },
    "policies/home.yaml": { actions: { "variable.set": policy } },
  };
  return writeFiles(temporaryFolder(), files);
}

async function measure(home) {
  const create = (role) =>
    String(
      execFileSync(process.execPath, [PROGRAM, "token", "create", role, "--role", role], { cwd: home }),
    ).trim();
  const tokens = { owner: create("owner"), agent: create("agent"), nobody: "wrong" };
  const daemon = spawn(process.execPath, [PROGRAM, "run"], { cwd: home });
  try {
    const url = await new Promise((resolve, reject) => {
      daemon.on("exit", () => reject(new Error("The daemon exited.")));
      createInterface(daemon.stderr).on(
        "line",
        (line) => line.includes("API are at") && resolve(/http:[^"]+/.exec(line)[0]),
      );
    });
    console.log("| Flood | Calls a second | Median ms | Worst ms |\n| --- | --- | --- | --- |");
    for (const [name, [role, method, path, body] = []] of Object.entries(FLOODS)) {
      const workerData = { url: url + path, token: tokens[role], method, body: JSON.stringify(body) };
      const worker = role && new Worker(new URL(import.meta.url), { workerData });
      const startedMs = performance.now();
      const times = await pressTimes(url, tokens.owner);
      worker?.postMessage("count");
      const [calls] = worker ? await once(worker, "message") : [0];
      const figures = [(calls * 1000) / (performance.now() - startedMs), times[PRESSES / 2], times.at(-1)];
      await worker?.terminate();
      console.log(`| ${name} | ${figures.map(Math.round).join(" | ")} |`);
    }
    console.log(machine());
  } finally {
    if (daemon.kill()) await once(daemon, "exit");
  }
}

if (isMainThread) await measure(writeHome());
else flood(workerData);
