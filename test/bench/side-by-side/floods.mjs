// The kill switch and the daemon's memory under floods, and its memory under long reads, with the default limits.
// Each has a fresh daemon. A flood comes from a thread of its own, over loopback.
import { once } from "node:events";
import { Agent } from "node:http";
import { setTimeout } from "node:timers/promises";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { WebSocket } from "ws";
import { median, memoryMiB } from "../support.mjs";
import { call } from "./served-home.mjs";

const CONNECTIONS = 256;
const SOCKETS = 64;
const PRESSES = 21;
const PRESS_EVERY_MS = 150;

const setting = (value) => ({ action: "variable.set", device: "away", params: { value } });
const rpc = (method, params, id = 1) => ({ jsonrpc: "2.0", id, method, params });
const tool = (name, input) => ({
  role: "agent",
  path: "/mcp",
  body: rpc("tools/call", { name, arguments: input }),
});
const HISTORY = tool("history_read", { device: "sensor1", hours: 72 });
const DRAFT = tool("rule_add", {
  yaml: "{ id: draft, when: { device: sensor1, property: level, above: 800 }, then: [{ notify: High }] }",
});

const FLOODS = {
  "wrong tokens": { role: "nobody", path: "/v1/devices" },
  "wrong tokens, each on a new connection": { role: "nobody", path: "/v1/devices", reconnects: true },
  "an agent's requests": { role: "agent", path: "/v1/actions", body: setting(true) },
  "an agent's requests of 250 kB": { role: "agent", path: "/v1/actions", body: setting("x".repeat(250_000)) },
  "pages of 1,000 audit rows, by the same token": { role: "owner", path: "/v1/audit?limit=1000" },
  "an agent's batches of 32 searches, on sockets": {
    role: "agent",
    batch: Array.from({ length: 32 }, (_, id) =>
      rpc("audit.query", { kind: "result", device: `plug${id}` }, id),
    ),
  },
  "an agent's reads of a 10 Hz meter, at /mcp": HISTORY,
};

async function floodSocket({ url, token, batch }, count) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/v1/ws`);
  await once(socket, "open");
  socket.on("message", (bytes) => {
    // A notification is no answer.
    if (bytes[0] !== "[".charCodeAt(0) && !bytes.includes('"id":"auth"')) return;
    count();
    socket.send(JSON.stringify(batch));
  });
  socket.send(JSON.stringify(rpc("auth", { token }, "auth")));
}

function flood(job) {
  const { url, token, path, body, batch, reconnects } = job;
  const agent = !reconnects && new Agent({ keepAlive: true });
  const options = {
    agent,
    keepsText: false,
    ...(body && { method: "POST", body: Buffer.from(JSON.stringify(body)) }),
  };
  let answers = 0;
  const count = () => answers++;
  const again = () =>
    call(url + path, token, options)
      .then(count, () => {})
      .then(again);
  if (batch) for (let opened = 0; opened < SOCKETS; opened++) void floodSocket(job, count);
  else for (let opened = 0; opened < CONNECTIONS; opened++) void again();
  parentPort.on("message", () => parentPort.postMessage(answers));
}

/** Each press is on a new connection, and is a real change that goes to disk. */
async function pressTimes({ url, tokens }, everyMs) {
  const put = async (engaged) => {
    const options = { method: "PUT", body: JSON.stringify({ engaged }), agent: false };
    const { status } = await call(`${url}/v1/kill-switch`, tokens.owner, options);
    if (status !== 200) throw new Error(`The switch answered ${status}.`);
  };
  const times = [];
  while (times.length < PRESSES) {
    await setTimeout(everyMs);
    const startedMs = performance.now();
    await put(true);
    times.push(performance.now() - startedMs);
    await put(false);
  }
  return times;
}

async function useTool({ url, tokens }, { body }) {
  const { text } = await call(`${url}/mcp`, tokens.agent, {
    method: "POST",
    body: JSON.stringify(body),
    agent: false,
  });
  if (!/buckets|In the record of/.test(text)) throw new Error(`${body.params.name} answered ${text}`);
}

async function readPages({ url, tokens }, endMs) {
  const agent = new Agent({ keepAlive: true });
  let from = new Date(endMs - 6 * 3_600_000).toISOString();
  while (from) {
    const { status, text } = await call(`${url}/v1/devices/sensor1/history?from=${from}`, tokens.owner, {
      agent,
    });
    if (status === 200) from = JSON.parse(text).next;
    else if (status === 429) await setTimeout(100);
    else throw new Error(`The history answered ${status}.`);
  }
  agent.destroy();
}

const READS = {
  "history_read of three days of a 10 Hz meter": (daemon) => useTool(daemon, HISTORY),
  "six hours of it in pages": readPages,
  "the replay of a drafted rule that reads it": (daemon) => useTool(daemon, DRAFT),
};

/** FLOODS takes only those whose name has that text. */
const chosen = (all) => Object.entries(all).filter(([name]) => name.includes(process.env.FLOODS ?? ""));

export async function measureFloods(home) {
  const measure = (name, work) =>
    home.running(async (daemon) => {
      console.error(`Measuring ${name}`);
      await setTimeout(2000);
      const idleMiB = memoryMiB(daemon.pid, "VmRSS");
      const figures = await work(daemon);
      return { name, idleMiB, peakMiB: memoryMiB(daemon.pid, "VmHWM"), ...figures };
    });
  const results = [];
  for (const [name, job] of chosen(FLOODS)) {
    const underFlood = async (daemon) => {
      const quietMs = median(await pressTimes(daemon, 20));
      const worker = new Worker(new URL(import.meta.url), {
        workerData: { ...job, url: daemon.url, token: daemon.tokens[job.role] },
      });
      await once(worker, "online");
      const startedMs = performance.now();
      const times = await pressTimes(daemon, PRESS_EVERY_MS);
      worker.postMessage("count");
      const [answers] = await once(worker, "message");
      const answersASecond = (1000 * answers) / (performance.now() - startedMs);
      await worker.terminate();
      return { quietMs, pressMs: median(times), worstMs: Math.max(...times), answersASecond };
    };
    results.push(await measure(name, underFlood));
  }
  for (const [name, read] of chosen(READS))
    results.push(await measure(name, (daemon) => read(daemon, home.endMs)));
  return results;
}

if (!isMainThread) flood(workerData);
