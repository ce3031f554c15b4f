import { createRequire } from "node:module";
import { Command } from "commander";
import { addAccessCommands } from "./access.js";
import { addAgentCommands } from "./agent.js";
import { addDemoCommands } from "./demo.js";
import { addGatewayCommands } from "./gateways.js";
import { addHomeCommands } from "./home.js";
import { addMaintenanceCommands } from "./maintenance.js";
import { addPlannerCommands } from "./planner.js";
import { addRuleCommands } from "./rules.js";
import { addSetupCommands } from "./setup.js";
import { addShellCommands } from "./shell.js";

const { version } = createRequire(import.meta.url)("hearthgate/package.json") as { version: string };

export const program = new Command("hearthgate")
  .description("One door for everything that commands your heating and battery.")
  .version(version)
  .option("--home <dir>", "the folder with config/, policies/ and rules/ (default: the current one)")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see how it is used.");

// These files only declare their commands. Each loads what it needs when it runs, so that all start quickly.
addHomeCommands(program);
addDemoCommands(program);
addSetupCommands(program);
addShellCommands(program);
addAccessCommands(program);
addRuleCommands(program);
addAgentCommands(program);
addPlannerCommands(program);
addGatewayCommands(program);
addMaintenanceCommands(program);
