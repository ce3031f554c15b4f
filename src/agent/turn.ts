import type { AgentProgress, Turn } from "../model/agent.js";
import type { Audit } from "../model/audit.js";
import { type Clock, isoTime } from "../model/clock.js";
import type { DoorClient, DoorView } from "../model/door.js";
import type { Log, Scrub } from "../model/log.js";
import { BUILT_IN_AGENT } from "../model/source.js";
import type { ListTools } from "../model/tool.js";
import { capitalise } from "../model/words/names.js";
import type { PeopleWords } from "../model/words/people.js";
import { accountOf } from "./account.js";
import type { Allowance } from "./allowance.js";
import { Calls } from "./calls.js";
import { type Chat, type ChatAnswer, type ChatRequest, type Message, within } from "./chat.js";
import { cleanMessage } from "./clean.js";
import { roomOf } from "./context/fit.js";
import { toolsFor } from "./context/small.js";
import type { Conversations, Starter, StoredConversation } from "./conversations.js";
import { DAILY_LIMIT, type Ending, INTERRUPTED } from "./endings.js";
import { caringReply, showsDistress } from "./guards/distress.js";
import { type Redact, redactor } from "./guards/redact.js";
import type { Rubric } from "./guards/rubric.js";
import { runLoop } from "./loop.js";
import { adviceFor, type PromptParts, systemPrompt } from "./prompt.js";
import { HOW_TO_CONNECT, type ModelSettings } from "./settings.js";

const MAX_REASON_LENGTH = 200;
const NOT_KNOWN = "The turn did not end. Activity shows what it had done by then.";

export interface TurnParts extends PromptParts {
  door: DoorClient;
  view: Pick<DoorView, "action" | "activity">;
  words: PeopleWords;
  tools: ListTools;
  conversations: Conversations;
  allowance: Allowance;
  audit: Pick<Audit, "record">;
  clock: Clock;
  log: Log;
  scrub: Scrub;
  rubric(): Rubric;
  situation(starter: Starter): string;
}

export interface TurnRequest {
  id: string;
  conversation: StoredConversation;
  text: string;
  messageId?: string;
  /** When it was asked, which may be a while before it runs. */
  atMs: number;
  cancelled: AbortSignal;
  report(stage: AgentProgress["stage"], tool?: string): void;
}

/** One message, from its guards to its stored answer. */
export class TurnRun {
  private readonly redact: Redact;
  /** The same for the whole turn, since a cache and a model's signed reasoning both depend on it. */
  private readonly prompt: Pick<ChatRequest, "system" | "briefing">;
  private readonly calls: Calls;
  private readonly messages: Message[] = [];

  constructor(
    private readonly request: TurnRequest,
    private readonly parts: TurnParts,
  ) {
    const { id, conversation, text, atMs } = request;
    const { person, rule, woken } = conversation.starter;
    const redact = redactor(parts.settings.redact);
    this.redact = (words) => redact(parts.scrub(words));
    const asker =
      person === undefined ? capitalise(parts.words.source({ kind: "rule", name: rule ?? "" })) : person;
    const { settings, home } = parts;
    const system = systemPrompt(parts, atMs);
    const briefing = parts.situation(conversation.starter);
    this.prompt = { system, briefing };
    // A short answer goes on with the topic before it, and an unattended turn has its task from the brief.
    const said = [
      text,
      (person === undefined ? settings.instructions : conversation.turns.at(-1)?.text) ?? "",
    ];
    this.calls = new Calls({
      ...parts,
      tools: parts.tools(),
      offer: (tools) => toolsFor(settings.model, tools, `${system}\n${briefing}`, home.devices(), said),
      context: { group: id, answers: person === undefined ? undefined : { person, atMs } },
      reason: `${woken ?? `${asker} asked`}: ${this.redact(text).slice(0, MAX_REASON_LENGTH)}`,
      advice: adviceFor(settings),
      taint: conversation.taint,
      lastTurn: () => parts.conversations.lastActingTurn(conversation)?.id,
      record: (step, data) => this.record(step, data),
      onRun: (tool) => request.report("tool", tool),
    });
  }

