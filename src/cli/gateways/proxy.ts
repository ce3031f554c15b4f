import { McpProxy } from "../../gateways/proxy/proxy.js";
import { systemClock } from "../../model/clock.js";
import { CallError } from "../../model/errors.js";
import { MINUTE_MS, parseDuration } from "../../model/time-units.js";
import { daemonAt, warn } from "./shared.js";

export interface ProxyFlags {
  url: string;
  name?: string;
  wait?: string;
  timeout?: string;
}

const DEFAULT_TIMEOUT_MS = 5 * MINUTE_MS;

function durationFlag(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const durationMs = parseDuration(text);
  if (!durationMs)
    throw new CallError("invalid", `${flag} must be a duration above zero, such as 30s or 10m.`);
  return durationMs;
}

export async function runProxy(command: [string, ...string[]], flags: ProxyFlags): Promise<void> {
  const proxy = new McpProxy({
    daemon: daemonAt(flags.url),
    name: flags.name,
    waitMs: durationFlag("--wait", flags.wait) ?? 0,
    timeoutMs: durationFlag("--timeout", flags.timeout) ?? DEFAULT_TIMEOUT_MS,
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
