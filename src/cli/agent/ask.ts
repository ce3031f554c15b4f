import { stripVTControlCharacters } from "node:util";
import type { AgentProgress, AgentStatus, ConversationSummary, Turn } from "../../model/agent.js";
import { type DaemonClient, withDaemon } from "../local-client.js";

/** A model's words must not move the cursor, or they could paint over the door's account. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

async function lastConversation(daemon: DaemonClient): Promise<string | undefined> {
  const { conversations } = await daemon.call<{ conversations: ConversationSummary[] }>(
    "agent.conversations",
    {},
  );
  return conversations.find(({ rule }) => rule === undefined)?.id;
}

export async function ask(
  home: string,
  text: string,
  options: { continue?: boolean; json?: boolean },
): Promise<void> {
  const turn = await withDaemon(home, async (daemon) => {
    const conversation = options.continue ? await lastConversation(daemon) : undefined;
    daemon.on<AgentProgress>("agent.progress", ({ stage, tool }) => {
      if (process.stderr.isTTY && stage !== "done") console.error(`… ${tool ?? stage}`);
    });
    // Ctrl-C ends the turn, and its account is still printed. A second one leaves at once.
    process.once("SIGINT", () => void daemon.call("agent.cancel", {}).catch(() => {}));
    return daemon.call<Turn>("agent.send", { text, conversation });
  });
  const account = turn.account.replace(/^/gm, "door: ");
  console.log(options.json ? JSON.stringify(turn) : printable(`${turn.reply}\n\n${account}`));
  if (turn.ending !== "answered" && turn.ending !== "distress") process.exitCode = 1;
}

export async function showStatus(home: string): Promise<void> {
  const { model, help, judge, today, tools, left_out } = await withDaemon(home, (daemon) =>
    daemon.call<AgentStatus>("agent.status", {}),
  );
  const lines = [
    model ? `Model: ${model.name} (${model.remote ? "remote" : "local"})` : help,
    `Judge: ${judge ?? "none"}`,
    `Today: ${today.turns.used} of ${today.turns.limit} turns, ${today.tokens.used} of ${today.tokens.limit} tokens`,
    `Tools: ${tools.map(({ name }) => name).join(", ")}`,
    ...left_out.map(({ name, why }) => `Left out: ${name}. ${why}`),
  ];
  console.log(lines.join("\n"));
}
