import type { AgentStatus, Note } from "../model/agent.js";
import { implement } from "../model/api.js";
import type { Command } from "../model/command.js";
import type { DoorView } from "../model/door.js";
import { CallError } from "../model/errors.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { PEOPLE, READERS } from "../model/source.js";
import type { Allowance } from "./allowance.js";
import type { Assistant } from "./assistant.js";
import { mayBeGiven } from "./context/small.js";
import type { Conversations } from "./conversations.js";
import { isRemote } from "./guards/remote.js";
import { type AgentSettings, HOW_TO_CONNECT } from "./settings.js";
import type { Toolbox } from "./toolbox.js";
import { listNotes } from "./tools/notes.js";
import { summaryOf, transcriptOf } from "./transcript.js";

const NOT_FOR_SMALL = "A small model is not given it. See agent.model.context_tokens.";

export interface CommandParts {
  settings: AgentSettings;
  assistant: Assistant;
  conversations: Conversations;
  allowance: Allowance;
  toolbox: Toolbox;
  notes: KeyValueStore<Note>;
  view: Pick<DoorView, "action" | "activity">;
  onUpdate(): void;
}

function statusOf({ settings: { model, judge }, allowance, toolbox }: CommandParts): AgentStatus {
  const loaded = toolbox.tools();
  const spared = loaded.filter(({ name }) => !mayBeGiven(model, name));
  return {
    ...(model ? { model: { name: model.name, remote: isRemote(model) } } : { help: HOW_TO_CONNECT }),
    judge: judge?.model.name,
    today: allowance.today(),
    tools: loaded.filter((tool) => !spared.includes(tool)).map(({ name, risk }) => ({ name, risk })),
    left_out: [...toolbox.leftOut(), ...spared.map(({ name }) => ({ name, why: NOT_FOR_SMALL }))],
  };
}

export function agentCommands(parts: CommandParts): Command[] {
  const { assistant, conversations, notes, view, onUpdate } = parts;
  return [
    implement("agent.status", {
      summary: "The agent's model, tools and use today",
      route: { method: "GET", path: "/v1/agent" },
      roles: READERS,
      run: () => statusOf(parts),
    }),
    implement("agent.send", {
      summary: "Say something to the agent, and wait for its turn to end",
      route: { method: "POST", path: "/v1/agent/messages" },
      roles: PEOPLE,
      // A phone that locks its screen hangs up, so that does not cancel. The answer is stored.
      run: (message, { name }) => assistant.send(name, message),
    }),
    implement("agent.cancel", {
      summary: "Stop your running turns",
      route: { method: "POST", path: "/v1/agent/cancel" },
      roles: PEOPLE,
      run: (_input, { name }) => ({ cancelled: assistant.cancel(name) }),
    }),
    implement("agent.conversations", {
      summary: "Your conversations and the unattended ones, newest first",
      route: { method: "GET", path: "/v1/agent/conversations" },
      roles: PEOPLE,
      run: (_input, { name }) => ({
        conversations: conversations
          .list(name)
          .map((stored) => summaryOf(stored, assistant.running(stored.id))),
      }),
    }),
    implement("agent.conversation", {
      summary: "One conversation, with its turns and what has come of their requests",
      route: { method: "GET", path: "/v1/agent/conversations/:id" },
      roles: PEOPLE,
      run: ({ id }, { name }) => transcriptOf(conversations.read(id, name), assistant.running(id), view),
    }),
    implement("agent.forget", {
      summary: "Delete a conversation. The audit log keeps what it did",
      route: { method: "DELETE", path: "/v1/agent/conversations/:id" },
      roles: PEOPLE,
      run({ id }, { name }) {
        conversations.read(id, name);
        // Its end would store it again.
        if (assistant.running(id).length > 0)
          throw new CallError("conflict", "The assistant is still working on that conversation.");
        conversations.forget(id, name);
        onUpdate();
        return {};
      },
    }),
    implement("agent.notes", {
      summary: "The notes that agents keep",
      route: { method: "GET", path: "/v1/agent/notes" },
      roles: PEOPLE,
      run: () => ({ notes: listNotes(notes) }),
    }),
    implement("agent.forget_note", {
      summary: "Delete a note",
      route: { method: "DELETE", path: "/v1/agent/notes/:id" },
      roles: PEOPLE,
      run({ id }) {
        if (!notes.delete(id)) throw new CallError("not_found", "There is no such note.");
        onUpdate();
        return {};
      },
    }),
  ];
}
