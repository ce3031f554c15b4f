// How long `hearthgate mcp-proxy` takes to start: from spawning it to the server's answer to `initialize`.
// LiteLLM starts one for every call. Run `npm run build`, then `node test/bench/proxy-start.mjs`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpus, devNull, loadavg } from "node:os";
import { fileURLToPath } from "node:url";

const RUNS = 21;
const LIMIT_MS = 300;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const server = [here("../gateways/tool-server.mjs"), devNull];
// The proxy first calls the daemon after the handshake, so nothing here needs one.
const proxy = (...flags) => [
  here("../../dist/src/cli/main.js"),
  "mcp-proxy",
  ...flags,
  "--",
  process.execPath,
  ...server,
];
const initialize = { jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion: "2025-06-18" } };

async function startMs(nodeArguments) {
  const startedMs = performance.now();
  const env = { ...process.env, HEARTHGATE_TOKEN: "unused" };
  const child = spawn(process.execPath, nodeArguments, { env, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  child.stdin.write(`${JSON.stringify(initialize)}\n`);
  const [answer] = await Promise.race([once(child.stdout, "data"), exited]);
  const tookMs = performance.now() - startedMs;
  if (!String(answer).includes("serverInfo")) throw new Error(`No answer to initialize: ${answer}`);
  child.stdin.end();
  await exited;
  return tookMs;
}

const cases = {
  "server alone": server,
  "proxy and server": proxy(),
  "the same, with --wait": proxy("--wait", "10m"),
};
console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`,
);
for (const [name, nodeArguments] of Object.entries(cases)) {
  const times = [];
  for (let run = 0; run < RUNS; run++) times.push(await startMs(nodeArguments));
  times.sort((a, b) => a - b);
  const medianMs = times[RUNS >> 1];
  console.log(`${name}: median ${medianMs.toFixed(0)} ms, slowest ${times.at(-1).toFixed(0)} ms of ${RUNS}`);
  if (medianMs >= LIMIT_MS) process.exitCode = 1;
}
