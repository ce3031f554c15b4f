import { randomUUID } from "node:crypto";
import type { AgentMessage, AgentProgress, StartTurn, Turn } from "../model/agent.js";
import { CallError, messageOf } from "../model/errors.js";
import type { Notify } from "../model/notice.js";
import type { Starter } from "./conversations.js";
import type { TurnParts } from "./turn.js";

const MAX_OPEN_TURNS = 4;

export interface AssistantParts extends TurnParts {
  notify: Notify;
  tell(person: string, progress: AgentProgress): void;
}

interface OpenTurn {
  conversation: string;
  starter: Starter;
  stop: AbortController;
  ended: Promise<unknown>;
}

/** The built-in agent. A conversation's turns wait for each other, and for nothing else. */
export class Assistant {
  private readonly open = new Set<OpenTurn>();

  constructor(private readonly parts: AssistantParts) {}

  async send(person: string, { text, conversation }: AgentMessage): Promise<Turn> {
    const own = this.openTurns(({ starter }) => starter.person === person);
    if (own.length >= MAX_OPEN_TURNS)
      throw new CallError("too_many", `The agent is still working on ${own.length} of your messages.`);
    const isStored = conversation !== undefined && !own.some((turn) => turn.conversation === conversation);
    if (isStored && this.parts.conversations.read(conversation, person).rule !== undefined)
      throw new CallError("forbidden", "A rule started that conversation. Start one of your own.");
    return this.begin({ person }, text, conversation);
  }

  readonly startTurn: StartTurn = async ({ rule, prompt }) => {
    const { settings, log, notify } = this.parts;
    if (!settings.model) return log.info(`The rule "${rule}" has a step for the agent, which has no model.`);
    if (this.openTurns(({ starter }) => starter.rule === rule).length > 0)
      return log.warn(`The rule "${rule}" started no turn, because its last one is still running.`);
    try {
      const { reply, account, ending } = await this.begin({ rule }, prompt);
      if (ending === "cancelled") return;
      const message = ending === "withheld" ? reply : `${reply}\n\n${account}`;
      notify({ event: "message", title: `The agent, for the rule "${rule}"`, message });
    } catch (error) {
      log.error(`The agent's turn for the rule "${rule}" failed: ${messageOf(error)}`);
    }
  };

  /** Ends a person's turns, and says how many. A request that is already at the door still gets its result. */
  cancel(person: string): number {
    const turns = this.openTurns(({ starter }) => starter.person === person);
    for (const { stop } of turns) stop.abort();
    return turns.length;
  }

  async stop(): Promise<void> {
    for (const { stop } of this.open) stop.abort();
    await Promise.all([...this.open].map(({ ended }) => ended));
  }

  private openTurns(matches: (turn: OpenTurn) => boolean): OpenTurn[] {
    return [...this.open].filter(matches);
  }

  private begin(starter: Starter, text: string, conversation: string = randomUUID()): Promise<Turn> {
    const { conversations, clock, scrub, tell } = this.parts;
    const [id, atMs, stop] = [randomUUID(), clock.now(), new AbortController()];
    const report = (stage: AgentProgress["stage"], tool?: string): void => {
      if (starter.person !== undefined) tell(starter.person, { conversation, turn: id, stage, tool });
    };
    const earlier = this.openTurns((turn) => turn.conversation === conversation).at(-1);
    if (earlier) report("waiting");

    const run = async (): Promise<Turn> => {
      const [{ TurnRun }] = await Promise.all([import("./turn.js"), earlier?.ended]);
      // Read only now, so that it holds what the earlier turn read.
      const stored = conversations.open(conversation, starter, scrub(text));
      return new TurnRun(
        { id, conversation: stored, text, atMs, cancelled: stop.signal, report },
        this.parts,
      ).run();
    };
    const turn = run().finally(() => {
      this.open.delete(entry);
      report("done");
    });
    const entry: OpenTurn = { conversation, starter, stop, ended: turn.catch(() => {}) };
    this.open.add(entry);
    return turn;
  }
}
