import { type Activity, type Result, result } from "../../model/action.js";
import { type Cancel, isoTime } from "../../model/clock.js";
import { CallError } from "../../model/errors.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import type { RuleStatus } from "../../model/rules.js";
import type { Caller } from "../../model/source.js";
import { didYouMean } from "../../model/suggest.js";
import { Reconciler } from "../../reconcile/reconciler.js";
import type { Pursuit } from "../../reconcile/target.js";
import { type RuleFindings, type Skip, skipKey } from "../explain-rule.js";
import { ENERGY, Facts, WEATHER } from "../facts.js";
import type { Body, Rule } from "../rule.js";
import { Alarms } from "./alarms.js";
import type { EngineContext } from "./context.js";
import { Pauses } from "./pauses.js";
import { type Runner, RunningRule, type Services } from "./running-rule.js";
import { TimetableRunner } from "./timetable-runner.js";
import { Watchers } from "./watchers.js";
import { WhenRunner } from "./when-runner.js";
import { WhileRunner, whileKey } from "./while-runner.js";

interface Entry {
  running: RunningRule;
  /** None while it is paused. */
  runners: Runner[];
}

function runnerOf(rule: RunningRule, member: string, body: Body): Runner {
  if (body.kind === "when") return new WhenRunner(rule, member, body);
  return body.kind === "while"
    ? new WhileRunner(rule, member, body)
    : new TimetableRunner(rule, member, body);
}

/** Runs a table of rules, and routes the house's events to those that they concern. */
export class Engine {
  private entries = new Map<string, Entry>();
  private readonly services: Services;
  /** The fingerprint of each rule that has stored state, to detect edits across restarts. */
  private readonly fingerprints: KeyValueStore<string>;
  private readonly cancels: Cancel[];

  constructor(private readonly context: EngineContext) {
    const { clock, events, home, view, keyValues, energy, weather } = context;
    const clockBehind = (): boolean => view.clock().behind;
    const watchers = new Watchers(clock, home);
    // Subscribe before the reconciler does, so that it never asks for what the rules no longer want.
    const stopWatching = events.on("device.changed", (change) => watchers.deviceChanged(change));
    const reconciler = new Reconciler({
      ...context,
      bind: ({ name }) => context.clientOf(name),
      manages: ({ standing, source }) => standing && source.kind === "rule",
      awaitedForMs: (device) => watchers.awaitedForMs(device),
    });
    this.fingerprints = keyValues("rule_fingerprints");
    this.services = {
      context,
      watchers,
      reconciler,
      facts: new Facts({
        ...context,
        clockBehind,
        energy: () => energy.facts(),
        weather: () => weather.facts(),
      }),
      alarms: new Alarms(clock, clockBehind),
      pauses: new Pauses(context, (id) => this.pauseChanged(id)),
      memory: keyValues("rule_memory"),
      lastRuns: keyValues("rule_runs"),
    };
    this.cancels = [
      stopWatching,
      // A card is answered, or a change undone, long after the run.
      events.on("action.updated", ({ source }) => source.kind === "rule" && context.onUpdate()),
      events.on("device.pressed", (press) => watchers.pressed(press)),
      events.on("clock.changed", () => {
        this.evaluateAll([...this.entries.values()]);
        watchers.timeChanged();
      }),
      energy.onChange(() => watchers.changed(ENERGY)),
      weather.onChange(() => watchers.changed(WEATHER)),
    ];
  }

  /** Replaces the table. A rule that does the same as before keeps its timers, targets and leases. */
  load(rules: readonly Rule[]): void {
    const earlier = this.entries;
    const stored = new Map(this.fingerprints.entries());
    const added: Entry[] = [];
    this.entries = new Map();
    for (const rule of rules) {
      const kept = earlier.get(rule.id);
      if (kept?.running.rule.fingerprint === rule.fingerprint) {
        kept.running.rule = rule;
        this.entries.set(rule.id, kept);
        continue;
      }
      if (kept) this.stopRunners(kept);
      if (stored.get(rule.id) !== rule.fingerprint) this.renew(rule, stored.has(rule.id));
      // An earlier release let a protective rule pause itself.
      if (rule.protective && !this.services.pauses.get(rule.id)?.by) this.services.pauses.forget(rule.id);
      const entry = { running: new RunningRule(rule, this.services), runners: [] };
      this.entries.set(rule.id, entry);
      added.push(entry);
    }
    // Restore every stored target before evaluating, or their leases would be ended as orphans.
    for (const entry of added) this.begin(entry);
    for (const id of stored.keys()) if (!this.entries.has(id)) this.remove(id, earlier.get(id));
    this.services.reconciler.start();
    this.evaluateAll(added);
  }

  rules(): Rule[] {
    return [...this.entries.values()].map(({ running }) => running.rule);
  }

  /** Looks at what is due on the wall clock. */
  wake(): void {
    this.services.alarms.wake();
  }

  statuses(): RuleStatus[] {
    return [...this.entries.keys()].map((id) => this.status(id));
  }

  status(id: string): RuleStatus {
    const { running, runners } = this.entry(id);
    const { description, file, kind, trigger, protective } = running.rule;
    const { pauses, lastRuns } = this.services;
    const nextMs = Math.min(...runners.map((runner) => runner.nextRunMs?.() ?? Infinity));
    const last = lastRuns.get(id);
    return {
      ...{ id, description, file, kind, trigger, protective },
      devices: [...running.devices],
      active: runners.some((runner) => runner.active?.()),
      paused: pauses.get(id),
      next_run: Number.isFinite(nextMs) ? isoTime(nextMs) : undefined,
      last_run: last && {
        at: isoTime(last.atMs),
        group: last.group,
        results: this.resultsOf(last.group),
        problem: last.problem,
      },
      waiting: this.pursuitsOf(running).flatMap(({ request, obstacle }) => {
        if (!obstacle) return [];
        const isRehearsed =
          typeof obstacle === "object" && "reason" in obstacle && obstacle.reason === "dry_run";
        const detail = this.services.reconciler.describe(obstacle);
        return { device: request.device, detail, ...(isRehearsed && { rehearsed: request }) };
      }),
    };
  }

