import type { ActionRequest, Reason } from "../model/action.js";
import { fitToDevice, shows } from "../model/behaviour.js";
import type { Verdict } from "../model/door.js";
import { formatDuration, HOUR_MS, MINUTE_MS, SECOND_MS } from "../model/duration.js";
import { canonicalJson } from "../model/json.js";
import type { State } from "../model/kinds.js";
import type { Lease } from "../model/oversight.js";
import { describeSource, PLANNER, type Source, sourceKey } from "../model/source.js";
import type { PlannerContext } from "./context.js";
import type { Step } from "./step.js";

/** Marks the planner's leases, so that it knows them after a restart, whoever's name they are in. */
const PLANNED = { owner: "planner" } as const;
/** If the daemon dies, a device with a timer is let go after this long at most. */
const LONGEST_LEASE_MS = HOUR_MS;
/** A lease outlasts its step by this much, so that a following step takes over with no return in between. */
const OVERLAP_MS = 2 * MINUTE_MS;
const RETRY_MS = 5 * MINUTE_MS;
const MOST_TRIES = 3;
/** These pass by themselves, so the step waits and nobody is asked. */
const PASSING: readonly Reason[] = ["kill_switch", "hold", "unavailable"];

/** What has been tried for the step that a device should be in. */
interface Attempt {
  /** A step keeps it from plan to plan, as long as its mode and its asker stay. */
  key: string;
  source: Source;
  /** It has had its card, or its rehearsal. */
  asked: boolean;
  failures: number;
  notBeforeMs: number;
  obstacle?: string;
}

export function isPlanned(lease: Lease): boolean {
  return lease.owner === PLANNED.owner;
}

/** Asks the door for the steps that are due, as seldom as will do, and ends its leases when they are over. */
export class Driver {
  private readonly attempts = new Map<string, Attempt>();

  constructor(private readonly context: PlannerContext) {}

  /** A sentence for each due step that is not being carried out. */
  obstacles(): string[] {
    return [...this.attempts].flatMap(([device, { obstacle }]) =>
      obstacle ? [`The plan for ${device} waits. ${obstacle}`] : [],
    );
  }

  async carryOut(steps: readonly Step[]): Promise<void> {
    const { clock, view, askerFor } = this.context;
    const due = new Map(
      steps
        .filter(({ fromMs, untilMs }) => fromMs <= clock.now() && clock.now() < untilMs)
        .map((step) => [step.device, step]),
    );
    for (const lease of view.leases()) {
      if (isPlanned(lease) && !lease.owed && !due.has(lease.device))
        askerFor(lease.source).endLeases(lease.device);
    }
    for (const [device, { key, asked, source }] of this.attempts) {
      const step = due.get(device);
      if (step && keyOf(step) === key) continue;
      this.attempts.delete(device);
      if (asked) await askerFor(source).withdraw(device);
    }
    await Promise.all([...due.values()].map((step) => this.take(step)));
  }

  private async take(step: Step): Promise<void> {
    const { clock, view, askerFor } = this.context;
    const attempt = this.attempts.get(step.device) ?? {
      key: keyOf(step),
      source: step.source,
      asked: false,
      failures: 0,
      notBeforeMs: 0,
    };
    this.attempts.set(step.device, attempt);
    if (clock.monotonic() < attempt.notBeforeMs) return;

    const request = this.requestFor(step);
    const leases = view.leases(step.device).filter(({ property }) => Object.hasOwn(step.params, property));
    // A new lease would replace another's. A rule such as "the battery must not feed the car" knows more than a plan.
    const other = leases.find((lease) => !isPlanned(lease));
    attempt.obstacle = other && `It is left to ${describeSource(other.source)} for now.`;
    if (other || this.isRunning(step, request.params as State, leases)) return;

    const verdict = this.judge(step, request);
    if (verdict.outcome !== "permitted") {
      attempt.obstacle = verdict.detail;
      // The last step's command is not wanted either, and `auto` is safer than it.
      const stale = leases.find((lease) => !lease.owed && lease.value !== request.params[lease.property]);
      if (stale) askerFor(stale.source).endLeases(step.device);
      if (attempt.asked || !verdict.worthAsking) return;
      attempt.asked = true;
    }
    const result = await askerFor(step.source).submit(request, PLANNED);
    if (result.outcome === "executed") attempt.failures = 0;
    else if (verdict.outcome === "permitted") this.fail(step, attempt, result.detail);
  }

  /** An agent's step must pass the planner's policy as well as its own. */
  private judge(step: Step, request: ActionRequest): Verdict & { worthAsking: boolean } {
    const { askerFor } = this.context;
    const own = askerFor(step.source).preview(request);
    const planners =
      own.outcome === "permitted" && step.source !== PLANNER ? askerFor(PLANNER).preview(request) : own;
    const needsPerson = own.outcome === "proposed" && !PASSING.includes(own.reason);
    return { ...planners, worthAsking: needsPerson || own.outcome === "dry_run" };
  }

  private requestFor({ device, action, params, why, untilMs, source }: Step): ActionRequest {
    const { clock, view, home } = this.context;
    const kinds = source === PLANNER ? (["planner"] as const) : (["planner", "agent"] as const);
    const allowedMs = Math.min(
      ...kinds.map((kind) => view.policy(action, kind, device)?.maxForMs ?? Infinity),
    );
    const leaseMs = Math.min(untilMs + OVERLAP_MS - clock.now(), LONGEST_LEASE_MS + OVERLAP_MS, allowedMs);
    return {
      action,
      device,
      params: fitToDevice(params, home.device(device)),
      reason: why,
      for: formatDuration(Math.floor(leaseMs / SECOND_MS) * SECOND_MS),
    };
  }

  /** Whether a confirmed lease already holds these values, and needs no renewal yet. */
  private isRunning(step: Step, params: State, leases: readonly Lease[]): boolean {
    const { clock, home } = this.context;
    return (
      shows(home.device(step.device), params) &&
      Object.entries(params).every(([property, value]) => {
        const lease = leases.find((held) => held.property === property && held.value === value && !held.owed);
        const untilMs = lease ? Date.parse(lease.until) : 0;
        return untilMs > step.untilMs || untilMs > clock.now() + OVERLAP_MS;
      })
    );
  }

  private fail({ device }: Step, attempt: Attempt, detail: string): void {
    const { clock, notify } = this.context;
    attempt.failures++;
    attempt.obstacle = detail;
    attempt.notBeforeMs = clock.monotonic() + (attempt.failures < MOST_TRIES ? RETRY_MS : HOUR_MS);
    if (attempt.failures !== MOST_TRIES) return;
    notify({
      event: "command_lost",
      title: `${device} does not follow the plan`,
      message: `The planner asked ${device} ${MOST_TRIES} times, and now tries once an hour. ${detail}`,
      subject: device,
    });
  }
}

function keyOf({ params: { power_w: _power, ...params }, source }: Step): string {
  return canonicalJson([params, sourceKey(source)]);
}
