import { switchOf } from "../model/behaviour.js";
import type { Device } from "../model/device.js";
import { SECOND_MS } from "../model/duration.js";
import { newId } from "../model/id.js";
import { mapValues } from "../model/json.js";
import { setActionOf, type Value } from "../model/kinds.js";
import type { LeaseRecord } from "../model/records.js";
import type { Source } from "../model/source.js";
import { Alarms } from "./alarms.js";
import type { DoorContext } from "./context.js";
import type { Dispatcher } from "./dispatcher.js";
import { dormancyEvent } from "./dormancy.js";
import type { Executor } from "./executor.js";
import { LEASE_END } from "./property-record.js";
import { type Leased, Resumption } from "./resumption.js";
import { withSideEffects } from "./side-effects.js";
import { deviceTurn } from "./submission.js";

const RETRY_MS = 30 * SECOND_MS;
/** How long a device with an overdue lease may be offline before a person is told. It covers connecting at a start. */
const ABSENCE_GRACE_MS = 5 * SECOND_MS;
const KILL_SWITCH: Source = { kind: "system", name: "kill switch" };

/** The retry state for a device's expired leases, until the device confirms their return values. */
interface Debt {
  /** A `PROPERTY ACTION` key for each end that it covers. An end that joins them is asked for at once. */
  ends: string[];
  sinceMs: number;
  nextTryMs: number;
  tried: boolean;
  told: boolean;
}

/** Ends leases on time, and asks again until the device confirms. */
export class Leases {
  private readonly alarms: Alarms;
  private readonly debts = new Map<string, Debt>();
  private readonly asking = new Set<string>();
  private readonly resumption: Resumption;
  private running = false;
  private resumes = true;

