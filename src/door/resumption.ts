import { isDormant } from "../model/behaviour.js";
import type { Device } from "../model/device.js";
import { formatDuration, SECOND_MS } from "../model/duration.js";
import { newId } from "../model/id.js";
import { setActionOf } from "../model/kinds.js";
import type { LeaseRecord } from "../model/records.js";
import type { DoorContext } from "./context.js";
import type { Executor } from "./executor.js";
import { currentLease, LEASE_END } from "./property-record.js";

export type Leased = [property: string, lease: LeaseRecord];

/** A lease with less left than this is not worth a command. */
const SHORTEST_MS = SECOND_MS;

/** Resumes the leases that another lease, a clean stop or a side effect has interrupted. */
export class Resumption {
  /** By device and property: the last command whose side effect has already caused a resumption. */
  private readonly answered = new Map<string, string>();

  constructor(
    private readonly door: DoorContext,
    private readonly executor: Executor,
  ) {}

  /** The leases that can resume now. */
  due(device: Device): Leased[] {
    const { records, timeline, journal } = this.door;
    const nowMs = timeline.now();
    const hasTimeLeft = ({ untilMs }: LeaseRecord): boolean => untilMs - nowMs >= SHORTEST_MS;
    return Object.entries(records.of(device.id)).flatMap(([property, record]): Leased[] => {
      const { displaced, sideEffect, reported } = record;
      const lease = currentLease(record);
      if (!lease || lease.untilMs <= nowMs) {
        const waiting = displaced?.findLast(hasTimeLeft);
        return waiting ? [[property, waiting]] : [];
      }
      if (!sideEffect || reported === lease.value || lease.standing || lease.owner) return [];
      // Resume once for each side effect, and never for a resumption's, or two leases could undo each other for ever.
      const isAnswered =
        this.answered.get(`${device.id} ${property}`) === sideEffect.actionId ||
        journal.latest(sideEffect.actionId)?.context.resumes !== undefined;
      return isAnswered || isDormant(device, property) || !hasTimeLeft(lease) ? [] : [[property, lease]];
    });
  }

  /** Resumes each due lease once, as a new request from its original source. Call it inside the device's turn. */
  async resume(device: Device): Promise<void> {
    const due = this.due(device);
    for (const actionId of new Set(due.map(([, lease]) => lease.actionId)))
      await this.ask(
        device,
        due.filter(([, lease]) => lease.actionId === actionId),
      );
  }

  private async ask({ id: device, kind }: Device, leased: readonly Leased[]): Promise<void> {
    const { records, timeline, journal } = this.door;
    const { actionId, source, untilMs, protective } = (leased[0] as Leased)[1];
    for (const [property] of leased) {
      const { sideEffect } = records.get(device, property);
      if (sideEffect) this.answered.set(`${device} ${property}`, sideEffect.actionId);
      records.apply(device, {
        [property]: { type: "drop_displaced", matches: (lease) => lease.actionId === actionId },
      });
    }
    // A restored database keeps the lease, and may lack the request that began it.
    const first = journal.latest(actionId);
    const leftMs = Math.round((untilMs - timeline.now()) / SECOND_MS) * SECOND_MS;
    if (leftMs <= 0) return;
    const { id, outcome } = await this.executor.execute({
      id: newId(),
      source,
      request: {
        action: setActionOf(kind),
        device,
        params: Object.fromEntries(leased.map(([property, { value }]) => [property, value])),
        reason: first?.request.reason,
        for: formatDuration(leftMs),
      },
      context: { ...first?.context, protective, resumes: actionId, unattended: true },
    });
    // End an unconfirmed resumption, or the displacing value could stay on the device for the rest of this lease.
    if (outcome === "unconfirmed")
      records.applyWhere(device, { type: "end_lease", by: LEASE_END }, ({ lease }) => lease?.actionId === id);
  }
}
