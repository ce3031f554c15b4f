import type { AgentProgress, Turn } from "../../../model/agent.js";
import { call, link, onNews } from "../../link/link.js";
import { token } from "../../state/session.js";
import { Store } from "../../state/store.js";

// Kept outside the screen, because a turn can take minutes and people look at other screens meanwhile.

export interface Chat {
  /** Undefined until a new conversation's first turn starts. */
  id?: string;
  /** The rule that started it, in which case nobody can add to it. */
  rule?: string;
  turns: Turn[];
  /** The turn under way. Its text is unknown if it began before the link was last made. */
  pending?: { text?: string; steps: AgentProgress[] };
}

export const chat = new Store<Chat>({ turns: [] });

export function startConversation(): void {
  chat.set({ turns: [] });
}

export async function openConversation(id: string): Promise<void> {
  const { rule, turns } = await call("agent.conversation", { id });
  chat.set({ id, rule, turns });
}

export async function say(text: string): Promise<void> {
  const { id } = chat.value;
  chat.set({ ...chat.value, pending: { text, steps: [] } });
  try {
    const turn = await call("agent.send", { text, conversation: id });
    const turns = [...chat.value.turns.filter((earlier) => earlier.id !== turn.id), turn];
    chat.set({ id: turn.conversation, turns });
  } finally {
    chat.set({ ...chat.value, pending: undefined });
  }
}

/** Fetches a reply that came while the phone was away. The daemon finishes a turn whoever is listening. */
function catchUp(): void {
  const { id } = chat.value;
  // A conversation whose first turn is still running is not stored yet. Its progress will call this again.
  if (id) openConversation(id).catch(() => {});
}

function follow(step: AgentProgress): void {
  const { id, pending } = chat.value;
  const isOurs = id ? id === step.conversation : pending !== undefined;
  if (!isOurs) return;
  if (step.stage !== "done") {
    chat.set({
      ...chat.value,
      id: step.conversation,
      pending: { ...pending, steps: [...(pending?.steps ?? []), step] },
    });
  } else if (pending?.text === undefined) {
    catchUp();
  }
}

export function startChat(): void {
  onNews("agent.progress", follow);
  link.subscribe(({ status }) => status === "live" && catchUp());
  token.subscribe(startConversation);
}
