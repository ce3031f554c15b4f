import type { RequestContext } from "../../model/action.js";
import { MINUTE_MS } from "../../model/duration.js";
import { canonicalJson } from "../../model/json.js";
import type { Lease } from "../../model/oversight.js";
import { type Board, type DeviceRequest, FIGHT_WINDOW_MS, Wish, type Wisher } from "./wish.js";

/** A standing rule never quite gives up on a deaf device: it may be what keeps the frost out. */
const DEAF_RETRY_MS = 30 * MINUTE_MS;

export function isLeaseOf(rule: string, { source }: Lease): boolean {
  return source.kind === "rule" && source.name === rule;
}

/** A `while` rule's lease that the rule no longer wants. */
export function isOrphan(lease: Lease, wishes: readonly Wish[]): boolean {
  const wants = (wish: Wish): boolean =>
    wish instanceof StandingWish && isLeaseOf(wish.rule.id, lease) && wish.sets(lease.property);
  return lease.standing && !lease.owed && !wishes.some(wants);
}

/** Whether a lease will go on. An ordinary one that is being let go can be taken over, with no flicker between. */
export function goesOn(lease: Lease, wishes: readonly Wish[]): boolean {
  return !lease.owed && (lease.protective || !isOrphan(lease, wishes));
}

export interface Standing {
  group: string;
  /** When the rule's condition started to hold, on the wall clock. */
  sinceMs: number;
  /** It was already running before this start. */
  resumed: boolean;
  /** Whether the condition is known. While it is not, a lease is kept but none is taken. */
  known(): boolean;
}

/** A `while` rule's wish: to hold a lease on these values until the rule lets go. */
export class StandingWish extends Wish {
  /** When it last took its lease, on the wall clock. Undefined if it has had none. */
  private leasedAtMs?: number;
  /** The device may have lost the values while the lease ran on. */
  private doubted = true;
  /** It wants other values than it last asked for. */
  private outdated = false;
  /** Whether it lost its values soon after it set them, and to nothing that it should give way to. */
  private contested?: boolean;

  constructor(
    board: Board,
    rule: Wisher,
    request: DeviceRequest,
    private readonly standing: Standing,
  ) {
    super(board, rule, request, standing.group);
    if (standing.resumed) this.leasedAtMs = standing.sinceMs;
  }

  /** A computed parameter may have a new value. One that rounds to the same step is no news for the device. */
  change(request: DeviceRequest): void {
    const before = canonicalJson(this.values());
    this.request = request;
    this.outdated ||= canonicalJson(this.values()) !== before;
  }

  changedOutside(): void {
    this.doubted = true;
  }

  override deviceReturned(): void {
    super.deviceReturned();
    this.doubted = true;
  }

  override obstacle(): string | undefined {
    if (this.rival()) return "Another lease is running on it.";
    return this.yieldsToPerson() ? "A person holds it." : super.obstacle();
  }

  protected override requestContext(): RequestContext {
    return { ...super.requestContext(), standing: true };
  }

  protected override onAsk(): void {
    this.doubted = this.outdated = false;
    this.contested = undefined;
  }

  protected waitMs(): number {
    if (this.outdated) return this.givesWay() ? Infinity : 0;
    const { last } = this;
    const held = this.held();
    if (held.length > 0) this.leasedAtMs ??= this.board.context.clock.now();
    if (last && last.outcome !== "executed") {
      if (held.length === 0 && this.givesWay()) return Infinity;
      const deafMs = this.gaveUp() ? this.answeredMs + DEAF_RETRY_MS - this.now() : 0;
      return deafMs > 0 ? deafMs : this.retryWaitMs();
    }
    if (!this.doubted || this.shown()) {
      if (held.length > 0) return this.renewalWaitMs(held);
      if (last && last.lease_until === undefined) return Infinity;
    }
    return this.mayTake() ? 0 : Infinity;
  }

  /** It has not had its lease yet, or has lost the lease or the values. */
  private mayTake(): boolean {
    const { engaged } = this.board.context.view.killSwitch();
    this.contested ??= this.last !== undefined && this.now() - this.answeredMs < FIGHT_WINDOW_MS;
    if (engaged || this.rival()) this.contested = false;
    // The switch ended its lease. A card for that would only be noise, unless the house is at risk.
    if (this.givesWay() || (engaged && this.last && !this.rule.protective)) return false;
    return !this.contested || this.rule.fights(this.request.device);
  }

  private givesWay(): boolean {
    return !this.standing.known() || this.rival() !== undefined || this.yieldsToPerson();
  }

  private leases(): Lease[] {
    return this.board.context.view
      .leases(this.request.device)
      .filter((one) => !one.owed && this.sets(one.property));
  }

  /** Its own leases, if they cover all that it wants. */
  private held(): Lease[] {
    const values = this.values();
    const own = this.leases().filter(
      (one) => isLeaseOf(this.rule.id, one) && one.value === values[one.property],
    );
    return own.length === Object.keys(values).length ? own : [];
  }

  /** A rule that has just started takes a lease over. One that has lost it waits, so two never fight. */
  private rival(): Lease | undefined {
    if (!this.last && !this.standing.resumed) return undefined;
    const wishes = this.board.wishesFor(this.request.device);
    return this.leases().find(
      (lease) =>
        !isLeaseOf(this.rule.id, lease) &&
        goesOn(lease, wishes) &&
        (lease.protective || !this.rule.protective),
    );
  }

  /** A protective rule passes a hold, but not one by which a person ended its lease. */
  private yieldsToPerson(): boolean {
    const { leasedAtMs = Infinity } = this;
    return this.board.context.view
      .holds(this.request.device)
      .some(({ property, since }) => this.sets(property) && Date.parse(since) >= leasedAtMs);
  }

  private renewalWaitMs(held: readonly Lease[]): number {
    const { view, clock } = this.board.context;
    const { action, device } = this.request;
    const marginMs = Math.min(MINUTE_MS, (view.policy(action, "rule", device)?.maxForMs ?? Infinity) / 4);
    const leftMs = Math.min(...held.map(({ until }) => Date.parse(until))) - clock.now();
    return Math.max(leftMs - marginMs, this.answeredMs + marginMs - this.now());
  }
}
