import type { RequestContext } from "../../model/action.js";
import type { DeviceChange } from "../../model/device.js";
import { MINUTE_MS } from "../../model/duration.js";
import { canonicalJson } from "../../model/json.js";
import type { State } from "../../model/kinds.js";
import type { Lease } from "../../model/oversight.js";
import { type Board, type DeviceRequest, Wish, type Wisher } from "./wish.js";

/** A standing rule never quite gives up on a deaf device: it may be what keeps the frost out. */
const DEAF_RETRY_MS = 30 * MINUTE_MS;

/** An off state gives way to every other claim, so it lies below any priority that a rule can have. */
const OFF_STATE_PRIORITY = -1000;

export function isLeaseOf(rule: string, { source }: Lease): boolean {
  return source.kind === "rule" && source.name === rule;
}

/** A `while` rule's lease that the rule no longer wants. */
export function isOrphan(lease: Lease, wishes: readonly Wish[]): boolean {
  const wants = (wish: Wish): boolean =>
    wish instanceof StandingWish &&
    isLeaseOf(wish.rule.id, lease) &&
    wish.sets(lease.property) &&
    wish.standing.isOffState === (lease.priority === OFF_STATE_PRIORITY);
  return lease.standing && !lease.owed && !wishes.some(wants);
}

/** Whether a lease will go on. An ordinary one that is being let go can be taken over, with no flicker between. */
export function goesOn(lease: Lease, wishes: readonly Wish[]): boolean {
  return !lease.owed && (lease.protective || !isOrphan(lease, wishes));
}

function rankOf({ protective, priority = 0 }: Pick<Lease, "protective" | "priority">): number {
  return priority - (protective ? OFF_STATE_PRIORITY : 0);
}

export interface Standing {
  group: string;
  /** When the rule's condition started to hold, on the wall clock. */
  sinceMs: number;
  /** It was already running before this start. */
  resumed: boolean;
  priority?: number;
  /** Where its lease ends, in place of the earlier values. */
  otherwise?: State;
  /** It keeps the values of `otherwise`, because the rule is not running. */
  isOffState: boolean;
  /** When a person set the rule off, on the wall clock. */
  personAtMs?: number;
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

  constructor(
    board: Board,
    rule: Wisher,
    request: DeviceRequest,
    readonly standing: Standing,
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

  /** Protective rules come first, and then the higher priority. */
  rank(): number {
    return rankOf({ protective: this.isProtective(), priority: this.priority() });
  }

  changedOutside({ sideEffect }: NonNullable<DeviceChange["outside"]>): void {
    this.doubted = true;
    if (sideEffect && !this.shown()) this.loss ??= "side_effect";
  }

  override deviceReturned(): void {
    super.deviceReturned();
    this.doubted = true;
    // What a device loses with its power is lost to nobody.
    if (!this.shown()) this.loss = "fair";
  }

  override obstacle(): string | undefined {
    if (this.rival()) return "Another lease is running on it.";
    return this.yieldsToPerson() ? "A person holds it." : super.obstacle();
  }

  protected override requestContext(): RequestContext {
    const { otherwise: returnsTo, personAtMs } = this.standing;
    return { ...super.requestContext(), standing: true, priority: this.priority(), returnsTo, personAtMs };
  }

  protected override isProtective(): boolean {
    return super.isProtective() && !this.standing.isOffState;
  }

  private priority(): number | undefined {
    return this.standing.isOffState ? OFF_STATE_PRIORITY : this.standing.priority;
  }

  protected override onAsk(): void {
    this.doubted = this.outdated = false;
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
      if (held.length > 0) this.loss = undefined;
      if (held.length > 0) return this.renewalWaitMs(held);
      if (last && last.lease_until === undefined) return Infinity;
    }
    return this.takeMs();
  }

  /** It has not had its lease yet, or has lost the lease or the values. */
  private takeMs(): number {
    const { engaged } = this.board.context.view.killSwitch();
    this.loss ??= this.lossNow();
    if (engaged || this.rival() || !this.available()) this.loss = "fair";
    // The switch ended its lease. A card for that would only be noise, unless the house is at risk.
    if (this.givesWay() || (engaged && this.last && !this.isProtective())) return Infinity;
    return this.regainMs();
  }

  private givesWay(): boolean {
    return !this.standing.known() || this.rival() || this.yieldsToPerson();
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
      (one) =>
        isLeaseOf(this.rule.id, one) &&
        one.value === values[one.property] &&
        rankOf(one) === this.rank() &&
        one.returns_to === (this.standing.otherwise?.[one.property] ?? one.returns_to),
    );
    return own.length === Object.keys(values).length ? own : [];
  }

  /**
   * Whether another claim comes first. Among equals, a rule that has just started takes the lease over,
   * and one that has lost it waits, so two never fight.
   */
  private rival(): boolean {
    const { device, params } = this.request;
    const wishes = this.board.wishesFor(device);
    const waits = this.last !== undefined || this.standing.resumed || this.standing.isOffState;
    const comesFirst = (rank: number): boolean => rank > this.rank() || (rank === this.rank() && waits);
    const isInTheWay = (lease: Lease): boolean => {
      if (isLeaseOf(this.rule.id, lease) || !this.sets(lease.property)) return false;
      const outlastsBoost = waits && !this.isProtective();
      if (!goesOn(lease, wishes)) return lease.displaced !== undefined && outlastsBoost;
      return lease.standing || lease.protective ? comesFirst(rankOf(lease)) : outlastsBoost;
    };
    const isAskingFirst = (wish: Wish): boolean =>
      wish instanceof StandingWish &&
      wish.asking &&
      comesFirst(wish.rank()) &&
      Object.keys(params).some((name) => wish.sets(name));
    return (
      this.board.context.view.leases(device).some(isInTheWay) ||
      wishes.some((wish) => wish !== this && isAskingFirst(wish))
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
