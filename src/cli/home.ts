import type { Command } from "commander";
import { homeOf } from "./options.js";

export function addHomeCommands(program: Command): void {
  program
    .command("run")
    .description("run the daemon; SIGTERM stops it, and SIGHUP reloads the config, policies and rules")
    .action(async (_options, command: Command) => {
      (await import("./home/heap.js")).letHeapGrow(false);
      await (await import("./home/run.js")).run(homeOf(command));
    });

  program
    .command("check")
    .description("validate the home, and show the worst that each source can do unattended")
    .action(async (_options, command: Command) => (await import("./home/check.js")).check(homeOf(command)));

  const audit = program.command("audit").description("export or verify the audit log");
  audit
    .command("export")
    .description("print the whole log, archives included, as JSON Lines")
    .action(async (_options, command: Command) =>
      (await import("./home/audit.js")).exportLog(homeOf(command)),
    );
  audit
    .command("verify")
    .description("check the hash chain of the home's log, or of an export")
    .argument("[file]", "an export")
    .action(async (file: string | undefined, _options, command: Command) =>
      (await import("./home/audit.js")).verify(homeOf(command), file),
    );
}
