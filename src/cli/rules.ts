import type { Command } from "commander";
import { homeOf } from "./options.js";
import type { ReplayFlags } from "./rules/replay.js";
import type { WhyFlags } from "./rules/why.js";

export function addRuleCommands(program: Command): void {
  program
    .command("replay")
    .description("run the rules and policies on disk over the recorded history, and show what would differ")
    .option("--since <when>", 'how far back: a duration, or a time such as "2027-01-14 06:00"', "7d")
    .option("--all", "list every difference, also one that recurs")
    .option("--json", "print JSON")
    .action(async (flags: ReplayFlags, command: Command) =>
      (await import("./rules/replay.js")).replay(homeOf(command), flags),
    );

  program
    .command("why")
    .description(
      "say who set a device's values and what was stopped, why a room has its target, or why a rule does not run",
    )
    .argument("<device>", "the id or name of a device or a room, or the id of a rule")
    .option("--rule", "it is the rule, though a device has the same name")
    .option("--at <time>", 'such as "07:30", "yesterday 22:00" or "2027-01-14 07:30" (default: now)')
    .option("--json", "print JSON")
    .action(async (device: string, flags: WhyFlags, command: Command) =>
      (await import("./rules/why.js")).why(homeOf(command), device, flags),
    );
}
