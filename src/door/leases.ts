import { describeParams } from "../model/action.js";
import { SECOND_MS } from "../model/duration.js";
import { newId } from "../model/id.js";
import { mapValues } from "../model/json.js";
import { setActionOf } from "../model/kinds.js";
import type { LeaseRecord } from "../model/records.js";
import { describeSource, type Source } from "../model/source.js";
import { Alarms } from "./alarms.js";
import type { DoorContext } from "./context.js";
import type { Dispatcher } from "./dispatcher.js";
import type { Executor } from "./executor.js";
import { deviceTurn } from "./submission.js";

const RETRY_MS = 30 * SECOND_MS;
/** How long a device may be away with an end owed before a person is told. Links come up within it after a start. */
const ABSENCE_GRACE_MS = 5 * SECOND_MS;
const KILL_SWITCH: Source = { kind: "system", name: "kill switch" };
const LEASE_END: Source = { kind: "system", name: "end of a lease" };

/** An end that a device has not confirmed yet. */
interface Debt {
  /** The leases that it is for. A lease that joins them is asked for at once. */
  actionIds: string;
  sinceMs: number;
  nextTryMs: number;
  tried: boolean;
  told: boolean;
}

type Leased = [property: string, lease: LeaseRecord];

/** Ends leases on time, and asks again until the device confirms. */
export class Leases {
  private readonly alarms: Alarms;
  private readonly debts = new Map<string, Debt>();
  private readonly asking = new Set<string>();
  private running = false;

  constructor(
    private readonly door: DoorContext,
    private readonly executor: Executor,
    private readonly dispatcher: Dispatcher,
  ) {
    this.alarms = new Alarms(door, (device) => this.review(device));
    door.records.onChange((device) => this.review(device));
    door.events.on("device.changed", ({ device, previous }) => {
      const debt = this.debts.get(device.id);
      if (!debt || device.available === previous.available) return;
      debt.nextTryMs = 0;
      this.review(device.id);
    });
  }

  start(): void {
    this.running = true;
    for (const device of this.door.records.devices()) this.review(device);
  }

  stop(): void {
    this.running = false;
    this.alarms.stop();
  }

  /** Makes the ends of these leases owed now: on one device, or on all. */
  end(by: Source, matches: (lease: LeaseRecord, property: string) => boolean, only?: string): void {
    const { records, timeline, store } = this.door;
    for (const device of only === undefined ? records.devices() : [only]) {
      const ending = Object.entries(records.of(device)).filter(
        ([property, { lease }]) => lease && lease.untilMs > timeline.now() && matches(lease, property),
      );
      if (ending.length === 0) continue;
      store.audit.record({
        kind: "lease",
        source: by,
        device,
        data: { ended: ending.map(([property]) => property) },
      });
      records.apply(
        device,
        Object.fromEntries(ending.map(([property]) => [property, { type: "end_lease" }])),
      );
      // At once, so that these ends are in line before any rollback.
      this.review(device);
    }
  }

  private owed(device: string): Leased[] {
    const nowMs = this.door.timeline.now();
    return this.door.records.leases(device).filter(([, { untilMs }]) => untilMs <= nowMs);
  }

  private review(device: string): void {
    if (!this.running) return;
    // A failed request can bring an ordinary lease back after the switch has ended them all.
    if (this.door.latch.engaged) this.end(KILL_SWITCH, ({ protective }) => !protective, device);
    const nowMs = this.door.timeline.now();
    this.dispatcher.sustain(device);
    const deadlines = this.door.records.leases(device).map(([, { untilMs }]) => untilMs);
    const reminders = this.collect(device, this.owed(device), nowMs);
    this.alarms.set(device, ...[...deadlines, ...reminders].filter((atMs) => atMs > nowMs));
  }

  /** Asks for what is owed if it is time to, and says when to look again. */
  private collect(device: string, owed: readonly Leased[], nowMs: number): number[] {
    if (owed.length === 0) {
      this.debts.delete(device);
      return [];
    }
    const actionIds = [...new Set(owed.map(([, { actionId }]) => actionId))].join();
    const known = this.debts.get(device);
    const debt =
      known?.actionIds === actionIds
        ? known
        : { actionIds, sinceMs: nowMs, nextTryMs: 0, tried: false, told: false };
    this.debts.set(device, debt);
    if (this.asking.has(device)) return [];

    const available = this.door.home.device(device)?.available ?? false;
    if (!debt.told && (debt.tried || (!available && nowMs >= debt.sinceMs + ABSENCE_GRACE_MS))) {
      debt.told = true;
      this.tell(device, owed);
    }
    if (available && nowMs >= debt.nextTryMs) this.ask(device, debt);
    return [debt.nextTryMs, debt.sinceMs + ABSENCE_GRACE_MS];
  }

  private ask(device: string, debt: Debt): void {
    this.asking.add(device);
    this.executor
      .inTurn(deviceTurn(device), async () => {
        // Read in the device's turn: the request before this one may have renewed or ended the lease.
        const owed = this.owed(device);
        const kind = this.door.home.device(device)?.kind;
        if (!owed[0] || !kind || !this.running) return;
        debt.nextTryMs = this.door.timeline.now() + RETRY_MS;
        debt.tried = true;
        const restores = mapValues(Object.fromEntries(owed), (lease) => ({
          value: lease.returnsTo,
          stamp: lease.returnStamp,
        }));
        await this.executor.execute({
          id: newId(),
          source: LEASE_END,
          request: { action: setActionOf(kind), device, params: mapValues(restores, ({ value }) => value) },
          context: {},
          grants: ["lease_end"],
          reversal: { of: owed[0][1].actionId, purpose: "lease_end", restores },
        });
      })
      .catch((error: unknown) =>
        this.door.log.error({ err: error, device }, "The end of a lease could not be asked for."),
      )
      .finally(() => {
        this.asking.delete(device);
        this.review(device);
      });
  }

  private tell(device: string, owed: readonly Leased[]): void {
    const { actionId, source } = (owed[0] as Leased)[1];
    const values = describeParams(
      Object.fromEntries(owed.map(([property, { returnsTo }]) => [property, returnsTo])),
    );
    this.door.events.emit("notice", {
      event: "lease_overdue",
      subject: actionId,
      title: `${this.door.home.device(device)?.name ?? device} has not gone back`,
      message: `A lease that ${describeSource(source)} had on ${device} is over, but the device has not confirmed ${values}. It will be asked until it does.`,
    });
  }
}
