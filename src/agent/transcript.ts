import type { Conversation, ConversationSummary, RunningTurn } from "../model/agent.js";
import type { DoorView } from "../model/door.js";
import type { StoredConversation } from "./conversations.js";

// A conversation as people read it: what is stored, what still runs, and the door's record as it is now.

export function summaryOf(stored: StoredConversation, running: readonly RunningTurn[]): ConversationSummary {
  const { id, title, starter, taint, turns } = stored;
  const newest = running.at(-1) ?? turns.at(-1);
  return {
    id,
    title,
    rule: starter.rule,
    woken: starter.woken,
    updated_at: newest?.at ?? "",
    tainted: taint.length > 0,
    running: running.length > 0,
    message_id: newest?.message_id,
  };
}

export function transcriptOf(
  stored: StoredConversation,
  running: RunningTurn[],
  view: Pick<DoorView, "action" | "activity">,
): Conversation {
  // A running turn is stored as interrupted until it ends.
  const turns = stored.turns.filter(({ id }) => !running.some((turn) => turn.id === id));
  const unfinished = [...turns.filter(({ ending }) => ending === "interrupted"), ...running];
  const records = [
    ...turns.flatMap(({ actions }) => actions).flatMap(({ id }) => view.action(id) ?? []),
    ...unfinished.flatMap(({ id }) => view.activity({ group: id })),
  ];
  const activity = [...new Map(records.map((record) => [record.id, record])).values()];
  return { ...summaryOf(stored, running), turns, running_turns: running, activity };
}
