import { MINUTE_MS } from "../../model/duration.js";
import { newId } from "../../model/id.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import type { Source } from "../../model/source.js";
import type { Reconciler, TargetOwner } from "../../reconcile/reconciler.js";
import { type Target, type Terms, USUAL_TERMS } from "../../reconcile/target.js";
import type { Facts } from "../facts.js";
import { commandedDevices, type Rule, requestOf, ruleSource, type Step, setsValues } from "../rule.js";
import type { Alarms } from "./alarms.js";
import type { EngineContext } from "./context.js";
import { noteOnRule } from "./notes.js";
import type { Pauses } from "./pauses.js";
import type { Cause, Watchers } from "./watchers.js";

/** A rule that commands trigger more often than this in a minute is taken to be in a loop. */
const LOOP_RUNS = 20;

export interface LastRun {
  atMs: number;
  group: string;
  /** Why a step for the agent got no answer. */
  problem?: string;
}

/** What every running rule shares. */
export interface Services {
  context: EngineContext;
  facts: Facts;
  alarms: Alarms;
  watchers: Watchers;
  reconciler: Reconciler;
  pauses: Pauses;
  /** What rules remember across restarts, under `RULE/…`. */
  memory: KeyValueStore<unknown>;
  lastRuns: KeyValueStore<LastRun>;
}

/** Runs one body of a rule. */
export interface Runner {
  /** Evaluates against the present state, without treating it as a change. */
  evaluate(): void;
  /** Stops its timers and its watching. What it has stored is left. */
  stop(): void;
  nextRunMs?(): number | undefined;
  active?(): boolean;
}

/** Submits one rule's requests and notices, and counts its runs. Its runners decide when it runs. */
export class RunningRule implements TargetOwner {
  readonly id: string;
  readonly protective: boolean;
  readonly devices: readonly string[];
  readonly key: string;
  readonly source: Source;
  readonly terms: Terms;
  private loop = { runs: 0, sinceMs: -Infinity };

  constructor(
    public rule: Rule,
    readonly services: Services,
  ) {
    this.id = rule.id;
    this.protective = rule.protective;
    this.devices = commandedDevices(rule);
    this.key = `${rule.id} ${rule.fingerprint}`;
    this.source = ruleSource(rule.id);
    this.terms = { ...USUAL_TERMS, pauses: !rule.protective };
    services.reconciler.enrol(this);
  }

  recall<Item>(key: string): Item | undefined {
    return this.services.memory.get(`${this.id}/${key}`) as Item | undefined;
  }

  remember(key: string, item: unknown): void {
    this.services.memory.putLater(`${this.id}/${key}`, item);
  }

  /** Starts a run, and performs its steps that set no device's values. `command` is called to perform the rest. */
  run(steps: readonly Step[], command: (group: string) => void, personAtMs?: number): void {
    const { context, lastRuns } = this.services;
    const group = newId();
    command(group);
    for (const step of steps) this.perform(step, group, personAtMs);
    lastRuns.putLater(this.id, { atMs: context.clock.now(), group });
    context.onUpdate();
  }

  /** Gives a request with no `reason` the rule's description, or else its trigger. */
  withReason<Request extends { reason?: string }>(request: Request): Request {
    return { reason: (this.rule.description ?? this.rule.trigger).slice(0, 500), ...request };
  }

  answered(): void {
    this.services.context.onUpdate();
  }

  deferred({ request: { device, params } }: Target, to: Source): void {
    const note = `wanted ${this.services.context.words.values(device, params)}, and waited for the rule "${to.name}" to let go.`;
    noteOnRule(this.services.context.audit, this.id, [device], { event: "deferred", note });
  }

  pause(device: string, why: string): void {
    // Pause for this device only, so that one contested valve does not stop the rule in the other rooms.
    const only = this.devices.length > 1 ? device : undefined;
    this.services.pauses.pauseItself(this, why, only);
  }

  /** Takes back its cards for these devices. */
  withdraw(devices: readonly string[]): void {
    for (const device of devices) this.services.reconciler.withdraw(this, device);
  }

  /** Whether the rule has paused itself for this device. */
  leavesAlone(device: string): boolean {
    return this.services.pauses.get(this.id)?.devices?.includes(device) ?? false;
  }

  /** Counts a run, and returns how long it must wait: zero, unless rules are triggering each other in a loop. */
  countRun({ commanded }: Cause): number {
    if (!commanded) return 0;
    const nowMs = this.services.context.clock.monotonic();
    if (nowMs - this.loop.sinceMs > MINUTE_MS) this.loop = { runs: 0, sinceMs: nowMs };
    if (++this.loop.runs <= LOOP_RUNS) return 0;
    const reason = `Commands set it off over ${LOOP_RUNS} times in a minute, so it seems to be in a loop.`;
    if (this.protective) this.services.reconciler.tellOfBackOff(this, reason);
    else this.services.pauses.pauseItself(this, reason);
    return this.protective ? MINUTE_MS : Infinity;
  }

  private async askAgent(prompt: string, group: string): Promise<void> {
    const { context, lastRuns } = this.services;
    const problem = await context.startTurn({ rule: this.id, prompt });
    const last = problem && lastRuns.get(this.id);
    if (!last || last.group !== group) return;
    lastRuns.putLater(this.id, { ...last, problem });
    context.onUpdate();
  }

  private perform(step: Step, group: string, personAtMs: number | undefined): void {
    const { context, facts, reconciler } = this.services;
    if (step.type === "agent") {
      void this.askAgent(step.prompt, group);
    } else if (step.type === "notify") {
      const message = `${step.text.evaluate(facts)} (rule "${this.id}")`;
      context.notify({ event: "message", title: this.rule.description ?? this.id, message, rule: this.id });
    } else if (!setsValues(step.request)) {
      const request = requestOf(step, facts);
      if (request)
        void reconciler.submit(this, this.withReason(request), {
          group,
          personAtMs,
          protective: this.protective,
        });
    }
  }
}
