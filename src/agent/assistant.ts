import { randomUUID } from "node:crypto";
import type {
  AgentMessage,
  AgentProgress,
  RunningTurn,
  StartTurn,
  Turn,
  TurnEnding,
} from "../model/agent.js";
import { isoTime } from "../model/clock.js";
import { CallError, messageOf } from "../model/errors.js";
import type { Notify } from "../model/notice.js";
import type { Starter } from "./conversations.js";
import { INTERRUPTED } from "./endings.js";
import type { TurnParts } from "./turn.js";

const MAX_OPEN_TURNS = 4;

/** What the list of rules says of a step whose turn gave no answer. */
const UNANSWERED: Record<TurnEnding, string | undefined> = {
  answered: undefined,
  quiet: undefined,
  distress: undefined,
  withheld: "The assistant’s reply did not pass its check.",
  repeated: "The assistant kept making the same call, and was stopped.",
  step_limit: "The assistant ran out of steps.",
  daily_limit: "The assistant had reached its limit for the day.",
  no_model: "The assistant has no model, so it was not asked.",
  model_failed: "The assistant’s model did not answer.",
  cancelled: "The assistant was stopped.",
  interrupted: "Hearthgate was stopped before the assistant had finished.",
};

export interface AssistantParts extends TurnParts {
  notify: Notify;
  tell(person: string, progress: AgentProgress): void;
  /** A turn has ended. */
  onUpdate(): void;
}

interface OpenTurn {
  conversation: string;
  starter: Starter;
  shown: RunningTurn;
  stop: AbortController;
  turn: Promise<Turn>;
  ended: Promise<unknown>;
}

/** The built-in agent. A conversation's turns wait for each other, and for nothing else. */
export class Assistant {
  private readonly open = new Set<OpenTurn>();

  constructor(private readonly parts: AssistantParts) {}

  async send(person: string, message: AgentMessage): Promise<Turn> {
    const { conversation, message_id } = message;
    const own = this.openTurns(({ starter }) => starter.person === person);
    const earlier =
      message_id &&
      (own.find(({ shown }) => shown.message_id === message_id)?.turn ??
        this.parts.conversations.answerTo(message_id, person));
    if (earlier) return earlier;
    if (own.length >= MAX_OPEN_TURNS)
      throw new CallError("too_many", `The agent is still working on ${own.length} of your messages.`);
    const isStored = conversation !== undefined && !own.some((turn) => turn.conversation === conversation);
    if (isStored && this.parts.conversations.read(conversation, person).starter.person === undefined)
      throw new CallError("forbidden", "No person started that conversation. Start one of your own.");
    return this.begin({ person }, message);
  }

  readonly startTurn: StartTurn = async ({ rule, prompt }) => {
    const { settings, log } = this.parts;
    if (!settings.model) {
      log.info(`The rule "${rule}" has a step for the agent, which has no model.`);
      return UNANSWERED.no_model;
    }
    if (this.openTurns(({ starter }) => starter.rule === rule).length > 0) {
      log.warn(`The rule "${rule}" started no turn, because its last one is still running.`);
      return "The assistant was still busy with the run before, so it was not asked.";
    }
    const turn = await this.unattended({ rule }, prompt, `The agent, for the rule "${rule}"`);
    return turn ? UNANSWERED[turn.ending] : "The assistant failed. The log says why.";
  };

  /** A turn that nobody asked for. It never rejects. */
  readonly wake = (woken: string, prompt: string): Promise<Turn | undefined> =>
    this.unattended({ woken }, prompt, "From the assistant");

  /** A conversation's turns that have not ended, oldest first. */
  running(conversation: string): RunningTurn[] {
    return this.openTurns((turn) => turn.conversation === conversation).map(({ shown }) => shown);
  }

  /** Ends a person's turns, and says how many. A request that is already at the door still gets its result. */
  cancel(person: string): number {
    const turns = this.openTurns(({ starter }) => starter.person === person);
    for (const { stop } of turns) stop.abort();
    return turns.length;
  }

  async idle(): Promise<void> {
    while (this.open.size > 0) await Promise.all([...this.open].map(({ ended }) => ended));
  }

  async stop(): Promise<void> {
    for (const { stop } of this.open) stop.abort(INTERRUPTED);
    await Promise.all([...this.open].map(({ ended }) => ended));
  }

  /** The household hears the reply, if there is one. The model cannot keep quiet about what it asked for. */
  private async unattended(starter: Starter, text: string, title: string): Promise<Turn | undefined> {
    try {
      const turn = await this.begin(starter, { text });
      const { reply, account, actions, ending } = turn;
      const parts = ending === "withheld" ? [reply] : ending === "quiet" ? [account] : [reply, account];
      const isSilent = ending === "interrupted" || (ending === "quiet" && actions.length === 0);
      if (!isSilent) this.parts.notify({ event: "message", title, message: parts.join("\n\n") });
      return turn;
    } catch (error) {
      this.parts.log.error(
        `An unattended turn failed (${starter.rule ?? starter.woken}): ${messageOf(error)}`,
      );
      return undefined;
    }
  }

  private openTurns(matches: (turn: OpenTurn) => boolean): OpenTurn[] {
    return [...this.open].filter(matches);
  }

  private begin(
    starter: Starter,
    { text, message_id, conversation = randomUUID() }: AgentMessage,
  ): Promise<Turn> {
    const { conversations, clock, scrub, tell, onUpdate } = this.parts;
    const [id, atMs, stop] = [randomUUID(), clock.now(), new AbortController()];
    const shown: RunningTurn = { id, at: isoTime(atMs), text: scrub(text), message_id, steps: [] };
    const report = (stage: AgentProgress["stage"], tool?: string): void => {
      const step = { conversation, turn: id, stage, tool };
      shown.steps.push(step);
      if (starter.person !== undefined) tell(starter.person, step);
    };
    const earlier = this.openTurns((turn) => turn.conversation === conversation).at(-1);
    if (earlier) report("waiting");

    const run = async (): Promise<Turn> => {
      const [{ TurnRun }] = await Promise.all([import("./turn.js"), earlier?.ended]);
      // Read only now, so that it holds what the earlier turn read.
      const stored = conversations.open(conversation, starter, scrub(text));
      return new TurnRun(
        { id, conversation: stored, text, messageId: message_id, atMs, cancelled: stop.signal, report },
        this.parts,
      ).run();
    };
    const turn = run().finally(() => {
      this.open.delete(entry);
      report("done");
      onUpdate();
    });
    const entry: OpenTurn = { conversation, starter, shown, stop, turn, ended: turn.catch(() => {}) };
    this.open.add(entry);
    return turn;
  }
}
