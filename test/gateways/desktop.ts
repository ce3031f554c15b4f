import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { Client, type ClientOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { scratchFolder } from "../support/house.js";
import { PROGRAM } from "../support/process.js";
import { example, gatewayHouse } from "./house.js";

export const FILESYSTEM_SERVER = createRequire(import.meta.url).resolve(
  "@modelcontextprotocol/server-filesystem/dist/index.js",
);

/** The official client, started on one entry of the manual's config for a desktop host. */
export async function desktopHost(
  entry: string,
  replacements: Record<string, string>,
  { folder, ...options }: ClientOptions & { folder?: string } = {},
) {
  const { args, env } = example("desktop-host.json", replacements, folder).mcpServers[entry];
  const client = new Client({ name: "desktop", version: "1" }, options);
  onTestFinished(() => client.close());
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [PROGRAM, ...args], env, stderr: "ignore" }),
  );
  return client;
}

/** The manual's first example: the official filesystem server behind the proxy, in a scratch folder. */
export async function notesHouse(folder?: string) {
  const notes = realpathSync(scratchFolder());
  const house = await gatewayHouse(example("files-policy.yaml", { "/srv/notes": notes }, folder));
  const client = await desktopHost(
    "files",
    {
      "http://127.0.0.1:8470": house.url,
      GATEWAY_TOKEN: house.as("gateway").token,
      '"mcp-server-filesystem"': JSON.stringify([process.execPath, FILESYSTEM_SERVER]).slice(1, -1),
      "/srv/notes": notes,
    },
    { folder },
  );
  return { house, notes, client };
}
