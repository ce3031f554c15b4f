import { Stopwatch, Timer } from "../../model/timer.js";
import type { StateTrigger } from "../rule.js";
import type { RunningRule } from "./running-rule.js";
import { AS_IT_STANDS, type Cause } from "./watchers.js";

interface Stored {
  armed?: boolean;
  sinceMs?: number;
}

/** Follows one state trigger: it fires when a known value crosses into its condition, and stays for `for`. */
export class Edge {
  /** Whether the trigger can fire on the next crossing. Undefined until the condition has been known. */
  private armed?: boolean;
  private readonly lasted: Stopwatch;
  private readonly timer: Timer;
  private stored: string;
  /** When a person caused the crossing that is now being timed, if one did. */
  private personAtMs?: number;

  constructor(
    private readonly rule: RunningRule,
    private readonly key: string,
    private readonly trigger: StateTrigger,
    private readonly hooks: { fire(cause: Cause): void; ended(): void },
  ) {
    const { clock } = rule.services.context;
    const stored = (trigger.forMs > 0 || trigger.rearm ? rule.recall<Stored>(key) : undefined) ?? {};
    this.stored = JSON.stringify(stored);
    this.armed = stored.armed;
    this.lasted = new Stopwatch(clock, stored.sinceMs);
    this.timer = new Timer(clock, () => this.evaluate(AS_IT_STANDS));
  }

  evaluate(cause: Cause): void {
    const { condition, rearm, forMs } = this.trigger;
    const { facts } = this.rule.services;
    const holds = condition.evaluate(facts);
    const before = [this.armed, this.lasted.running];
    if (holds === false) {
      this.lasted.reset();
      this.armed ||= this.armed === undefined || !rearm || rearm.evaluate(facts) === true;
      this.hooks.ended();
    } else if (holds && this.armed && cause.crossing) {
      if (!this.lasted.running) this.personAtMs = cause.personAtMs;
      this.lasted.start();
    } else if (holds && !this.lasted.running) {
      this.armed = false;
    }
    const waitMs = holds ? this.lasted.until(forMs) : Infinity;
    if (waitMs === 0) {
      this.armed = false;
      this.lasted.reset();
    }
    this.timer.set(waitMs || Infinity);
    if (before[0] !== this.armed || before[1] !== this.lasted.running) this.store();
    if (waitMs === 0) this.hooks.fire({ ...cause, personAtMs: this.personAtMs });
  }

  stop(): void {
    this.timer.clear();
  }

  /** Stores the state only if a restart could not rebuild it from the first report: with `rearm`, or during `for`. */
  private store(): void {
    const sinceMs = this.lasted.stored();
    const state: Stored = this.trigger.rearm || sinceMs !== undefined ? { armed: this.armed, sinceMs } : {};
    const text = JSON.stringify(state);
    if (text !== this.stored) this.rule.remember(this.key, state);
    this.stored = text;
  }
}
