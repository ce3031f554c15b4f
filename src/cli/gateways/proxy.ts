import { McpProxy } from "../../gateways/proxy/proxy.js";
import { systemClock } from "../../model/clock.js";
import { CallError } from "../../model/errors.js";
import { daemonAt, warn } from "./shared.js";

export interface ProxyFlags {
  url: string;
  name?: string;
  wait?: string;
  timeout?: string;
}

const DEFAULT_TIMEOUT_MS = 5 * 60_000;

async function durationFlag(flag: string, text: string | undefined): Promise<number | undefined> {
  if (text === undefined) return undefined;
  // That module loads zod, which a proxy with no such flag can start without.
  const durationMs = (await import("../../model/duration.js")).parseDuration(text);
  if (!durationMs)
    throw new CallError("invalid", `${flag} must be a duration above zero, such as 30s or 10m.`);
  return durationMs;
}

export async function runProxy(command: [string, ...string[]], flags: ProxyFlags): Promise<void> {
  const proxy = new McpProxy({
    daemon: daemonAt(flags.url),
    name: flags.name,
    waitMs: (await durationFlag("--wait", flags.wait)) ?? 0,
    timeoutMs: (await durationFlag("--timeout", flags.timeout)) ?? DEFAULT_TIMEOUT_MS,
    command,
    environment: process.env,
    input: process.stdin,
    output: process.stdout,
    clock: systemClock,
    warn,
  });
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.once(signal, () => proxy.stop());
  process.exitCode = await proxy.run();
}
