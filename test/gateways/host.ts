import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { McpProxy, type ProxyOptions } from "../../src/gateways/proxy/proxy.js";
import { SimulatedClock } from "../../src/model/simulated-clock.js";
import { scratchFolder } from "../support/house.js";

/** The command line of a tool server, and what has reached it. */
export function toolServer(folder = scratchFolder(), file = "tool-server.mjs") {
  const journal = join(folder, "journal");
  writeFileSync(journal, "");
  const script = fileURLToPath(new URL(file, import.meta.url));
  const lines = () => readFileSync(journal, "utf8").split("\n").slice(0, -1);
  const messages = () => lines().map((line) => JSON.parse(line));
  const calls = () => messages().flatMap(({ method, params }) => (method === "tools/call" ? params : []));
  return { command: [process.execPath, script, journal] as const, lines, messages, calls };
}

/** An MCP host that writes its own lines, so that it can write bad ones, to a proxy in front of a real process. */
export async function hostWithProxy(
  daemon: ProxyOptions["daemon"],
  {
    server = toolServer(),
    _meta,
    ...options
  }: Partial<ProxyOptions> & { server?: ReturnType<typeof toolServer>; _meta?: object } = {},
) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const clock = new SimulatedClock(0);
  const lines: string[] = [];
  const warnings: string[] = [];
  createInterface({ input: output }).on("line", (line) => lines.push(line));
  const proxy = new McpProxy({
    daemon,
    command: server.command,
    environment: { HEARTHGATE_TOKEN: daemon.token, SHOP_REGION: "north" },
    waitMs: 0,
    timeoutMs: 60_000,
    warn: (text) => warnings.push(text),
    ...{ input, output, clock },
    ...options,
  });
  const ended = proxy.run();
  const close = () => {
    input.end();
    return ended;
  };
  onTestFinished(async () => {
    proxy.stop();
    await ended;
  });

  let lastId = 0;
  const messages = () => lines.map((line) => JSON.parse(line));
  const write = (message: object | string) =>
    input.write(
      `${typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", ...message })}\n`,
    );
  const answers = (id: unknown) => messages().filter((message) => message.id === id && !message.method);
  const answer = async (id: unknown) => {
    await expect.poll(() => answers(id), { interval: 5 }).not.toEqual([]);
    return answers(id)[0];
  };
  const send = (method: string, params?: object) => {
    write({ id: ++lastId, method, params });
    return lastId;
  };
  const start = (name: string, values: object = {}, more?: object) =>
    send("tools/call", { name, arguments: values, ...more });
  const result = async (id: number) => {
    const { content, isError = false } = (await answer(id)).result;
    return { text: content?.[0]?.text, isError };
  };

  if (_meta) await answer(send("server/discover", { _meta }));
  else {
    await answer(send("initialize", { protocolVersion: "2025-06-18" }));
    write({ method: "notifications/initialized" });
  }
  return {
    ...{
      server,
      clock,
      lines,
      warnings,
      ended,
      close,
      messages,
      write,
      answers,
      answer,
      send,
      start,
      result,
    },
    call: (name: string, values?: object) => result(start(name, values)),
    cancel: (requestId: number) => write({ method: "notifications/cancelled", params: { requestId } }),
    /** All that was written before has been through the server. */
    roundTrip: () => answer(send("ping")),
  };
}
