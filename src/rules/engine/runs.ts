import { parseDuration } from "../../model/duration.js";
import type { Facts } from "../facts.js";
import { requestOf, type Step } from "../rule.js";
import type { RunningRule } from "./running-rule.js";
import { type StepRecord, StepWish } from "./step-wish.js";
import type { DeviceRequest } from "./wish.js";

/** The requests of the steps that have a device, or undefined while any computed parameter is unknown. */
export function deviceRequests(steps: readonly Step[], facts: Facts): DeviceRequest[] | undefined {
  const requests = steps.flatMap((step) => (step.type === "action" ? [requestOf(step, facts)] : []));
  if (requests.includes(undefined)) return undefined;
  return requests.filter((request): request is DeviceRequest => request?.device !== undefined);
}

export interface Occasion extends Pick<StepRecord, "origin" | "slotMs" | "personAtMs"> {
  /** How late a step with a lease may be made, if that is longer than the lease. */
  lateMs?: number;
  /** Whether the conditions that let it run still do. */
  wanted(): boolean | undefined;
}

/** Makes the runs of one `when` body or timetable, and keeps its scheduled steps across restarts. */
export class Runs {
  private readonly prefix: string;
  private readonly made = new WeakSet<object>();

  constructor(
    private readonly rule: RunningRule,
    member: string,
    guard: () => boolean | undefined,
  ) {
    this.prefix = `${member}/step/`;
    for (const [key, record] of rule.services.memory.entries(`${rule.id}/${this.prefix}`)) {
      this.wish(record as StepRecord, guard, key.slice(rule.id.length + 1));
    }
  }

  /** False if it could not run, because a computed parameter is unknown. */
  make(steps: readonly Step[], { origin, slotMs, personAtMs, lateMs = 0, wanted }: Occasion): boolean {
    const { facts, wishes } = this.rule.services;
    const requests = deviceRequests(steps, facts);
    if (!requests) return false;
    this.rule.run(steps, (group) => {
      for (const [index, request] of requests.entries()) {
        if (this.rule.leavesAlone(request.device)) continue;
        const leaseMs = parseDuration(request.for ?? "");
        const expiresMs = leaseMs === undefined ? undefined : slotMs + Math.max(leaseMs, lateMs);
        const key = origin === "edge" ? undefined : `${this.prefix}${group}/${index}`;
        this.wish({ request, group, origin, slotMs, expiresMs, personAtMs }, wanted, key);
        wishes.look(request.device);
      }
    });
    return true;
  }

  /** Its `if` has changed, which its steps that wait must hear. */
  look(): void {
    const { wishes } = this.rule.services;
    for (const wish of wishes.of(this.rule, this.rule.devices)) {
      if (this.made.has(wish)) wishes.look(wish.request.device);
    }
  }

  private wish(record: StepRecord, wanted: Occasion["wanted"], key: string | undefined): void {
    const { wishes } = this.rule.services;
    const store = key ? (stored: unknown) => this.rule.remember(key, stored) : undefined;
    const wish = new StepWish(wishes, this.rule, record, { wanted, store });
    if (!record.actionId) wish.store();
    this.made.add(wish);
    wishes.add(wish);
  }
}
