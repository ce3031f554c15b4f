import { type Command, InvalidArgumentError, Option } from "commander";
import type { ProxyFlags } from "./gateways/proxy.js";

function urlOption(): Option {
  return new Option("--url <url>", "where the daemon listens")
    .env("HEARTHGATE_URL")
    .default("http://127.0.0.1:8470")
    .argParser((url) => {
      if (/^https?:\/\/[^@]+$/i.test(url) && URL.canParse(url)) return url;
      throw new InvalidArgumentError("Write an address such as http://127.0.0.1:8470.");
    });
}

function nameOption(): Option {
  return new Option("--name <name>", "makes tool T the action mcp.NAME.T, in place of mcp.T").argParser(
    (name) => {
      if (/^[\w-]{1,64}$/.test(name)) return name;
      throw new InvalidArgumentError("Use letters, digits, _ and -.");
    },
  );
}

export function addGatewayCommands(program: Command): void {
  program
    .command("mcp")
    .description("serve the house to a desktop MCP host over stdio; the token is in HEARTHGATE_TOKEN")
    .addOption(urlOption())
    .action(async ({ url }: { url: string }) => {
      const { daemonAt, warn } = await import("./gateways/shared.js");
      const { bridgeStdio } = await import("../gateways/stdio-bridge.js");
      await bridgeStdio(daemonAt(url), warn);
    });

  program
    .command("mcp-proxy")
    .description("put a stdio MCP server's tools behind the door; the token is in HEARTHGATE_TOKEN")
    .argument("<command...>", "the server's command line, after --")
    .addOption(urlOption())
    .addOption(nameOption())
    .option("--wait <duration>", "hold a call open for this long while a person decides")
    .option("--timeout <duration>", "how long a tool may take (default: 5m)")
    .action(async (command: [string, ...string[]], flags: ProxyFlags) => {
      const { runProxy } = await import("./gateways/proxy.js");
      await runProxy(command, flags);
    });

  program
    .command("mcp-policy")
    .description("print a policy file for a stdio MCP server, with every tool at tier 3")
    .argument("<command...>", "the server's command line, after --")
    .addOption(nameOption())
    .action(async (command: [string, ...string[]], { name }: { name?: string }) => {
      const { printDraft } = await import("./gateways/draft.js");
      await printDraft(command, name, program.version() ?? "");
    });
}
