import { z } from "zod";
import { activity, result, taint } from "./action.js";
import { risk } from "./tool.js";

// What people see of the built-in agent: its turns, its conversations and its progress.

export const MAX_MESSAGE_LENGTH = 4000;

export const agentMessage = z.strictObject({
  text: z.string().trim().min(1).max(MAX_MESSAGE_LENGTH),
  conversation: z.string().min(1).max(128).optional().describe("Left out, a new conversation starts"),
  message_id: z
    .string()
    .min(1)
    .max(128)
    .optional()
    .describe("Makes a retry safe: sent again, it gives the same turn"),
});
export type AgentMessage = z.infer<typeof agentMessage>;

export const judgement = z.discriminatedUnion("status", [
  z.object({ status: z.literal("skipped"), why: z.enum(["no_judge", "no_stakes", "no_reply"]) }),
  z.object({ status: z.literal("failed"), why: z.string() }),
  z.object({
    status: z.literal("scored"),
    passed: z.boolean(),
    /** The weighted mean of `principles`, from 0 to 1. */
    score: z.number(),
    principles: z.record(z.string(), z.number()),
    worst: z.string(),
  }),
]);
export type Judgement = z.infer<typeof judgement>;

/** Only `answered` has the model's words as its reply. The others have Hearthgate's own. */
export const turnEnding = z.enum([
  "answered",
  "quiet",
  "withheld",
  "distress",
  "repeated",
  "step_limit",
  "daily_limit",
  "no_model",
  "model_failed",
  "cancelled",
  "interrupted",
]);
export type TurnEnding = z.infer<typeof turnEnding>;

export const turn = z.object({
  /** Also the group of its requests, so one call undoes them all. */
  id: z.string(),
  conversation: z.string(),
  at: z.string(),
  /** What was asked. */
  text: z.string(),
  message_id: z.string().optional(),
  reply: z.string(),
  /** What the door had done by the turn's end, a line for each request. No model writes it. */
  account: z.string(),
  /** Reads are not among them. */
  actions: z.array(result),
  ending: turnEnding,
  judgement,
  /** The free text that the conversation has read so far. With any, its actions are proposals. */
  taint: z.array(taint),
});
export type Turn = z.infer<typeof turn>;

export const conversationSummary = z.object({
  id: z.string(),
  title: z.string(),
  /** The rule that started it. Every person can read such a conversation, and nobody can add to it. */
  rule: z.string().optional(),
  /** What woke the assistant, if it started by itself. It is read like one that a rule started. */
  woken: z.string().optional(),
  updated_at: z.string(),
  tainted: z.boolean(),
  /** One of its turns has not ended. */
  running: z.boolean(),
  /** That of its newest message, by which a sender can tell that the message arrived. */
  message_id: z.string().optional(),
});
export type ConversationSummary = z.infer<typeof conversationSummary>;

/** The notification `agent.progress`, for the person who asked. It never holds a model's words. */
export const agentProgress = z.object({
  conversation: z.string(),
  turn: z.string(),
  stage: z.enum(["waiting", "thinking", "tool", "judging", "done"]),
  /** With the stage `tool`: a registered tool's name. */
  tool: z.string().optional(),
});
export type AgentProgress = z.infer<typeof agentProgress>;

export const runningTurn = turn
  .pick({ id: true, at: true, text: true, message_id: true })
  .extend({ steps: z.array(agentProgress) });
export type RunningTurn = z.infer<typeof runningTurn>;

export const conversation = conversationSummary.extend({
  /** Those that have ended, as they stood then. */
  turns: z.array(turn),
  running_turns: z.array(runningTurn),
  /** The door's present record of what all these turns asked for. */
  activity: z.array(activity),
});
export type Conversation = z.infer<typeof conversation>;

/** The `broadcast`, with no parameters, that says the conversations, the notes or the day's use have changed. */
export const AGENT_UPDATED = "agent.updated";

export const note = z.object({
  id: z.string(),
  at: z.string(),
  text: z.string(),
  /** Whether the note's writer may have read free text. If so, reading the note taints too. */
  tainted: z.boolean(),
});
export type Note = z.infer<typeof note>;

const allowance = z.object({ used: z.number(), limit: z.number() });

export const agentStatus = z.object({
  /** Left out while none is configured. `help` then says how to connect one. */
  model: z.object({ name: z.string(), remote: z.boolean() }).optional(),
  help: z.string().optional(),
  judge: z.string().optional(),
  today: z.object({ turns: allowance, tokens: allowance }),
  tools: z.array(z.object({ name: z.string(), risk })),
  /** Tools that did not load, each with what it needs. */
  left_out: z.array(z.object({ name: z.string(), why: z.string() })),
});
export type AgentStatus = z.infer<typeof agentStatus>;

/**
 * A rule's `{ agent: PROMPT }` step. The household gets the reply as a notice, if there is one.
 * It resolves to why there was no answer, if there was none, and never rejects.
 */
export type StartTurn = (step: { rule: string; prompt: string }) => Promise<string | undefined>;
