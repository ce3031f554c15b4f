import { z } from "zod";
import {
  type AgentStatus,
  agentMessage,
  agentStatus,
  conversation,
  conversationSummary,
  type Note,
  note,
  turn,
} from "../model/agent.js";
import { type Command, defineCommand } from "../model/command.js";
import { CallError } from "../model/errors.js";
import type { Shelf } from "../model/shelf.js";
import { PEOPLE, READERS } from "../model/source.js";
import type { Allowance } from "./allowance.js";
import type { Assistant } from "./assistant.js";
import type { Conversations } from "./conversations.js";
import { isRemote } from "./guards/remote.js";
import { type AgentSettings, HOW_TO_CONNECT } from "./settings.js";
import type { Toolbox } from "./toolbox.js";
import { listNotes } from "./tools/notes.js";

export interface CommandParts {
  settings: AgentSettings;
  assistant: Assistant;
  conversations: Conversations;
  allowance: Allowance;
  toolbox: Toolbox;
  notes: Shelf<Note>;
}

const nothing = z.strictObject({});
const byId = z.strictObject({ id: z.string().min(1).max(128) });

function statusOf({ settings: { model, judge }, allowance, toolbox }: CommandParts): AgentStatus {
  return {
    ...(model ? { model: { name: model.name, remote: isRemote(model) } } : { help: HOW_TO_CONNECT }),
    judge: judge?.model.name,
    today: allowance.today(),
    tools: toolbox.tools().map(({ name, risk }) => ({ name, risk })),
    left_out: toolbox.leftOut(),
  };
}

export function agentCommands(parts: CommandParts): Command[] {
  const { assistant, conversations, notes } = parts;
  return [
    defineCommand({
      name: "agent.status",
      summary: "The agent's model, tools and use today",
      route: { method: "GET", path: "/v1/agent" },
      roles: READERS,
      input: nothing,
      output: agentStatus,
      run: () => statusOf(parts),
    }),
    defineCommand({
      name: "agent.send",
      summary: "Say something to the agent, and wait for its turn to end",
      route: { method: "POST", path: "/v1/agent/messages" },
      roles: PEOPLE,
      input: agentMessage,
      output: turn,
      // A phone that locks its screen hangs up, so that does not cancel. The answer is stored.
      run: (message, { name }) => assistant.send(name, message),
    }),
    defineCommand({
      name: "agent.cancel",
      summary: "Stop your running turns",
      route: { method: "POST", path: "/v1/agent/cancel" },
      roles: PEOPLE,
      input: nothing,
      output: z.object({ cancelled: z.number() }),
      run: (_input, { name }) => ({ cancelled: assistant.cancel(name) }),
    }),
    defineCommand({
      name: "agent.conversations",
      summary: "Your conversations and those that rules started, newest first",
      route: { method: "GET", path: "/v1/agent/conversations" },
      roles: PEOPLE,
      input: nothing,
      output: z.object({ conversations: z.array(conversationSummary) }),
      run: (_input, { name }) => ({ conversations: conversations.list(name) }),
    }),
    defineCommand({
      name: "agent.conversation",
      summary: "One conversation, with its turns",
      route: { method: "GET", path: "/v1/agent/conversations/:id" },
      roles: PEOPLE,
      input: byId,
      output: conversation,
      run: ({ id }, { name }) => conversations.read(id, name),
    }),
    defineCommand({
      name: "agent.forget",
      summary: "Delete a conversation. The audit log keeps what it did",
      route: { method: "DELETE", path: "/v1/agent/conversations/:id" },
      roles: PEOPLE,
      input: byId,
      output: nothing,
      run({ id }, { name }) {
        conversations.forget(id, name);
        return {};
      },
    }),
    defineCommand({
      name: "agent.notes",
      summary: "The notes that agents keep",
      route: { method: "GET", path: "/v1/agent/notes" },
      roles: PEOPLE,
      input: nothing,
      output: z.object({ notes: z.array(note) }),
      run: () => ({ notes: listNotes(notes) }),
    }),
    defineCommand({
      name: "agent.forget_note",
      summary: "Delete a note",
      route: { method: "DELETE", path: "/v1/agent/notes/:id" },
      roles: PEOPLE,
      input: byId,
      output: nothing,
      run({ id }) {
        if (!notes.delete(id)) throw new CallError("not_found", "There is no such note.");
        return {};
      },
    }),
  ];
}
