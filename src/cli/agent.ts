import { type Command, Option } from "commander";
import { homeOf } from "./options.js";

export function addAgentCommands(program: Command): void {
  program
    .command("ask")
    .description("say something to the agent of the running daemon")
    .argument("<words...>", "such as: living room to 21")
    .option("-c, --continue", "go on with the last conversation from this shell")
    .option("--json", "print the whole turn as JSON")
    .action(async (words: string[], options, command: Command) => {
      await (await import("./agent/ask.js")).ask(homeOf(command), words.join(" "), options);
    });

  const agent = program.command("agent").description("look at the agent, or audition a model");
  agent
    .command("status")
    .description("show its model, its use today, its tools and those that did not load")
    .action(async (_options, command: Command) => {
      await (await import("./agent/ask.js")).showStatus(homeOf(command));
    });
  agent
    .command("eval")
    .description("audition the configured model in a simulated house, which leaves yours alone")
    .addOption(new Option("--half <half>", "run one half of the cases").choices(["tuning", "held_out"]))
    .option("--only <ids...>", "run only these cases")
    .addOption(new Option("--week", "let it manage a simulated week alone").conflicts(["half", "only"]))
    .option("--json", "print the scores and every case's result as JSON")
    .action(async (options, command: Command) => {
      await (await import("./agent/eval.js")).evaluate(homeOf(command), options);
    });
}