  constructor(
    private readonly door: DoorContext,
    private readonly executor: Executor,
    private readonly dispatcher: Dispatcher,
  ) {
    this.alarms = new Alarms(door, (device) => this.review(device));
    this.resumption = new Resumption(door, executor);
    door.records.onChange((device) => this.review(device));
    door.events.on("device.changed", ({ device, previous }) => {
      if (device.available !== previous.available) this.hurry(device.id);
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

  /** Ends the matching leases now, and drops matching displaced ones. `only` limits this to one device. */
  end(by: Source, matches: (lease: LeaseRecord, property: string) => boolean, only?: string): void {
    const { records } = this.door;
    for (const device of only === undefined ? records.devices() : [only]) {
      const drop = (property: string) => (lease: LeaseRecord) => matches(lease, property);
      records.apply(
        device,
        mapValues(records.of(device), (_record, property) => ({
          type: "drop_displaced",
          matches: drop(property),
        })),
      );
      this.cutShort(by, device, matches, "end_lease");
    }
    const rooms = this.door.rooms();
    for (const { device, property, lease } of rooms?.leases(only) ?? []) {
      if (!matches(lease, property)) continue;
      this.door.store.audit.record({ kind: "lease", source: by, device, data: { ended: [property] } });
      rooms?.endLease(device, lease.actionId);
    }
  }

  /** For a clean stop: ends the matching leases now, but keeps them to resume at the next start. */
  suspend(by: Source, device: string, matches: (lease: LeaseRecord) => boolean): void {
    this.resumes = false;
    this.cutShort(by, device, matches, "suspend_lease");
    this.hurry(device);
  }

  private cutShort(
    by: Source,
    device: string,
    matches: (lease: LeaseRecord, property: string) => boolean,
    type: "end_lease" | "suspend_lease",
  ): void {
    const { records, timeline, store } = this.door;
    const ended = Object.entries(records.of(device)).flatMap(([property, { lease }]) =>
      lease && lease.untilMs > timeline.now() && matches(lease, property) ? property : [],
    );
    if (ended.length === 0) return;
    store.audit.record({ kind: "lease", source: by, device, data: { ended } });
    records.applyWhere(device, { type, by }, (_record, property) => ended.includes(property));
    // Review synchronously, so that the ends of these leases are queued before any rollback.
    this.review(device);
  }

  /** Retries a device's expired leases now, without waiting for the retry delay. */
  private hurry(device: string): void {
    const debt = this.debts.get(device);
    if (debt) debt.nextTryMs = 0;
    if (debt || this.door.records.devices().includes(device)) this.review(device);
  }

  private owed(device: string): Leased[] {
    const nowMs = this.door.timeline.now();
    return this.door.records.leases(device).filter(([, { untilMs }]) => untilMs <= nowMs);
  }

  /** Settles the ends for which nothing can be sent now: the device is off, or no earlier value is known. */
  private settleUnsendable(id: string): void {
    const { records, home, timeline } = this.door;
    const device = home.device(id);
    if (!device) return;
    for (const property of Object.keys(records.of(id))) {
      const event = dormancyEvent(device, records.of(id), property, timeline.now());
      if (event) records.apply(id, { [property]: event });
    }
    const owed = this.owed(id);
    for (const [property, lease] of owed.filter(([, { returnsTo }]) => returnsTo === undefined)) {
      records.apply(id, { [property]: { type: "drop_lease" } });
      if (!owed.some(([other]) => other === switchOf(device, property)))
        this.tellStranded(id, property, lease);
    }
  }

  private review(device: string): void {
    if (!this.running) return;
    // A failed request can restore an ordinary lease that the kill switch had ended, so end it again.
    if (this.door.switchState.engaged) this.end(KILL_SWITCH, ({ protective }) => !protective, device);
    const nowMs = this.door.timeline.now();
    this.settleUnsendable(device);
    this.dispatcher.sustain(device);
    const deadlines = this.door.records.leases(device).map(([, { untilMs }]) => untilMs);
    const reminders = this.collect(device, this.owed(device), nowMs);
    if (this.canResume(device)) this.ask(device);
    this.alarms.set(device, ...[...deadlines, ...reminders].filter((atMs) => atMs > nowMs));
  }

  /** Sends the return of expired leases if a try is due, and warns if overdue. Returns the times to review again. */
  private collect(device: string, owed: readonly Leased[], nowMs: number): number[] {
    if (owed.length === 0) {
      this.debts.delete(device);
      return [];
    }
    const ends = owed.map(([property, { actionId }]) => `${property} ${actionId}`);
    const known = this.debts.get(device);
    const debt =
      known && ends.every((end) => known.ends.includes(end))
        ? known
        : { ends, sinceMs: nowMs, nextTryMs: 0, tried: false, told: false };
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

  private canResume(id: string): boolean {
    const device = this.door.home.device(id);
    return this.resumes && device?.available === true && this.resumption.due(device).length > 0;
  }

  private ask(id: string, debt?: Debt): void {
    if (this.asking.has(id)) return;
    this.asking.add(id);
    this.executor
      .inTurn(deviceTurn(id), async () => {
        // Read the state only now, since the request queued before this one may have renewed or ended the lease.
        const device = this.door.home.device(id);
        if (!device || !this.running) return;
        // A displaced lease resumes directly, without first sending the ending lease's return value.
        if (this.canResume(id)) await this.resumption.resume(device);
        else if (debt) await this.sendBack(device, debt);
      })
      .catch((error: unknown) =>
        this.door.log.error({ err: error, device: id }, "The end of a lease could not be asked for."),
      )
      .finally(() => {
        this.asking.delete(id);
        this.review(id);
      });
  }

  private async sendBack(device: Device, debt: Debt): Promise<void> {
    this.settleUnsendable(device.id);
    const owed = this.owed(device.id);
    if (!owed[0]) return;
    debt.nextTryMs = this.door.timeline.now() + RETRY_MS;
    debt.tried = true;
    const leases = Object.fromEntries(owed);
    const restores = withSideEffects(
      device,
      this.door.records.of(device.id),
      mapValues(leases, ({ returnsTo, returnStamp }) => ({ value: returnsTo as Value, stamp: returnStamp })),
      ({ of, returnStamp }) => returnStamp !== undefined && leases[of]?.returnStamp === returnStamp,
    );
    const params = mapValues(restores, ({ value }) => value);
    await this.executor.execute({
      id: newId(),
      source: LEASE_END,
      request: { action: setActionOf(device.kind), device: device.id, params },
      context: {},
      grants: ["lease_end"],
      reversal: { of: owed[0][1].actionId, purpose: "lease_end", restores, endedBy: owed[0][1].endedBy },
    });
  }

  private tellStranded(device: string, property: string, { actionId, source, value }: LeaseRecord): void {
    const { events, words } = this.door;
    const name = words.device(device);
    events.emit("notice", {
      event: "lease_ended",
      subject: actionId,
      title: `${name} stays as it is`,
      message: `The time that ${words.source(source)} set for ${name} is over. How it was before is not known, so it stays set to ${words.values(device, { [property]: value })}.`,
    });
  }

  private tell(device: string, owed: readonly Leased[]): void {
    const { actionId, source } = (owed[0] as Leased)[1];
    const { events, words } = this.door;
    const name = words.device(device);
    const values = words.values(
      device,
      Object.fromEntries(owed.map(([property, { returnsTo }]) => [property, returnsTo])),
    );
    const next = this.door.home.device(device)
      ? "It will be asked until it does."
      : `It is no longer in the config. Put it back by hand, and then run "hearthgate dismiss ${device}".`;
    events.emit("notice", {
      event: "lease_overdue",
      subject: actionId,
      title: `${name} has not gone back`,
      message: `The time that ${words.source(source)} set for ${name} is over, but it has not confirmed going back to ${values}. ${next}`,
    });
  }
}
