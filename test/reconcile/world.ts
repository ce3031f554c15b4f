import type { Activity, Result } from "../../src/model/action.js";
import type { Device, DeviceChange } from "../../src/model/device.js";
import type { Verdict } from "../../src/model/door.js";
import type { State } from "../../src/model/kinds.js";
import type { Hold, Lease } from "../../src/model/oversight.js";
import { type Effect, NO_TARGETS, next, type ReconcileEvent } from "../../src/reconcile/next.js";
import { type Facts, type Target, USUAL_TERMS } from "../../src/reconcile/target.js";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
const WALL_OFFSET = 1_000_000 * HOUR;

function frozen<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value))
    for (const item of Object.values(Object.freeze(value))) frozen(item);
  return value;
}

export const rule = (name: string) => ({ kind: "rule" as const, name });

export function target(id: string, keep: Target["keep"], params: State, rest: Partial<Target> = {}): Target {
  const owner = rest.owner ?? id;
  const context = { ...(keep === "by_lease" && { standing: true }), ...rest.context };
  const request = { action: "thermostat.set", device: "valve", params, ...rest.request };
  return {
    id,
    owner,
    source: rule(owner),
    terms: USUAL_TERMS,
    keep,
    sinceMs: WALL_OFFSET,
    ...rest,
    request,
    context,
  };
}

/** One valve as the reducer sees it. Its state is frozen, so a reducer that changed it would throw. */
export class World {
  state = NO_TARGETS;
  nowMs = 0;
  device = {
    id: "valve",
    kind: "thermostat",
    available: true,
    state: { setpoint: 19, mode: "heat" },
    properties: { setpoint: { type: "number", step: 0.5 }, mode: { type: "string" } },
  } as unknown as Device;
  leases: Lease[] = [];
  holds: Hold[] = [];
  engaged = false;
  awaitedMs = 0;
  wanted: boolean | undefined = true;
  maxForMs = 12 * HOUR;
  verdict: Verdict = { outcome: "permitted", reason: "ok", detail: "Fine." };
  /** The effects of the latest step, and the wait that it ended with. */
  effects: Effect[] = [];
  wakeInMs: number | undefined;
  private readonly asks = new Map<string, Effect & { type: "ask" }>();
  private sequence = 0;

  constructor(...targets: Target[]) {
    for (const one of targets) this.send({ type: "set", target: one });
  }

  get wallMs() {
    return this.nowMs + WALL_OFFSET;
  }

  /** The latest effects in short, such as `ask a`. */
  get did() {
    return this.effects.map((effect) => {
      const about =
        "target" in effect ? effect.target.id : "owner" in effect ? effect.owner : effect.source.name;
      return `${effect.type} ${about}`;
    });
  }

  pursuit(id = "a") {
    return this.state.pursuits.find((one) => one.id === id);
  }

  /** Sends some events, and then evaluates. */
  step(...events: ReconcileEvent[]) {
    this.effects = [];
    for (const event of [...events, { type: "evaluate" } as const]) this.send(event);
    return this;
  }

  after(delayMs: number) {
    this.nowMs += delayMs;
    return this.step();
  }

  /** Answers a target's latest request. One that is executed also shows on the device, with its lease. */
  answer(verdict: string, id = "a", tookMs = 0) {
    const { target: asked, request, context } = this.asks.get(id) as Effect & { type: "ask" };
    const [outcome, reason = "ok"] = verdict.split("/");
    const isLeased = outcome === "executed" && (context.standing || request.for !== undefined);
    const result = {
      id: String(++this.sequence),
      outcome,
      reason,
      detail: verdict,
      lease_until: isLeased ? "later" : undefined,
    };
    if (outcome === "executed") this.show(request.params as State);
    if (isLeased) this.lease(asked.source.name, request.params as State, context);
    return this.step({ type: "answered", target: asked, result: result as Result, tookMs });
  }

  /** A new result of a target's latest request, or with another id, of someone else's. */
  update(change: Partial<Activity>, id = "a") {
    const activity = {
      ...this.pursuit(id)?.last,
      params: this.pursuit(id)?.request.params,
      sequence: ++this.sequence,
      ...change,
    };
    return this.step({ type: "action_updated", activity: activity as Activity });
  }

  lease(name: string, values: State, rest: Partial<Lease> & { returnsTo?: State } = { standing: true }) {
    const until = new Date(this.wallMs + this.maxForMs).toISOString();
    for (const [property, value] of Object.entries(values)) {
      const lease = {
        property,
        value,
        source: rule(name),
        action_id: name,
        until,
        returns_to: rest.returnsTo?.[property] ?? 19,
        ...rest,
      };
      this.leases = [...this.leases.filter((one) => one.property !== property), lease as Lease];
    }
    return this;
  }

  hold(property: string, agoMs = 0) {
    this.holds = [{ property, since: new Date(this.wallMs - agoMs).toISOString() } as Hold];
    return this;
  }

  show(values: Partial<State>) {
    this.device = { ...this.device, state: { ...this.device.state, ...values } as State };
    return this;
  }

  changed(values: State, origin: "person" | "device" = "device", sideEffect?: boolean) {
    const previous = this.device;
    const outside = { origin, sideEffect, properties: Object.keys(values) };
    return this.show(values).step({
      type: "device_changed",
      change: { previous, device: this.device, outside, unknown: [] } as DeviceChange,
    });
  }

  setAvailable(available: boolean) {
    const previous = this.device;
    this.device = { ...previous, available };
    return this.step({
      type: "device_changed",
      change: { previous, device: this.device, unknown: [] } as DeviceChange,
    });
  }

  private send(event: ReconcileEvent) {
    const facts: Facts = {
      ...this,
      wallMs: this.wallMs,
      isOwnerWaiting: () => false,
      manages: ({ standing, owner }) => standing || owner !== undefined,
      wanted: () => this.wanted,
      preview: () => this.verdict,
      maxForMs: () => this.maxForMs,
      sequenceOf: Number,
    };
    const { state, effects, wakeInMs } = next(frozen(this.state), event, facts);
    Object.assign(this, { state, wakeInMs });
    this.effects.push(...effects);
    for (const effect of effects) if (effect.type === "ask") this.asks.set(effect.target.id, effect);
  }
}
