import type { Command } from "commander";

export function addPlannerCommands(_program: Command): void {}
