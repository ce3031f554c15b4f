import type { Activity } from "../../model/action.js";
import type { DeviceChange } from "../../model/device.js";
import type { EngineContext } from "./context.js";
import { isOrphan, StandingWish } from "./standing-wish.js";
import { StepWish } from "./step-wish.js";
import type { Board, Wish, Wisher } from "./wish.js";

/** All that the rules want now, by device. The door keeps no wishes, so asking again starts here. */
export class Wishes implements Board {
  /** Each list is replaced and never changed, so a wish can remove itself in the middle of a look. */
  private readonly byDevice = new Map<string, readonly Wish[]>();
  /** The door speaks as it starts, before the stored wishes are back. No lease is an orphan yet then. */
  private running = false;

  constructor(
    readonly context: EngineContext,
    readonly awaitedForMs: (device: string) => number,
  ) {}

  wishesFor(device: string): readonly Wish[] {
    return this.byDevice.get(device) ?? [];
  }

  lettingGo(device: string): string[] {
    const orphans = this.context.view
      .leases(device)
      .filter((lease) => isOrphan(lease, this.wishesFor(device)));
    return [...new Set(orphans.map(({ source }) => source.name))];
  }

  of(rule: Wisher, devices: readonly string[]): Wish[] {
    return devices.flatMap((device) => this.wishesFor(device).filter((wish) => wish.rule === rule));
  }

  /** It is first looked at on the next `look`. */
  add(wish: Wish): void {
    const { device } = wish.request;
    const others = this.wishesFor(device);
    // Standing wishes go first and the highest of them leads, because the others wait for it.
    const rankOf = (one: Wish): number =>
      one instanceof StandingWish ? one.rank() : Number.MIN_SAFE_INTEGER;
    const all = wish instanceof StandingWish ? [wish, ...others] : [...others, wish];
    this.byDevice.set(
      device,
      all.sort((a, b) => rankOf(b) - rankOf(a)),
    );
    if (wish instanceof StepWish)
      for (const other of others) if (other instanceof StepWish) rank(wish, other);
  }

  remove(wish: Wish): void {
    const { device } = wish.request;
    const wishes = this.wishesFor(device);
    if (!wishes.includes(wish)) return;
    this.byDevice.set(
      device,
      wishes.filter((other) => other !== wish),
    );
    wish.drop();
  }

  look(device: string): void {
    if (!this.running) return;
    for (const wish of this.wishesFor(device)) wish.look();
    this.endOrphans(device);
  }

  /** Something has changed that any request could have been waiting for. */
  lookAtAll(): void {
    const leased = this.context.view.leases().map(({ device }) => device);
    for (const device of new Set([...this.byDevice.keys(), ...leased])) this.look(device);
  }

  deviceChanged({ device, previous, changed, outside }: DeviceChange): void {
    const wishes = this.wishesFor(device.id);
    if (wishes.length === 0) return;
    for (const wish of wishes) {
      if (device.available && !previous.available) wish.deviceReturned();
      if (outside?.properties.some((name) => wish.sets(name))) wish.changedOutside(outside);
    }
    const matters = Object.keys(changed).some((name) => device.properties[name]?.writable);
    if (matters || device.available !== previous.available) this.look(device.id);
  }

  actionUpdated(activity: Activity): void {
    const { id, request, params, outcome, lease_until, purpose, undone_by, sequence } = activity;
    const wishes = this.wishesFor(request.device ?? "");
    if (wishes.length === 0) return;
    const stands =
      (outcome === "executed" || outcome === "unconfirmed") && !lease_until && purpose !== "lease_end";
    for (const wish of wishes) {
      if (wish.actionId === id) wish.updated(activity);
      if (!(wish instanceof StepWish && wish.sent())) continue;
      const overtaken =
        stands && sequence > (this.context.view.action(wish.actionId ?? "")?.sequence ?? Infinity);
      if (overtaken || (wish.actionId === id && undone_by)) wish.concede(Object.keys(params));
    }
    this.look(request.device ?? "");
  }

  start(): void {
    this.running = true;
  }

  /** The daemon is stopping. Leases and stored wishes are left for the next start. */
  stop(): void {
    this.running = false;
    for (const wish of [...this.byDevice.values()].flat()) wish.rest();
  }

  /** Where another wish is taking the property over, the old lease is left to it, so that nothing flickers. */
  private endOrphans(device: string): void {
    const wishes = this.wishesFor(device);
    for (const lease of this.context.view.leases(device)) {
      if (!isOrphan(lease, wishes) || wishes.some((wish) => wish.asking && wish.sets(lease.property)))
        continue;
      this.context.askerOf(lease.source.name).endLeases(device);
    }
  }
}

/** A scheduled step gives way to a later one for the same property, and an edge to its own rule's next run. */
function rank(added: StepWish, other: StepWish): void {
  const edges = [added, other].filter(({ record }) => record.origin === "edge").length;
  if (edges === 1 || (edges === 2 && added.rule !== other.rule)) return;
  const [older, newer] =
    edges === 0 && added.record.slotMs < other.record.slotMs ? [added, other] : [other, added];
  const shared = Object.keys(newer.request.params).filter((name) => older.sets(name));
  if (shared.length === 0) return;
  if (older.rule === newer.rule) newer.follow(older);
  else older.rule.withdraw(older.request.device);
  older.concede(shared);
}
