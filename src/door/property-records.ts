import type { LeaseTimer } from "../model/connector.js";
import type { Device } from "../model/device.js";
import { own } from "../model/json.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { LeaseRecord, PropertyRecord } from "../model/records.js";
import type { Timeline } from "../store/timeline.js";
import { BLANK_RECORD, currentLease, nextRecord, type PropertyEvent } from "./property-record.js";

type DeviceRecords = Readonly<Record<string, PropertyRecord>>;

/** Every property's record. They change in memory first, so that a lease can end while the disk is full. */
export class PropertyRecords {
  private readonly records: Map<string, DeviceRecords>;
  private readonly listeners: ((device: string) => void)[] = [];
  private readonly changed = new Set<string>();

  constructor(
    private readonly keyValues: KeyValueStore<DeviceRecords>,
    private readonly timeline: Timeline,
  ) {
    this.records = new Map(keyValues.entries());
  }

  devices(): string[] {
    return [...this.records.keys()];
  }

  of(device: string): DeviceRecords {
    return this.records.get(device) ?? {};
  }

  get(device: string, property: string): PropertyRecord {
    return own(this.records.get(device), property) ?? BLANK_RECORD;
  }

  /** A device's leases by property, including expired ones whose return is not yet confirmed. */
  leases(device: string): [property: string, lease: LeaseRecord][] {
    return Object.entries(this.of(device)).flatMap(([property, record]): [string, LeaseRecord][] => {
      const lease = currentLease(record);
      return lease ? [[property, lease]] : [];
    });
  }

  /** The lease for the device's own timer. Its time is that of the first leased property, as the switch comes first. */
  timer(device: Device): LeaseTimer | undefined {
    const nowMs = this.timeline.now();
    const order = Object.keys(device.properties);
    const running = this.leases(device.id)
      .filter(([, { untilMs }]) => untilMs > nowMs)
      .sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
    if (!running[0]) return undefined;
    return {
      values: Object.fromEntries(running.map(([property, { value }]) => [property, value])),
      returnsTo: Object.fromEntries(
        running.flatMap(([property, { returnsTo }]) =>
          returnsTo === undefined ? [] : [[property, returnsTo]],
        ),
      ),
      remainingMs: running[0][1].untilMs - nowMs,
    };
  }

  /** Applies one event to each named property. Called inside a transaction, it stores the records in that one. */
  apply(device: string, events: Readonly<Record<string, PropertyEvent>>): void {
    const nowMs = this.timeline.now();
    const before = this.of(device);
    let after = before;
    for (const [property, event] of Object.entries(events)) {
      const record = this.get(device, property);
      const next = nextRecord(record, event, nowMs);
      if (next !== record) after = { ...after, [property]: next };
    }
    if (after !== before) this.set(device, after);
  }

  /** Gives the records of renamed devices their new names. `renames` is by the old one. */
  rename(renames: ReadonlyMap<string, string>): void {
    const moved = [...renames].map(([from, to]) => [to, this.records.get(from)] as const);
    for (const from of renames.keys()) this.forget(from);
    for (const [to, records] of moved) this.set(to, records);
  }

  forget(device: string): void {
    this.set(device, undefined);
  }

  applyWhere(
    device: string,
    event: PropertyEvent,
    matches: (record: PropertyRecord, property: string) => boolean = () => true,
  ): void {
    const chosen = Object.entries(this.of(device)).filter(([property, record]) => matches(record, property));
    this.apply(device, Object.fromEntries(chosen.map(([property]) => [property, event])));
  }

  /** Listeners run just after a change, never in the middle of the transaction that makes it. */
  onChange(listener: (device: string) => void): void {
    this.listeners.push(listener);
  }

  private set(device: string, records: DeviceRecords | undefined): void {
    if (records) this.records.set(device, records);
    else this.records.delete(device);
    if (this.changed.size === 0) queueMicrotask(() => this.announce());
    this.changed.add(device);
    this.keyValues.putLater(device, records);
  }

  private announce(): void {
    const devices = [...this.changed];
    this.changed.clear();
    for (const device of devices) for (const listener of this.listeners) listener(device);
  }
}
