import type { RequestContext, Result } from "../model/action.js";
import { fitToDevice, shows } from "../model/behaviour.js";
import type { Bound } from "../model/bound.js";
import type { Device } from "../model/device.js";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../model/duration.js";
import { newId } from "../model/id.js";
import { canonicalJson } from "../model/json.js";
import { type State, setActionOf } from "../model/kinds.js";
import type { Lease } from "../model/oversight.js";
import { settable } from "../model/settable.js";
import { CONTROLLER } from "../model/source.js";
import { Reconciler, type TargetOwner } from "../reconcile/reconciler.js";
import { type Pursuit, USUAL_TERMS } from "../reconcile/target.js";
import type { ClimateContext } from "./context.js";

/** How long after a start the devices are given to connect and report. */
export const CONNECTING_MS = 30 * SECOND_MS;
const TERMS = { ...USUAL_TERMS, deafRetryMs: 10 * MINUTE_MS, renewMs: 2 * MINUTE_MS };

/** What the controller wants of one device. */
export interface Wish {
  values: State;
  /** For the audit log. */
  reason: string;
  context: RequestContext;
  /** The values are leased for this long at a time, and return to `returnsTo` unless the lease is renewed. */
  lease?: { for: string; returnsTo: State };
}

interface Kept {
  owner: TargetOwner;
  /** Equal for wishes that need no new request. */
  key?: string;
  targetId?: string;
  /** No new request is made for the same wish before this monotonic time. */
  restUntilMs: number;
  onAnswer?: (result: Result) => void;
}

export function isControllers({ source }: Pick<Lease, "source">): boolean {
  return source.kind === CONTROLLER.kind;
}

/** Keeps one wish for each valve, heater and heat source. The reconciler asks the door, and asks again. */
export class Members {
  private readonly reconciler: Reconciler;
  private readonly kept = new Map<string, Kept>();
  private readonly startedMs: number;

  constructor(
    private readonly context: ClimateContext,
    onUpdate: () => void,
  ) {
    const { clock, home, events } = context;
    this.startedMs = clock.monotonic();
    this.reconciler = new Reconciler({
      ...context,
      manages: isControllers,
      awaitedForMs: (device) => (home.device(device)?.available ? 0 : this.connectingForMs()),
      onUpdate,
    });
    events.on("action.updated", ({ source, request, reason }) => {
      const kept = isControllers({ source }) && reason === "rejected" && this.kept.get(request.device ?? "");
      if (kept) kept.restUntilMs = clock.monotonic() + HOUR_MS;
    });
  }

  connectingForMs(): number {
    return Math.max(0, this.startedMs + CONNECTING_MS - this.context.clock.monotonic());
  }

  /** What the controller may set on a device. */
  bounds(device: Device): Record<string, Bound> {
    return settable(
      device,
      this.context.view.policy(setActionOf(device.kind), "controller", device.id),
      true,
    );
  }

  /** Replaces the wish for a device. With none, its lease ends and its plain values stay. */
  want(id: string, wish: Wish | undefined): void {
    const device = this.context.home.device(id);
    if (!device) return;
    const kept = this.keptFor(id);
    const { protective, personAtMs } = wish?.context ?? {};
    const key = wish && canonicalJson([wish.values, wish.lease ?? null, !!protective, personAtMs ?? 0]);
    const isNew = key !== kept.key;
    if (isNew) {
      Object.assign(kept, { key, restUntilMs: -Infinity });
      this.drop(id, kept);
    }
    const params = wish && this.toAsk(device, wish, kept);
    if (wish && params) this.ask(device, wish, params, kept);
    if (isNew || params) this.reconciler.evaluate(id);
  }

  onAnswer(id: string, listener: (result: Result) => void): void {
    this.keptFor(id).onAnswer = listener;
  }

  isAsking(id: string): boolean {
    return this.pursuitOf(id)?.asking === true;
  }

  /** Why a device does not do what is wanted of it, if something is known to be in the way. */
  obstacle(id: string): string | undefined {
    const obstacle = this.pursuitOf(id)?.obstacle;
    return obstacle && this.reconciler.describe(obstacle);
  }

  /** Call it once every device has its first wish, since a lease that nothing wants is ended. */
  start(): void {
    this.reconciler.start();
    this.reconciler.evaluateAll();
  }

  stop(): void {
    this.reconciler.stop();
  }

  idle(): Promise<void> {
    return this.reconciler.idle();
  }

  private keptFor(id: string): Kept {
    const known = this.kept.get(id);
    if (known) return known;
    const answered = (result: Result): void => kept.onAnswer?.(result);
    const kept: Kept = {
      owner: { key: id, source: CONTROLLER, terms: TERMS, answered },
      restUntilMs: -Infinity,
    };
    this.reconciler.enrol(kept.owner);
    this.kept.set(id, kept);
    return kept;
  }

  private pursuitOf(id: string): Pursuit | undefined {
    return this.reconciler.pursuits(id)[0];
  }

  private drop(id: string, kept: Kept): void {
    if (kept.targetId !== undefined) this.reconciler.remove(kept.targetId);
    kept.targetId = undefined;
    this.reconciler.withdraw(kept.owner, id);
  }

  /** The values for a new request, if one is needed. A plain one leaves out what the device already shows. */
  private toAsk(device: Device, { values, lease }: Wish, kept: Kept): State | undefined {
    const pursuit = this.pursuitOf(device.id);
    if (lease) return pursuit ? undefined : values;
    const fitted = Object.entries(fitToDevice(values, device) as State);
    const missing = fitted.filter(([name, value]) => !shows(device, { [name]: value }));
    if (missing.length === 0) {
      // The values came by other means, so a request that was stopped or lost need not be made again.
      if (pursuit?.last && pursuit.last.outcome !== "executed" && !pursuit.asking) this.drop(device.id, kept);
      return undefined;
    }
    const isPursued = missing.every(([name]) => pursuit && name in pursuit.request.params);
    const isOverlooked = pursuit?.last?.outcome === "executed" && !pursuit.loss && !pursuit.obstacle;
    if (pursuit?.asking || (isPursued && !isOverlooked) || !device.available) return undefined;
    return this.context.clock.monotonic() < kept.restUntilMs ? undefined : Object.fromEntries(missing);
  }

  private ask(device: Device, { reason, context, lease }: Wish, params: State, kept: Kept): void {
    const { clock } = this.context;
    if (kept.targetId !== undefined) this.reconciler.remove(kept.targetId);
    kept.targetId = newId();
    kept.restUntilMs = clock.monotonic() + MINUTE_MS;
    this.reconciler.set(kept.owner, {
      id: kept.targetId,
      request: { action: setActionOf(device.kind), device: device.id, params, reason, for: lease?.for },
      context: lease ? { ...context, standing: true, returnsTo: lease.returnsTo } : context,
      // A protective request is made even if it will be stopped, so that a person is told.
      terms: { ...TERMS, polite: !context.protective },
      keep: lease ? "by_lease" : "until_replaced",
      sinceMs: clock.now(),
    });
  }
}
