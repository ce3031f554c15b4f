import type {
  AgentMessage,
  AgentProgress,
  AgentStatus,
  Conversation,
  ConversationSummary,
  Note,
  Turn,
} from "../../model/agent.js";
import type { Calls, Notifications } from "../../model/api.js";
import type { EnergyPlan, EnergySavings } from "../../model/energy.js";
import type { Explanation, OneOff, RuleStatus } from "../../model/rules.js";

type Nothing = Record<string, never>;

interface Call<Params, Result = unknown> {
  params: Params;
  result: Result;
}

/** The server's own calls, and those that the other parts add. */
export interface AppCalls extends Calls {
  "agent.status": Call<Nothing, AgentStatus>;
  "agent.send": Call<AgentMessage, Turn>;
  "agent.cancel": Call<Nothing>;
  "agent.conversations": Call<Nothing, { conversations: ConversationSummary[] }>;
  "agent.conversation": Call<{ id: string }, Conversation>;
  "agent.forget": Call<{ id: string }>;
  "agent.notes": Call<Nothing, { notes: Note[] }>;
  "agent.forget_note": Call<{ id: string }>;
  "energy.plan": Call<Nothing, EnergyPlan>;
  "energy.savings": Call<{ days: number }, EnergySavings>;
  "rules.list": Call<Nothing, { rules: RuleStatus[] }>;
  "rules.pause": Call<{ id: string }>;
  "rules.resume": Call<{ id: string }>;
  "one_offs.list": Call<Nothing, { one_offs: OneOff[] }>;
  "one_offs.cancel": Call<{ id: string }>;
  "device.why": Call<{ id: string }, Explanation>;
}

export interface News extends Notifications {
  "agent.progress": AgentProgress;
  "energy.updated": Nothing;
  "rules.updated": Nothing;
}

export type Method = keyof AppCalls;
export type ParamsOf<Name extends Method> = AppCalls[Name]["params"];
export type ResultOf<Name extends Method> = AppCalls[Name]["result"];
