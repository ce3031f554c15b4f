import { type Command, Option } from "commander";
import type { DemoFlags } from "./demo/demo.js";
import { withModelFlags } from "./model-flags.js";
import { parsePort } from "./port.js";

export function addDemoCommands(program: Command): void {
  withModelFlags(program.command("demo"))
    .description("run the daemon against a simulated house, and print a link to the app")
    .option("--port <number>", "for the app (default: 8470, or any that is free)", parsePort)
    .addOption(new Option("--lan", "let a phone on the network in, by QR code").conflicts("tour"))
    .option("--tour", "send requests that meet each check in turn, and exit")
    .action(async (flags: DemoFlags) => {
      const { runDemo } = await import("./demo/demo.js");
      await runDemo(flags);
    });
}
