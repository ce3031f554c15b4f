import { isoTime } from "../model/clock.js";
import type { Device } from "../model/device.js";
import type { Hold, Lease } from "../model/oversight.js";
import type { Source } from "../model/source.js";
import { Alarms } from "./alarms.js";
import type { DoorContext } from "./context.js";

const NO_CLAIMS = JSON.stringify({ holds: [], leases: [] });

/** Lists holds and leases, announces changes to them, and expires holds and pending values. */
export class HoldsAndLeases {
  private readonly alarms: Alarms;
  private readonly announced = new Map<string, string>();

  constructor(private readonly door: DoorContext) {
    this.alarms = new Alarms(door, (device) => this.letTimePass(device));
    door.records.onChange((device) => this.review(device));
  }

  start(): void {
    for (const device of this.door.records.devices()) this.letTimePass(device);
  }

  stop(): void {
    this.alarms.stop();
  }

  holds(only?: string): Hold[] {
    const nowMs = this.door.timeline.now();
    return this.devices(only).flatMap((device) =>
      Object.entries(this.door.records.of(device)).flatMap(([property, { hold }]) =>
        hold && hold.untilMs > nowMs
          ? { device, property, by: hold.by, since: this.time(hold.sinceMs), until: this.time(hold.untilMs) }
          : [],
      ),
    );
  }

  leases(only?: string): Lease[] {
    const nowMs = this.door.timeline.now();
    const ofDevices = this.devices(only).flatMap((device) =>
      this.door.records.leases(device).map(([property, lease]) => ({ device, property, lease })),
    );
    return [...ofDevices, ...(this.door.rooms()?.leases(only) ?? [])].map(({ device, property, lease }) => ({
      device,
      property,
      action_id: lease.actionId,
      source: lease.source,
      value: lease.value,
      returns_to: lease.returnsTo,
      until: this.time(lease.untilMs),
      protective: lease.protective,
      standing: lease.standing,
      priority: lease.priority,
      owner: lease.owner,
      displaced: this.displaced(device, property, nowMs),
      owed: lease.untilMs <= nowMs,
    }));
  }

  /** Gives a hold to a person who ends a non-person's lease, since its source would otherwise set the value again. */
  holdAgainst(by: Source, device: Device, only?: string): void {
    const nowMs = this.door.timeline.now();
    const hold = { by: by.name, sinceMs: nowMs, untilMs: nowMs + this.door.table.holdMs(device) };
    for (const { property, source, owed } of this.leases(device.id)) {
      if ((only ?? property) === property && source.kind !== "person" && !owed) {
        this.door.records.apply(device.id, { [property]: { type: "set_hold", hold } });
      }
    }
  }

  endHold(by: Source, device: string, only?: string): void {
    const ended = this.holds(device).flatMap(({ property }) =>
      (only ?? property) === property ? property : [],
    );
    if (ended.length === 0) return;
    this.door.store.audit.record({ kind: "hold", source: by, device, data: { ended } });
    this.door.records.applyWhere(device, { type: "set_hold" }, (_record, property) =>
      ended.includes(property),
    );
  }

  /** Drops the holds and leases of a device that is no longer in the config. */
  dismiss(by: Source, device: string): void {
    const ended = this.leases(device).map(({ property }) => property);
    this.endHold(by, device);
    if (ended.length > 0)
      this.door.store.audit.record({ kind: "lease", source: by, device, data: { ended } });
    this.door.records.forget(device);
  }

  private displaced(device: string, property: string, nowMs: number): Lease["displaced"] {
    const lease = this.door.records
      .get(device, property)
      .displaced?.findLast(({ untilMs }) => untilMs > nowMs);
    return lease && { source: lease.source, value: lease.value, until: this.time(lease.untilMs) };
  }

  private letTimePass(device: string): void {
    this.door.records.applyWhere(device, { type: "time_passed" });
    this.review(device);
  }

  private review(device: string): void {
    const nowMs = this.door.timeline.now();
    const deadlines = Object.values(this.door.records.of(device)).flatMap(({ hold, lease, pending }) => [
      ...pending.map(({ untilMs }) => untilMs),
      hold?.untilMs ?? Infinity,
      lease && lease.untilMs > nowMs ? lease.untilMs : Infinity,
    ]);
    this.alarms.set(device, ...deadlines);
    const claims = { holds: this.holds(device), leases: this.leases(device) };
    const text = JSON.stringify(claims);
    if (text === (this.announced.get(device) ?? NO_CLAIMS)) return;
    this.announced.set(device, text);
    this.door.events.emit("claims.changed", { device, ...claims });
  }

  private devices(only: string | undefined): string[] {
    return only === undefined ? this.door.records.devices() : [only];
  }

  private time(steadyMs: number): string {
    return isoTime(this.door.timeline.toWall(steadyMs));
  }
}