  findings(id: string): RuleFindings {
    const { running } = this.entry(id);
    const skipOf = (member: string): Skip | undefined => running.recall(skipKey(member));
    return { rule: running.rule, status: this.status(id), facts: this.services.facts, skipOf };
  }

  /** The runs that would have set a device, and were skipped. */
  skipsFor(device: string): { rule: string; skip: Skip }[] {
    return [...this.entries.values()].flatMap(({ running }) =>
      [...running.rule.bodies].flatMap(([member, body]) => {
        const sets =
          body.kind === "when" &&
          body.steps.some((step) => step.type === "action" && step.request.device === device);
        const skip = sets ? running.recall<Skip>(skipKey(member)) : undefined;
        return skip ? { rule: running.id, skip } : [];
      }),
    );
  }

  pause(id: string, caller: Caller): RuleStatus {
    this.services.pauses.pause(this.entry(id).running, caller);
    return this.status(id);
  }

  resume(id: string, caller: Caller): RuleStatus {
    this.services.pauses.resume(this.entry(id).running.id, caller);
    return this.status(id);
  }

  stop(): void {
    const { alarms, watchers, reconciler } = this.services;
    for (const cancel of this.cancels) cancel();
    for (const { runners } of this.entries.values()) for (const runner of runners) runner.stop();
    for (const service of [alarms, watchers, reconciler]) service.stop();
  }

  /** A step that was asked for again, as after a rehearsal or a card, counts by its newest try. */
  private resultsOf(group: string): Result[] {
    const requests = this.context.view.activity({ group, limit: 20 });
    const stepOf = ({ id, request: { device }, params, purpose }: Activity): string =>
      device ? JSON.stringify([device, Object.keys(params), purpose]) : id;
    const steps = requests.map(stepOf);
    return requests
      .filter((one, index) => steps.indexOf(stepOf(one)) === index)
      .map((one) => result.parse(one));
  }

  private entry(id: string): Entry {
    const entry = this.entries.get(id);
    if (entry) return entry;
    throw new CallError("not_found", `There is no rule "${id}".${didYouMean(id, [...this.entries.keys()])}`);
  }

  private begin(entry: Entry): void {
    const { running } = entry;
    if (this.services.pauses.halts(running.id)) return;
    entry.runners = [...running.rule.bodies].map(([member, body]) => runnerOf(running, member, body));
  }

  private evaluateAll(entries: readonly Entry[]): void {
    const evaluate = (kinds: readonly Rule["kind"][]): void => {
      for (const { running, runners } of entries) {
        if (kinds.includes(running.rule.kind)) for (const runner of runners) runner.evaluate();
      }
    };
    // `while` rules are evaluated first, because scheduled steps wait for their leases.
    evaluate(["while", "when"]);
    this.wake();
    evaluate(["timetable"]);
    this.services.reconciler.evaluateAll();
    this.context.onUpdate();
  }

  /** Stops a rule and drops its stored state, so that it does not catch up on missed runs when it next begins. */
  private halt(entry: Entry): void {
    this.stopRunners(entry);
    this.forget(entry.running.id);
  }

  private stopRunners({ running, runners }: Entry): void {
    for (const runner of runners.splice(0)) runner.stop();
    for (const { id } of this.pursuitsOf(running)) this.services.reconciler.remove(id);
  }

  private pursuitsOf(running: RunningRule, devices: readonly string[] = running.devices): Pursuit[] {
    return devices.flatMap((device) => this.services.reconciler.pursuits(device, running));
  }

  private forget(id: string, keeps: (key: string) => boolean = () => false): void {
    const { memory } = this.services;
    for (const [key] of memory.entries(`${id}/`)) if (!keeps(key)) memory.putLater(key, undefined);
    this.context
      .clientOf(id)
      .withdraw()
      .catch((error) =>
        this.context.log.error({ err: error, rule: id }, "A rule's cards could not be withdrawn"),
      );
  }

  /** Resets the stored state of a rule that is new or has been edited. */
  private renew({ id, kind, fingerprint, bodies }: Rule, edited: boolean): void {
    const { pauses } = this.services;
    // A running `while` rule goes on through an edit, so that a boiler is not cycled for it.
    const runs = kind === "while" ? [...bodies.keys()].map((member) => `${id}/${whileKey(member)}`) : [];
    if (edited) this.forget(id, (key) => runs.includes(key));
    if (!pauses.get(id)?.by) pauses.forget(id);
    this.fingerprints.putLater(id, fingerprint);
  }

  private remove(id: string, entry: Entry | undefined): void {
    if (entry) this.halt(entry);
    else this.forget(id);
    this.services.pauses.forget(id);
    this.services.lastRuns.putLater(id, undefined);
    this.fingerprints.putLater(id, undefined);
    this.context.clientOf(id).endLeases();
  }

  private pauseChanged(id: string): void {
    const entry = this.entry(id);
    const { running } = entry;
    const { pauses, reconciler } = this.services;
    if (pauses.halts(id)) this.halt(entry);
    else if (entry.runners.length === 0) this.begin(entry);
    for (const pursuit of this.pursuitsOf(running, pauses.get(id)?.devices ?? []))
      if (pursuit.keep !== "by_lease") reconciler.remove(pursuit.id);
    this.evaluateAll([entry]);
  }
}
