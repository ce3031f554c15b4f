import type { Command } from "commander";

export interface ModelFlags {
  model?: string;
  modelUrl?: string;
  modelContext?: number;
}

export function withModelFlags(command: Command): Command {
  return command
    .option("--model <name>", "for the agent: ollama/NAME, anthropic/NAME, google/NAME or openai/NAME")
    .option("--model-url <url>", "an OpenAI-compatible server, where --model is the bare name")
    .option("--model-context <tokens>", "how much its server holds at once", Number);
}
