import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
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

export async function openClient(
  server: MountedServer,
  directory: string,
  log: Log,
  signal: AbortSignal,
): Promise<Client> {
  const headers = server.token ? { authorization: `Bearer ${server.token}` } : undefined;
  const transport = server.url
    ? new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } })
    : stdioTransport(server, directory, log);
  const client = new Client({ name: "hearthgate", version: "1" });
  await client.connect(transport, { signal, timeout: server.timeout });
  return client;
}
