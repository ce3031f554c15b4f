import type { Cancel } from "../../model/clock.js";
import { MINUTE_MS } from "../../model/duration.js";
import { newId } from "../../model/id.js";
import { Stopwatch, Timer } from "../../model/timer.js";
import { durationWords } from "../../model/words/names.js";
import { OFF_STATE_PRIORITY } from "../../reconcile/claims.js";
import type { OwnedTarget } from "../../reconcile/reconciler.js";
import type { DeviceRequest } from "../../reconcile/target.js";
import { joinReads } from "../facts.js";
import { type ActionStep, readsOfSteps, setsValues, type WhileBody } from "../rule.js";
import { noteOnRule } from "./notes.js";
import type { Runner, RunningRule } from "./running-rule.js";
import { deviceRequests } from "./runs.js";
import { AS_IT_STANDS, type Cause } from "./watchers.js";

const UNKNOWN_MS = 30 * MINUTE_MS;
/** How often a `while` rule retries a device that lost every try. It never gives up, as it may guard against frost. */
const DEAF_RETRY_MS = 30 * MINUTE_MS;

interface Run {
  group: string;
  requests: DeviceRequest[];
}

interface Stored {
  run?: Run;
  /** The request group for the `otherwise` values. Set once the rule is known not to be running. */
  offGroup?: string;
  personAtMs?: number;
  trueSinceMs?: number;
  activeSinceMs?: number;
  unknownSinceMs?: number;
}

/** The key under which one `each` member's run is stored in its rule's memory. */
export function whileKey(member: string): string {
  return `${member}/while`;
}

/** Runs a `while` rule. Its targets are set once the condition has held for `after`, and removed when it ends. */
export class WhileRunner implements Runner {
  private run?: Run;
  private offGroup?: string;
  /** When a person made the condition true, if one did. */
  private personAtMs?: number;
  private readonly steps: readonly ActionStep[];
  private targetIds: string[] = [];
  private readonly trueFor: Stopwatch;
  private readonly activeFor: Stopwatch;
  private readonly unknownFor: Stopwatch;
  private readonly timer: Timer;
  private readonly unwatch: Cancel;
  private readonly key: string;
  private stored: string;

  constructor(
    private readonly rule: RunningRule,
    private readonly member: string,
    private readonly body: WhileBody,
  ) {
    const { context, watchers } = rule.services;
    this.key = whileKey(member);
    const stored = rule.recall<Stored>(this.key) ?? {};
    this.steps = body.steps
      .filter((step) => step.type === "action")
      .filter(({ request }) => setsValues(request));
    this.run = stored.run && { ...stored.run, requests: this.carriedOver(stored.run.requests) };
    this.offGroup = stored.offGroup;
    this.personAtMs = stored.personAtMs;
    this.trueFor = new Stopwatch(context.clock, stored.trueSinceMs);
    this.activeFor = new Stopwatch(context.clock, stored.activeSinceMs);
    this.unknownFor = new Stopwatch(context.clock, stored.unknownSinceMs);
    this.stored = this.outline();
    this.timer = new Timer(context.clock, () => this.evaluate());
    this.unwatch = watchers.add(joinReads([body.condition, body.until, readsOfSteps(body.steps)]), this);
    this.syncTargets(true);
  }

  evaluate(cause: Cause = AS_IT_STANDS): void {
    const holds = this.body.condition.evaluate(this.rule.services.facts);
    const isIdle = !this.run && !this.trueFor.running;
    const goesOff = holds === false && !this.offGroup && this.steps.some(({ otherwise }) => otherwise);
    if (isIdle && !holds && !goesOff) return;
    if (isIdle && holds) {
      const waitMs = this.rule.countRun(cause);
      this.timer.set(waitMs || Infinity);
      if (waitMs > 0) return;
      this.personAtMs = cause.personAtMs;
    }
    if (goesOff) this.offGroup = newId();
    if (this.run) this.goOn(holds);
    else this.awaitStart(holds);
    if (!this.store() && cause !== AS_IT_STANDS) return;
    this.syncTargets(false);
    this.checkDevices();
  }

  active(): boolean {
    return this.run !== undefined;
  }

  stop(): void {
    this.unwatch();
    this.timer.clear();
  }

  /** Rebuilds a stored run's requests from the rule's present steps. Computed values are kept until known again. */
  private carriedOver(stored: readonly DeviceRequest[]): DeviceRequest[] {
    return this.steps.map(({ request, computed }) => {
      const earlier = stored
        .filter(({ device }) => device === request.device)
        .flatMap(({ params }) => Object.entries(params));
      const kept = Object.fromEntries(earlier.filter(([name]) => name in computed));
      return { ...request, params: { ...request.params, ...kept } } as DeviceRequest;
    });
  }

  private awaitStart(holds: boolean | undefined): void {
    if (holds) this.trueFor.start();
    if (holds === false) this.trueFor.reset();
    const waitMs = holds ? this.trueFor.until(this.body.afterMs) : Infinity;
    this.timer.set(waitMs || Infinity);
    const requests = waitMs === 0 && deviceRequests(this.body.steps, this.rule.services.facts);
    if (!requests) return;
    this.trueFor.reset();
    this.activeFor.start();
    this.rule.run(this.body.steps, (group) => {
      this.run = { group, requests };
    });
  }

