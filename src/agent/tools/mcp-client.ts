import { type Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { connectClient } from "../../mcp/connect.js";
import type { Log } from "../../model/log.js";
import type { MountedServer } from "../settings.js";
import { findProgram, sandboxArguments } from "./sandbox.js";

function stdioTransport(server: MountedServer, directory: string, log: Log): Transport {
  const [name = "", ...rest] = server.command ?? [];
  const program = findProgram(name, directory);
  if (!program) throw new Error(`The program ${name} was not found.`);
  const bubblewrap = findProgram("bwrap", directory);
  if (!bubblewrap) log.warn(`bubblewrap is not installed, so ${name} can read all that Hearthgate can.`);
  const transport = new StdioClientTransport({
    command: bubblewrap ?? program,
    args: [...(bubblewrap ? sandboxArguments(server, program, directory) : []), ...rest],
    // The SDK adds only HOME, LOGNAME, PATH, SHELL, TERM and USER.
    env: server.env,
    cwd: directory,
    stderr: "pipe",
  });
  transport.stderr?.on("data", (chunk: Buffer) =>
    log.info(`${name}: ${chunk.toString().trim().slice(0, 500)}`),
  );
  return transport;
}

export function openClient(
  server: MountedServer,
  directory: string,
  log: Log,
  signal: AbortSignal,
): Promise<Client> {
  const headers = server.token ? { authorization: `Bearer ${server.token}` } : undefined;
  const newTransport = (): Transport =>
    server.url
      ? new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } })
      : stdioTransport(server, directory, log);
  return connectClient({ name: "hearthgate", version: "1" }, newTransport, {
    signal,
    timeout: server.timeout,
  });
}
