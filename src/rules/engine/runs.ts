import { HOUR_MS, parseDuration } from "../../model/duration.js";
import type { DeviceRequest, Target } from "../../reconcile/target.js";
import type { Facts } from "../facts.js";
import { requestOf, type Step, setsValues } from "../rule.js";
import type { RunningRule } from "./running-rule.js";

/** A step of a run, as it is stored. */
export interface StepRecord {
  request: DeviceRequest;
  group: string;
  origin: "edge" | "schedule" | "timetable";
  /** When the run was due. This and the next two times are on the wall clock. */
  slotMs: number;
  /** A step with a lease, or for a room, is not worth making after this. */
  expiresMs?: number;
  /** When a person set the run off. */
  personAtMs?: number;
  actionId?: string;
}

/** A room's step that waited for longer would override a later slot of its week than it was meant for. */
const ROOM_STEP_MS = HOUR_MS;

const KEEP: Readonly<Record<StepRecord["origin"], Target["keep"]>> = {
  edge: "once",
  schedule: "for_an_hour",
  timetable: "until_replaced",
};

/** The requests of the steps that set a device's values, or undefined while any computed parameter is unknown. */
export function deviceRequests(steps: readonly Step[], facts: Facts): DeviceRequest[] | undefined {
  const requests = steps.flatMap((step) => (step.type === "action" ? [requestOf(step, facts)] : []));
  if (requests.includes(undefined)) return undefined;
  return requests.filter((request): request is DeviceRequest => request !== undefined && setsValues(request));
}

export interface Occasion extends Pick<StepRecord, "origin" | "slotMs" | "personAtMs"> {
  /** How late a step with a lease may be made, if that is longer than the lease. */
  lateMs?: number;
  /** Whether the conditions that allowed the run still hold. */
  wanted(): boolean | undefined;
}

/** Makes the runs of one `when` body or timetable, and keeps its scheduled steps across restarts. */
export class Runs {
  private readonly prefix: string;

  constructor(
    private readonly rule: RunningRule,
    member: string,
    guard: () => boolean | undefined,
  ) {
    this.prefix = `${member}/step/`;
    for (const [key, record] of rule.services.memory.entries(`${rule.id}/${this.prefix}`)) {
      this.pursue(record as StepRecord, guard, key.slice(rule.id.length + 1));
    }
  }

  /** Starts a run. Returns false if it cannot, because a computed parameter is unknown. */
  make(steps: readonly Step[], { origin, slotMs, personAtMs, lateMs = 0, wanted }: Occasion): boolean {
    const { context, facts, reconciler } = this.rule.services;
    const requests = deviceRequests(steps, facts);
    if (!requests) return false;
    this.rule.run(
      steps,
      (group) => {
        for (const [index, request] of requests.entries()) {
          if (this.rule.leavesAlone(request.device)) continue;
          const leaseMs = parseDuration(request.for ?? "");
          const worthMs =
            leaseMs ?? (context.home.device(request.device)?.has_week ? ROOM_STEP_MS : undefined);
          const expiresMs = worthMs === undefined ? undefined : slotMs + Math.max(worthMs, lateMs);
          this.pursue(
            { request, group, origin, slotMs, expiresMs, personAtMs },
            wanted,
            `${this.prefix}${group}/${index}`,
          );
          reconciler.evaluate(request.device);
        }
      },
      personAtMs,
    );
    return true;
  }

  /** Re-evaluates the waiting steps, since the rule's `if` may have changed. */
  evaluate(): void {
    const { reconciler } = this.rule.services;
    for (const device of this.rule.devices)
      if (reconciler.pursuits(device, this.rule).length > 0) reconciler.evaluate(device);
  }

  private pursue(record: StepRecord, wanted: Occasion["wanted"], key: string): void {
    const { rule } = this;
    const { request, group, origin, slotMs, expiresMs, personAtMs, actionId } = record;
    // Steps triggered by a crossing or a press are not kept across restarts.
    const isStored = origin !== "edge";
    if (isStored && !actionId) rule.remember(key, record);
    rule.services.reconciler.set(rule, {
      id: `${rule.id}/${key}`,
      request: rule.withReason(request),
      context: { group, personAtMs, ...(rule.protective && { protective: true }) },
      keep: KEEP[origin],
      sinceMs: slotMs,
      untilMs: expiresMs,
      actionId,
      wanted,
      store: isStored ? (left) => rule.remember(key, left && { ...record, ...left }) : undefined,
    });
  }
}
