import { isoTime } from "../../model/clock.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import type { RulePause } from "../../model/rules.js";
import { type Caller, sourceOf } from "../../model/source.js";
import type { EngineContext } from "./context.js";
import { noteOnRule } from "./notes.js";

interface Paused {
  id: string;
  /** The devices that the rule commands. */
  devices: readonly string[];
}

/** Which rules are paused. A pause outlives a restart, and only a person or an edit of the rule ends it. */
export class Pauses {
  private readonly keyValues: KeyValueStore<RulePause>;
  private readonly paused: Map<string, RulePause>;

  constructor(
    private readonly context: EngineContext,
    private readonly onChange: (rule: string) => void,
  ) {
    this.keyValues = context.keyValues("rule_pauses");
    this.paused = new Map(this.keyValues.entries());
  }

  get(rule: string): RulePause | undefined {
    return this.paused.get(rule);
  }

  /** Whether a rule is paused for all of its devices. */
  halts(rule: string): boolean {
    const pause = this.paused.get(rule);
    return pause !== undefined && !pause.devices;
  }

  pause({ id, devices }: Paused, caller: Caller): void {
    if (this.halts(id)) return;
    this.recordChoice(id, caller, true);
    noteOnRule(this.context.audit, id, devices, { event: "paused", note: `was paused by ${caller.name}.` });
    this.set(id, {
      by: caller.name,
      since: isoTime(this.context.clock.now()),
      reason: `${caller.name} paused it.`,
    });
  }

  resume(rule: string, caller: Caller): void {
    if (!this.paused.has(rule)) return;
    this.recordChoice(rule, caller, false);
    this.set(rule, undefined);
  }

  /** Pauses a rule on its own initiative: for the device `only`, or else for all. */
  pauseItself({ id, devices }: Paused, reason: string, only?: string): void {
    const { audit, clock, notify, words } = this.context;
    const note = `paused itself${only ? ` for ${words.device(only)}` : ""}. ${reason}`;
    noteOnRule(audit, id, only ? [only] : devices, { event: "paused", note });
    const message = `The rule "${id}" ${note} Resume it once that is settled.`;
    notify({ event: "rule_paused", title: "A rule has paused", message });
    const left = only ? [...(this.paused.get(id)?.devices ?? []), only] : undefined;
    this.set(id, { since: isoTime(clock.now()), reason, devices: left });
  }

  /** Drops a pause with no audit row, for a rule that was removed or edited. */
  forget(rule: string): void {
    if (this.paused.delete(rule)) this.keyValues.putLater(rule, undefined);
  }

  private recordChoice(rule: string, caller: Caller, paused: boolean): void {
    this.context.audit.record({ kind: "rule_pause", source: sourceOf(caller), data: { rule, paused } });
  }

  private set(rule: string, pause: RulePause | undefined): void {
    if (pause) this.paused.set(rule, pause);
    else this.paused.delete(rule);
    this.keyValues.putLater(rule, pause);
    this.onChange(rule);
  }
}
