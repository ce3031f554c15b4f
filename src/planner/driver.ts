import type { ActionRequest, RequestContext } from "../model/action.js";
import type { Verdict } from "../model/door.js";
import { formatDuration, HOUR_MS, MINUTE_MS } from "../model/duration.js";
import { canonicalJson } from "../model/json.js";
import { setActionOf } from "../model/kinds.js";
import type { Lease } from "../model/oversight.js";
import { PLANNER, type Source, sourceKey } from "../model/source.js";
import { Reconciler, type TargetOwner } from "../reconcile/reconciler.js";
import type { Terms } from "../reconcile/target.js";
import type { PlannerContext } from "./context.js";
import type { Step } from "./step.js";

/** A rule such as "the battery must not feed the car" knows more than a plan, and no plan is urgent. */
const TERMS: Terms = {
  polite: true,
  tries: 3,
  retryMs: 5 * MINUTE_MS,
  deafRetryMs: HOUR_MS,
  backOff: { firstMs: 15 * MINUTE_MS, longestMs: HOUR_MS },
  renewMs: 2 * MINUTE_MS,
};
/** If the daemon dies, a device with a timer is let go after this long at most. */
const LONGEST_LEASE_MS = HOUR_MS + TERMS.renewMs;

export function isPlanned(lease: Lease): boolean {
  return lease.owner === "planner";
}

/** An agent's goal for a battery or a room asked or warned when it was set, if it had to. Its steps fall at night, so they raise no card. */
function asksNobody(source: Source, { action }: Pick<ActionRequest, "action">): boolean {
  return source.kind === "agent" && [setActionOf("battery"), setActionOf("room")].includes(action);
}

/** Hands the steps that are due to the reconciler. */
export class Driver {
  readonly reconciler: Reconciler;
  /** By device. */
  private readonly targets = new Map<string, { id: string; owner: TargetOwner }>();
  /** The stopped step that people have been told of. */
  private told?: string;

  constructor(
    private readonly context: PlannerContext,
    onUpdate: () => void,
  ) {
    this.reconciler = new Reconciler({ ...context, bind: context.clientFor, manages: isPlanned, onUpdate });
  }

  /** Why a device's due step is not being carried out, if it is not. */
  obstacle(device: string): string | undefined {
    const obstacle = this.reconciler.pursuits(device).find((pursuit) => pursuit.obstacle)?.obstacle;
    return obstacle && this.reconciler.describe(obstacle);
  }

  /** A sentence for each due step that is not being carried out. */
  obstacles(): string[] {
    return [...this.targets.keys()].flatMap((device) => {
      const obstacle = this.obstacle(device);
      return obstacle ? `The plan for ${this.context.words.device(device)} waits. ${obstacle}` : [];
    });
  }

  carryOut(steps: readonly Step[]): void {
    const nowMs = this.context.clock.now();
    const due = steps.filter(({ fromMs, untilMs }) => fromMs <= nowMs && nowMs < untilMs);
    for (const [device, { id, owner }] of this.targets) {
      if (due.some((step) => idOf(step) === id)) continue;
      this.targets.delete(device);
      this.reconciler.remove(id);
      this.reconciler.withdraw(owner, device);
    }
    if (!due.some((step) => idOf(step) === this.told)) this.told = undefined;
    for (const step of due) this.take(step);
    this.reconciler.start();
    this.reconciler.evaluateAll();
    for (const step of due) if (asksNobody(step.source, step)) this.tellIfStopped(step);
  }

  private tellIfStopped(step: Step): void {
    const { notify, words } = this.context;
    const obstacle = this.obstacle(step.device);
    if (!obstacle || this.told === idOf(step) || this.context.view.agentPause().paused) return;
    this.told = idOf(step);
    const message = `The goal for ${words.device(step.device)} waits. ${obstacle}`;
    notify({ event: "planner", title: "A goal may be missed", message, subject: "goal" });
  }

  private take(step: Step): void {
    const { device, action, params, why, source, fromMs, untilMs } = step;
    const owner: TargetOwner = {
      key: sourceKey(source),
      source,
      terms: TERMS,
      preview: (request, context) => this.preview(source, request, context),
    };
    const leaseMs = Math.min(
      LONGEST_LEASE_MS,
      this.context.view.policy(action, "planner", device)?.maxForMs ?? Infinity,
    );
    this.targets.set(device, { id: idOf(step), owner });
    this.reconciler.set(owner, {
      id: idOf(step),
      request: { action, device, params, reason: why, for: formatDuration(leaseMs) },
      context: { owner: "planner" },
      keep: "by_lease",
      sinceMs: fromMs,
      untilMs,
      wanted: () => (step.stands?.() ?? true) || undefined,
    });
  }

  /** An agent's step must pass the planner's policy as well as its own. */
  private preview(source: Source, request: ActionRequest, context: RequestContext): Verdict {
    const own = this.context.clientFor(source).preview(request, context);
    if (own.outcome === "proposed" && asksNobody(source, request)) return { ...own, outcome: "denied" };
    if (own.outcome !== "permitted" || source === PLANNER) return own;
    const planners = this.context.clientFor(PLANNER).preview(request, context);
    return planners.outcome === "permitted" ? own : { ...planners, outcome: "denied" };
  }
}

/** A step stays the same target from plan to plan, as long as its mode and its source stay. */
function idOf({ device, params: { power_w: _power, ...params }, source }: Step): string {
  return canonicalJson([device, params, sourceKey(source)]);
}
