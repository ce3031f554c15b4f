import { type Command, Option } from "commander";
import { homeOf } from "./options.js";
import type { KillOptions } from "./shell/kill.js";
import type { UndoOptions } from "./shell/undo.js";

export function addShellCommands(program: Command): void {
  program
    .command("status")
    .description("show the kill switch, what needs a person, and what can be undone")
    .option("--json", "print it all as JSON")
    .action(async ({ json = false }: { json?: boolean }, command: Command) =>
      (await import("./shell/status.js")).status(homeOf(command), json),
    );

  program
    .command("healthy")
    .description("exit with 0 if the daemon takes requests; for a container's health check")
    .action(async (_options: unknown, command: Command) =>
      (await import("./shell/healthy.js")).healthy(homeOf(command)),
    );

  program
    .command("test-notices")
    .description("send a test to every notice channel, and say how each took it")
    .action(async (_options: unknown, command: Command) =>
      (await import("./shell/channels.js")).testNotices(homeOf(command)),
    );

  program
    .command("undo")
    .description("take back the newest change that can be undone")
    .argument("[what]", "a device, or the end of an id, as status shows")
    .option("--group", "take back all of that rule run or agent turn")
    .option("--force", "even if the value has been changed since")
    .action(async (what: string | undefined, options: UndoOptions, command: Command) =>
      (await import("./shell/undo.js")).undo(homeOf(command), what, options),
    );

  program
    .command("dismiss")
    .description("drop the leases and holds of a device that is no longer in the config")
    .argument("<device>", "its id, as status shows")
    .action(async (device: string, _options: unknown, command: Command) =>
      (await import("./shell/dismiss.js")).dismiss(homeOf(command), device),
    );

  program
    .command("kill")
    .description("engage the kill switch; with the daemon down, its next start is under the switch")
    .option("--reason <words>", "why, for the app and the audit log")
    .option("--rollback", "also take back what rules, the planner and agents did within its undo window")
    .addOption(new Option("--release", "release the switch").conflicts(["reason", "rollback"]))
    .action(async ({ release, ...options }: KillOptions & { release?: boolean }, command: Command) => {
      const body = await import("./shell/kill.js");
      await (release ? body.release(homeOf(command)) : body.kill(homeOf(command), options));
    });
}