  private goOn(holds: boolean | undefined): void {
    const { until, steps, atLeastMs } = this.body;
    const { facts, watchers } = this.rule.services;
    const over = holds ? false : until ? until.evaluate(facts) : holds === false || undefined;
    const requests = deviceRequests(steps, facts);
    if (this.run && requests && !over) this.run.requests = requests;
    if (over || (over === false && requests)) this.unknownFor.reset();
    else this.unknownFor.start();

    // After a start, give the condition's devices time to report before giving up on an unknown condition.
    const awaitedMs = (): number =>
      Math.max(0, ...[...this.body.condition.reads].map((read) => watchers.awaitedForMs(read)));
    const waitMs = over ? this.activeFor.until(atLeastMs) : this.unknownFor.until(UNKNOWN_MS) || awaitedMs();
    this.timer.set(waitMs || Infinity);
    if (waitMs > 0) return;
    if (!over) this.tellUnknown();
    this.end();
  }

  private end(): void {
    const devices = this.run?.requests.map(({ device }) => device) ?? [];
    this.run = undefined;
    this.offGroup = newId();
    this.activeFor.reset();
    this.unknownFor.reset();
    this.rule.withdraw(devices);
    this.rule.services.context.onUpdate();
  }

  private tellUnknown(): void {
    const { context } = this.rule.services;
    const { id } = this.rule;
    const absent = [...joinReads([this.body.condition, this.body.until])].filter(
      (read) => context.home.device(read)?.available === false,
    );
    const devices = [...new Set(this.run?.requests.map(({ device }) => device))];
    const names = (ids: readonly string[]): string => ids.map((one) => context.words.device(one)).join(", ");
    const cause = absent.length > 0 ? `${names(absent)} was unavailable` : "its condition was unknown";
    const note = `let go${devices.length > 0 ? ` of ${names(devices)}` : ""}, because ${cause} for ${durationWords(UNKNOWN_MS)}.`;
    noteOnRule(context.audit, id, devices, { event: "let_go", note });
    context.notify({
      event: "lease_ended",
      title: "A rule cannot see",
      message: `The rule "${id}" ${note}`,
      subject: `${id} ${this.member}`,
    });
  }

  /** The request that a step wants now: the run's, or else its `otherwise` values. */
  private requestAt(index: number): DeviceRequest | undefined {
    const { request, otherwise } = this.steps[index] as ActionStep;
    const off = this.offGroup && otherwise ? ({ ...request, params: otherwise } as DeviceRequest) : undefined;
    const wanted = this.run ? this.run.requests[index] : off;
    return wanted && Object.keys(wanted.params).length > 0 && !this.rule.leavesAlone(wanted.device)
      ? wanted
      : undefined;
  }

  /** Makes the targets match the run. */
  private syncTargets(resumed: boolean): void {
    const { rule, run } = this;
    const { reconciler, context } = rule.services;
    const terms = run
      ? {
          group: run.group,
          priority: rule.rule.priority,
          personAtMs: this.personAtMs,
          ...(rule.protective && { protective: true }),
        }
      : { group: this.offGroup, priority: OFF_STATE_PRIORITY };
    const targets = this.steps.flatMap(({ otherwise }, index): OwnedTarget[] => {
      const request = this.requestAt(index);
      if (!request) return [];
      return [
        {
          id: `${rule.id}/${this.key}/${terms.group}/${index}`,
          request: rule.withReason(request),
          context: { ...terms, standing: true, returnsTo: otherwise },
          terms: { ...rule.terms, deafRetryMs: DEAF_RETRY_MS },
          keep: "by_lease",
          sinceMs: this.activeFor.stored() ?? context.clock.now(),
          resumed,
          wanted: () => (this.unknownFor.running ? undefined : true),
        },
      ];
    });
    for (const id of this.targetIds) if (!targets.some((target) => target.id === id)) reconciler.remove(id);
    for (const target of targets) reconciler.set(rule, target);
    this.targetIds = targets.map(({ id }) => id);
  }

  private checkDevices(): void {
    for (const { request } of this.steps) this.rule.services.reconciler.evaluate(request.device ?? "");
  }

  private outline(): string {
    return JSON.stringify([this.run, this.offGroup, this.trueFor.running, this.unknownFor.running]);
  }

  /** Stores its state if that has changed, and says whether it had. */
  private store(): boolean {
    const outline = this.outline();
    if (outline === this.stored) return false;
    this.stored = outline;
    this.rule.remember(this.key, {
      run: this.run,
      offGroup: this.offGroup,
      personAtMs: this.personAtMs,
      trueSinceMs: this.trueFor.stored(),
      activeSinceMs: this.activeFor.stored(),
      unknownSinceMs: this.unknownFor.stored(),
    } satisfies Stored);
    return true;
  }
}
