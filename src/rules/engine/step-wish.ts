import { describeParams, type RequestContext } from "../../model/action.js";
import type { DeviceChange } from "../../model/device.js";
import { HOUR_MS } from "../../model/duration.js";
import { noteOnRule } from "./notes.js";
import { goesOn, StandingWish } from "./standing-wish.js";
import { type Board, type DeviceRequest, Wish, type Wisher } from "./wish.js";

/** For this long after a schedule has set a value, a device that drops it is asked again. */
const KEEP_MS = HOUR_MS;

/** A step of a run, as it is stored. */
export interface StepRecord {
  request: DeviceRequest;
  group: string;
  /**
   * `edge` asks again only for a lost command, and `schedule` also once what stopped it is gone.
   * `timetable` says what a value should be until its next slot.
   */
  origin: "edge" | "schedule" | "timetable";
  /** On the wall clock. Of two scheduled steps for one property, the later counts. */
  slotMs: number;
  /** A step with a lease is not worth making after this. */
  expiresMs?: number;
  /** When a person set the run off, on the wall clock. */
  personAtMs?: number;
  actionId?: string;
}

export interface StepHooks {
  /** Whether the rule's conditions would still let it run. Undefined while they are unknown. */
  wanted(): boolean | undefined;
  /** Left out for an edge, which does not outlive a restart. */
  store?(record: StepRecord | undefined): void;
}

/** The wish of one step in a run of a `when` rule or a timetable. */
export class StepWish extends Wish {
  private deferred = false;

  constructor(
    board: Board,
    rule: Wisher,
    readonly record: StepRecord,
    private readonly hooks: StepHooks,
  ) {
    super(board, rule, record.request, record.group);
    // The door knows how the request ended, even if the daemon died before the answer came.
    const asked = record.actionId && board.context.view.action(record.actionId);
    if (!asked) return;
    this.actionId = asked.id;
    this.updated(asked);
  }

  /** It has been sent, so a later change is not one that it was waiting for. */
  sent(): boolean {
    return !this.asking && (this.last?.outcome === "executed" || this.wasLost());
  }

  /** Gives up these properties to someone else. */
  concede(properties: readonly string[]): void {
    const kept = Object.entries(this.request.params).filter(([name]) => !properties.includes(name));
    if (kept.length === Object.keys(this.request.params).length) return;
    if (kept.length === 0) {
      this.board.remove(this);
      return;
    }
    this.request = { ...this.request, params: Object.fromEntries(kept) };
    this.store();
  }

  changedOutside({ origin, sideEffect }: NonNullable<DeviceChange["outside"]>): void {
    if (!this.sent() || this.shown()) return;
    if (origin === "person") this.board.remove(this);
    else this.loss ??= sideEffect ? "side_effect" : this.lossNow();
  }

  override obstacle(): string | undefined {
    return this.deferred ? "A standing rule's lease is running on it." : super.obstacle();
  }

  override drop(): void {
    super.drop();
    this.hooks.store?.(undefined);
  }

  protected override requestContext(): RequestContext {
    return { ...super.requestContext(), personAtMs: this.record.personAtMs };
  }

  /** An edge is now or never, so it does not wait for a device that is off. */
  protected override isDormant(): boolean {
    return this.record.origin !== "edge" && super.isDormant();
  }

  protected override onAsk(): void {
    this.store();
  }

  protected waitMs(): number {
    if (!this.last && this.record.origin === "edge") return 0;
    const wanted = this.last || this.deferred ? this.hooks.wanted() : true;
    if (this.finished(wanted)) {
      if (wanted === false) this.rule.withdraw(this.request.device);
      this.board.remove(this);
      return Infinity;
    }
    const done = this.last?.outcome === "executed";
    if (done && this.loss === "side_effect" && this.shown()) this.loss = undefined;
    if (done && (this.loss === undefined || this.shown())) return this.keepMs();
    if (wanted === undefined || this.defers() || (this.last && this.gaveUp())) return Infinity;
    if (done) return this.regainMs();
    return this.last ? this.retryWaitMs() : 0;
  }

  private finished(wanted: boolean | undefined): boolean {
    const { last, record } = this;
    if (wanted === false || last?.reason === "rejected") return true;
    if (last?.outcome === "executed") return last.lease_until !== undefined || this.keepMs() <= 0;
    if (record.origin === "edge") return !this.wasLost() || this.gaveUp() || !this.available();
    return this.board.context.clock.now() > (record.expiresMs ?? Infinity);
  }

  private keepMs(): number {
    if (this.record.origin === "timetable") return Infinity;
    return this.record.origin === "edge" ? 0 : this.answeredMs + KEEP_MS - this.now();
  }

  /** It would end a `while` rule's lease, which that rule would take back at once. So it waits for the end. */
  private defers(): boolean {
    const { view, audit } = this.board.context;
    const { device, params } = this.request;
    const wishes = this.board.wishesFor(device);
    const overlaps = (wish: Wish): boolean => Object.keys(params).some((name) => wish.sets(name));
    const holder =
      view.leases(device).find((one) => one.standing && this.sets(one.property) && goesOn(one, wishes))
        ?.source.name ??
      wishes.find((wish) => wish instanceof StandingWish && wish.asking && overlaps(wish))?.rule.id;
    const defers = holder !== undefined && !this.rule.protective;
    if (defers && !this.deferred) {
      const note = `wanted ${describeParams(params)}, and waited for the rule "${holder}" to let go.`;
      noteOnRule(audit, this.rule.id, [device], { event: "deferred", note });
    }
    this.deferred = defers;
    return defers;
  }

  store(): void {
    this.hooks.store?.({ ...this.record, request: this.request, actionId: this.actionId });
  }
}