  async run(): Promise<Turn> {
    const { conversation } = this.request;
    const { conversations, log, scrub } = this.parts;
    this.record("start", conversation.starter);
    // If the daemon dies, this is what stays. Its changes are then found by the turn's id.
    conversations.add(conversation, { ...this.turnOf(INTERRUPTED), account: NOT_KNOWN }, []);
    const ended = await this.answer();
    const { ending, reply, original } = ended;
    // Every reader can see the audit log, so it does not say that someone was in distress.
    this.record("end", { ending: ending === "distress" ? "answered" : ending });
    if (ending === "model_failed") log.warn(reply);
    const turn = this.turnOf(ended);
    if (this.messages.length > 0) this.messages.push({ role: "assistant", text: reply, calls: [], original });
    conversations.add(
      conversation,
      turn,
      this.messages.map((message) => cleanMessage(message, scrub)),
    );
    return turn;
  }

  private turnOf({ ending, reply, judgement = { status: "skipped", why: "no_reply" } }: Ending): Turn {
    const { id, conversation, text, messageId, atMs } = this.request;
    return {
      id,
      conversation: conversation.id,
      at: isoTime(atMs),
      text: this.parts.scrub(text),
      message_id: messageId,
      reply,
      account: this.account(),
      actions: [...this.calls.actions],
      ending,
      judgement,
      taint: [...this.calls.taint],
    };
  }

  private async answer(): Promise<Ending> {
    const { settings, allowance } = this.parts;
    const { conversation, text } = this.request;
    // First of all, so that neither a limit nor a missing model stands in the way of help.
    if (settings.distress.enabled && conversation.starter.person !== undefined && showsDistress(text))
      return { ending: "distress", reply: caringReply(settings.distress.help) };
    if (!settings.model) return { ending: "no_model", reply: HOW_TO_CONNECT };
    if (!allowance.has("turns")) return DAILY_LIMIT;
    allowance.spend("turns", 1);
    return this.converse(await this.open(settings.model));
  }

  private async converse(writer: Chat): Promise<Ending> {
    const { settings, clock, rubric, allowance } = this.parts;
    const { text, cancelled, report } = this.request;
    const { judge } = settings;
    this.messages.push({ role: "user", text: this.parts.scrub(text) });
    return runLoop(this.messages, {
      question: text,
      calls: this.calls,
      maxSteps: settings.max_steps,
      mayBeQuiet: this.request.conversation.starter.person === undefined,
      judge: judge && {
        chat: await this.open(judge.model),
        room: roomOf(judge.model),
        always: judge.always_judge,
        clock,
        rubric,
      },
      redact: this.redact,
      cancelled,
      ask: (messages) => this.ask(writer, messages),
      hasTokens: () => allowance.has("tokens"),
      account: (reader) => this.account(reader),
      onJudging: () => report("judging"),
      onJudged: (judgement) => this.record("judgement", judgement),
    });
  }

  private ask(writer: Chat, messages: readonly Message[]): Promise<ChatAnswer> {
    const { settings, clock } = this.parts;
    const { conversation, cancelled, report } = this.request;
    const request = { ...this.prompt, memory: conversation.memory, messages, tools: this.calls.tools };
    report("thinking");
    return within(clock, settings.timeout, cancelled, (signal) => writer(request, signal));
  }

  /** A model whose every call is counted and audited. */
  private async open(model: ModelSettings): Promise<Chat> {
    const { openModel } = await import("./models.js");
    const chat = openModel(model, { ...this.parts, redact: this.redact });
    return async (request, signal) => {
      const answer = await chat(request, signal);
      this.parts.allowance.spend("tokens", answer.tokens);
      this.record("model", { model: model.name, tokens: answer.tokens, calls: answer.calls.length });
      return answer;
    };
  }

  private account(reader?: "model"): string {
    const { view, words } = this.parts;
    return this.redact(accountOf(this.calls.actions, view, reader ? words.inCelsius() : words));
  }

  private record(step: string, data: Record<string, unknown>): void {
    this.parts.audit.record({
      kind: "agent",
      source: BUILT_IN_AGENT,
      data: { turn: this.request.id, step, ...data },
    });
  }
}
