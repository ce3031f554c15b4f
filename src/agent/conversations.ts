import type { Taint } from "../model/action.js";
import type { Turn } from "../model/agent.js";
import { CallError } from "../model/errors.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { mayHaveChanged } from "./account.js";
import type { Message } from "./chat.js";
import { shed } from "./context/shed.js";

const MAX_CONVERSATIONS = 30;
const MAX_TURNS = 100;
const MAX_MEMORY_LENGTH = 100_000;
const MAX_TITLE_LENGTH = 80;

/** Who started a conversation: a person, a rule, or what woke the assistant. */
export type Starter =
  | { person: string; rule?: undefined; woken?: undefined }
  | { rule: string; person?: undefined; woken?: undefined }
  | { woken: string; person?: undefined; rule?: undefined };

export interface StoredConversation {
  id: string;
  starter: Starter;
  title: string;
  turns: Turn[];
  /** It outlives the turns that brought it. */
  taint: Taint[];
  /** What the model is shown of earlier turns, a list of messages for each. */
  memory: Message[][];
}

function lastAt({ turns }: StoredConversation): string {
  return turns.at(-1)?.at ?? "";
}

/** Stored conversations. A person sees their own and the unattended ones, and no one else's. */
export class Conversations {
  constructor(private readonly keyValues: KeyValueStore<StoredConversation>) {}

  /** A conversation as it is stored, or a new one. */
  open(id: string, starter: Starter, text: string): StoredConversation {
    const title = text.slice(0, MAX_TITLE_LENGTH);
    return this.keyValues.get(id) ?? { id, starter, title, turns: [], taint: [], memory: [] };
  }

  add(stored: StoredConversation, turn: Turn, messages: Message[]): void {
    const turns = [...stored.turns, turn].slice(-MAX_TURNS);
    const memory = shed([...stored.memory, messages], MAX_MEMORY_LENGTH, (one) => JSON.stringify(one).length);
    // A full disk must not cost the person the account of what was done.
    this.keyValues.putLater(stored.id, { ...stored, turns, memory, taint: turn.taint });
    for (const { id } of this.of(stored.starter.person).slice(MAX_CONVERSATIONS))
      this.keyValues.putLater(id, undefined);
  }

  /** Newest first. */
  list(person: string): StoredConversation[] {
    return this.all().filter(({ starter }) => starter.person === undefined || starter.person === person);
  }

  read(id: string, person: string): StoredConversation {
    const stored = this.keyValues.get(id);
    if (!stored || (stored.starter.person !== undefined && stored.starter.person !== person))
      throw new CallError("not_found", "You have no such conversation.");
    return stored;
  }

  /** The turn that a person's message has already had. */
  answerTo(messageId: string, person: string): Turn | undefined {
    return this.of(person)
      .flatMap(({ turns }) => turns)
      .find(({ message_id }) => message_id === messageId);
  }

  forget(id: string, person: string): void {
    this.keyValues.delete(this.read(id, person).id);
  }

  forgetAll(person: string): void {
    for (const { id } of this.of(person)) this.keyValues.putLater(id, undefined);
  }

  /** What "undo that" means: the last turn that acted in this conversation. */
  lastActingTurn({ turns }: StoredConversation): Turn | undefined {
    const acted = ({ actions }: Turn): boolean =>
      actions.some(
        (result) => !result.reversal_of && (mayHaveChanged(result) || result.outcome === "proposed"),
      );
    return turns.findLast(acted);
  }

  private of(person: string | undefined): StoredConversation[] {
    return this.all().filter(({ starter }) => starter.person === person);
  }

  private all(): StoredConversation[] {
    const stored = this.keyValues.entries().map(([, conversation]) => conversation);
    return stored.sort((a, b) => lastAt(b).localeCompare(lastAt(a)));
  }
}
