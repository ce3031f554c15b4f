import type { ActionRequest, RequestContext, Result } from "../../model/action.js";
import type { Asker, Verdict } from "../../model/door.js";
import { HOUR_MS, MINUTE_MS } from "../../model/duration.js";
import { messageOf } from "../../model/errors.js";
import { newId } from "../../model/id.js";
import type { Shelf } from "../../model/shelf.js";
import type { Facts } from "../facts.js";
import { commandedDevices, type Rule, requestOf, type Step } from "../rule.js";
import type { Alarms } from "./alarms.js";
import type { EngineContext } from "./context.js";
import type { Pauses } from "./pauses.js";
import type { Cause, Watchers } from "./watchers.js";
import type { Wisher } from "./wish.js";
import type { Wishes } from "./wishes.js";

/** How often a rule sets a value again that another controller has put back. */
const ROUNDS = 3;
/** Long enough for a round to sit out a hold. */
const ROUNDS_FORGOTTEN_MS = 2 * HOUR_MS;
/** A rule that commands set off more often than this in a minute is in a loop. */
const LOOP_RUNS = 20;
/** A rule that may not pause waits a minute, and twice as long after each further round, up to this. */
const LONGEST_BACK_OFF_MS = 15 * MINUTE_MS;

/** What every running rule shares. */
export interface Services {
  context: EngineContext;
  facts: Facts;
  alarms: Alarms;
  watchers: Watchers;
  wishes: Wishes;
  pauses: Pauses;
  /** What rules remember across restarts, under `RULE/…`. */
  memory: Shelf<unknown>;
  lastRuns: Shelf<{ atMs: number; group: string }>;
}

/** Runs one body of a rule. */
export interface Runner {
  /** Looks at how things stand, as at a start. */
  look(): void;
  /** Stops its timers and its watching. What it has stored is left. */
  stop(): void;
  nextRunMs?(): number | undefined;
  active?(): boolean;
}

/** One rule's dealings with the door and with people. Its runners decide when. */
export class RunningRule implements Wisher {
  readonly id: string;
  readonly protective: boolean;
  readonly devices: readonly string[];
  /** The devices for which it may have a card waiting. */
  readonly carded = new Set<string | undefined>();
  private readonly asker: Asker;
  private readonly rounds = new Map<string, { count: number; atMs: number }>();
  private loop = { runs: 0, sinceMs: -Infinity };

  constructor(
    public rule: Rule,
    readonly services: Services,
  ) {
    this.id = rule.id;
    this.protective = rule.protective;
    this.devices = commandedDevices(rule);
    this.asker = services.context.askerOf(rule.id);
  }

  recall<Item>(key: string): Item | undefined {
    return this.services.memory.get(`${this.id}/${key}`) as Item | undefined;
  }

  remember(key: string, item: unknown): void {
    this.services.memory.putLater(`${this.id}/${key}`, item);
  }

  /** Starts a run, and does those of its steps that have no device. `command` does the rest. */
  run(steps: readonly Step[], command: (group: string) => void): void {
    const { context, lastRuns } = this.services;
    const group = newId();
    command(group);
    for (const step of steps) this.perform(step, group);
    lastRuns.putLater(this.id, { atMs: context.clock.now(), group });
    context.onUpdate();
  }

  async submit(request: ActionRequest, context: RequestContext): Promise<Result> {
    const { device } = request;
    const reason = request.reason ?? (this.rule.description ?? this.rule.trigger).slice(0, 500);
    const result = await this.asker.submit({ reason, ...request }, context).catch((error): Result => {
      this.services.context.log.error({ err: error, rule: this.id }, "A rule's request got no verdict");
      return {
        id: request.id ?? "",
        outcome: "failed",
        reason: "interrupted",
        detail: messageOf(error),
        tier: 3,
      };
    });
    // A new proposal joins or replaces the old card by itself.
    if (result.outcome === "proposed") this.carded.add(device);
    else if (device) this.withdraw(device);
    if (context.protective) this.tellIfBlocked(request, result);
    this.services.context.onUpdate();
    return result;
  }

  preview(request: ActionRequest, context: RequestContext): Verdict {
    return this.asker.preview(request, context);
  }

  withdraw(device: string): void {
    if (!this.carded.delete(device)) return;
    this.asker.withdraw(device).catch((error) => {
      this.services.context.log.error({ err: error, rule: this.id }, "A rule's card could not be withdrawn");
    });
  }

  /** It has paused for this device alone. */
  leavesAlone(device: string): boolean {
    return this.services.pauses.get(this.id)?.devices?.includes(device) ?? false;
  }

  contest(device: string, mayPause = true): number {
    const atMs = this.services.context.clock.monotonic();
    const earlier = this.rounds.get(device);
    const count = earlier && atMs - earlier.atMs < ROUNDS_FORGOTTEN_MS ? earlier.count + 1 : 1;
    this.rounds.set(device, { count, atMs });
    if (count <= ROUNDS) return 0;
    const reason = `Something else keeps changing ${device} back.`;
    if (this.protective || !mayPause) {
      if (count === ROUNDS + 1) this.tellOfBackOff(reason);
      return Math.min(LONGEST_BACK_OFF_MS, MINUTE_MS * 2 ** (count - ROUNDS - 1));
    }
    this.rounds.delete(device);
    // One stubborn valve must not take a rule away from the other rooms.
    const only = this.devices.length > 1 ? device : undefined;
    this.services.pauses.pauseItself(this, reason, only);
    return Infinity;
  }

  /** Counts a run, and says how long it must wait: not at all, unless rules have set each other off in a loop. */
  admit({ commanded }: Cause): number {
    if (!commanded) return 0;
    const nowMs = this.services.context.clock.monotonic();
    if (nowMs - this.loop.sinceMs > MINUTE_MS) this.loop = { runs: 0, sinceMs: nowMs };
    if (++this.loop.runs <= LOOP_RUNS) return 0;
    const reason = `Commands set it off over ${LOOP_RUNS} times in a minute, so it seems to be in a loop.`;
    if (this.protective) this.tellOfBackOff(reason);
    else this.services.pauses.pauseItself(this, reason);
    return this.protective ? MINUTE_MS : Infinity;
  }

  private tellOfBackOff(reason: string): void {
    this.services.context.notify({
      event: this.protective ? "protective_blocked" : "command_lost",
      title: "A rule keeps being undone",
      message: `${reason} The rule "${this.id}" goes on trying, but less often.`,
      subject: `${this.id} backs off`,
    });
  }

  private perform(step: Step, group: string): void {
    const { context, facts } = this.services;
    if (step.type === "agent") {
      void context.startTurn({ rule: this.id, prompt: step.prompt });
    } else if (step.type === "notify") {
      const message = `${step.text.evaluate(facts)} (rule "${this.id}")`;
      context.notify({ event: "message", title: this.rule.description ?? this.id, message, rule: this.id });
    } else if (!step.request.device) {
      const request = requestOf(step, facts);
      if (request) void this.submit(request, { group, protective: this.protective });
    }
  }

  private tellIfBlocked(
    { action, device = action }: ActionRequest,
    { outcome, reason, detail }: Result,
  ): void {
    // A lost command is tried again, and has a notice of its own.
    if (!["proposed", "denied", "dry_run"].includes(outcome) && reason !== "unavailable") return;
    this.services.context.notify({
      event: "protective_blocked",
      title: "A protective rule was stopped",
      message: `The protective rule "${this.id}" could not act on ${device}. ${detail}`,
      subject: `${this.id} ${device} ${reason}`,
    });
  }
}
