import { type ActionRequest, describeParams, type RequestContext, type Result } from "../../model/action.js";
import { fitToDevice, isDormant, shows, switchOf } from "../../model/behaviour.js";
import type { DeviceChange } from "../../model/device.js";
import type { Verdict } from "../../model/door.js";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../model/duration.js";
import { newId } from "../../model/id.js";
import type { EngineContext } from "./context.js";
import { Timer } from "./timer.js";

/** How often a lost command is asked for, the first time included. */
const TRIES = 4;
const REST_AFTER_REJECTION_MS = HOUR_MS;
/** A value that is put back this soon after it was set counts as a round of a fight. */
export const FIGHT_WINDOW_MS = 30 * MINUTE_MS;

export type DeviceRequest = ActionRequest & { device: string };

/** The rule behind a wish. */
export interface Wisher {
  id: string;
  protective: boolean;
  /** It never rejects. */
  submit(request: ActionRequest, context: RequestContext): Promise<Result>;
  preview(request: ActionRequest, context: RequestContext): Verdict;
  /** Takes back its card for a device, if it has one waiting. */
  withdraw(device: string): void;
  /** Counts a round against another controller, and says how long to wait: for ever once the rule has paused. */
  contest(device: string, mayPause?: boolean): number;
}

/** What a wish needs to know of the others. */
export interface Board {
  readonly context: EngineContext;
  /** How long a device that has not reported since the start is still waited for. */
  awaitedForMs(device: string): number;
  wishesFor(device: string): readonly Wish[];
  /** The rules that still have a lease on a device, and no longer want it. */
  lettingGo(device: string): string[];
  look(device: string): void;
  remove(wish: Wish): void;
}

function isLost({ outcome, reason }: Result): boolean {
  return outcome === "unconfirmed" || (outcome === "failed" && reason !== "unavailable");
}

/** Something that a rule wants of one device, and goes on wanting when the answer is no. Each try is a new request. */
export abstract class Wish {
  asking = false;
  /** The id of its latest request, and that request's latest result. */
  actionId?: string;
  last?: Result;
  protected removed = false;
  protected answeredMs = -Infinity;
  /** How it lost its values, if it has: to a side effect, in a fight, or to something that is neither. */
  protected loss?: "side_effect" | "fight" | "fair";
  private restUntilMs = -Infinity;
  /** What the door said when it was asked, which a rejection or an expiry does not change. */
  private verdict?: Result;
  /** How many tries in a row were lost. It is shared with the wishes that this one followed. */
  private streak = { losses: 0 };
  private stops = 0;
  /** How many tries in a row a bridge confirmed and the device then denied. */
  private emptyEchoes = 0;
  private readonly timer: Timer;

  constructor(
    protected readonly board: Board,
    readonly rule: Wisher,
    public request: DeviceRequest,
    protected readonly group: string,
  ) {
    this.timer = new Timer(board.context.clock, () => board.look(this.request.device));
  }

  /** How long to wait before looking again. Zero means ask now, and `Infinity` that only an event can matter. */
  protected abstract waitMs(): number;

  /** One of its properties was changed at the device, or by another system. */
  abstract changedOutside(outside: NonNullable<DeviceChange["outside"]>): void;

  protected isProtective(): boolean {
    return this.rule.protective;
  }

  protected requestContext(): RequestContext {
    const takesOver = this.board.lettingGo(this.request.device);
    return {
      group: this.group,
      ...(this.isProtective() && { protective: true }),
      ...(takesOver.length > 0 && { takesOver }),
    };
  }

  /** Its request is about to leave under `actionId`. */
  protected onAsk(): void {}

  sets(property: string): boolean {
    return Object.hasOwn(this.request.params, property);
  }

  look(): void {
    if (this.asking || this.removed) return;
    const waitMs = this.board.awaitedForMs(this.request.device) || this.waitMs() || this.sleepMs();
    this.timer.set(waitMs > 0 && !this.removed ? waitMs : Infinity);
    if (waitMs <= 0 && !this.removed) void this.ask();
  }

  /** Its request has a new result: a late report, an approval, a rejection or an expiry. */
  updated(result: Result): void {
    if (this.asking) return;
    if (this.last?.outcome === "executed" && isLost(result)) {
      this.streak.losses = this.emptyEchoes++;
      this.answered(result, 0);
    }
    this.last = result;
    this.verdict ??= result;
    if (result.outcome === "executed") this.streak.losses = 0;
    if (result.reason === "rejected") this.restUntilMs = this.now() + REST_AFTER_REJECTION_MS;
  }

  /** A device that comes back may hear again. */
  deviceReturned(): void {
    if (this.gaveUp()) this.streak.losses = 0;
  }

  /** What it waits for, if something stopped it. */
  obstacle(): string | undefined {
    return this.last && this.last.outcome !== "executed" ? this.last.detail : undefined;
  }

  /** Only the board calls this. */
  drop(): void {
    this.removed = true;
    this.rest();
  }

  rest(): void {
    this.timer.clear();
  }

  /** Takes the place of the same rule's earlier wish. A schedule that runs often must still notice a deaf device. */
  follow(earlier: Wish): void {
    this.streak = earlier.streak;
  }

  protected now(): number {
    return this.board.context.clock.monotonic();
  }

  protected available(): boolean {
    return this.board.context.home.device(this.request.device)?.available ?? false;
  }

  /** Its parameters as the device would take them. */
  protected values(): Record<string, unknown> {
    return fitToDevice(this.request.params, this.board.context.home.device(this.request.device));
  }

  protected shown(): boolean {
    return shows(this.board.context.home.device(this.request.device), this.values());
  }

  /** Whether the device is off, so that nothing that it wants would have any effect. */
  protected isDormant(): boolean {
    const device = this.board.context.home.device(this.request.device);
    if (!device || this.isProtective()) return false;
    return Object.keys(this.request.params).every((name) => isDormant(device, name));
  }

  /** Many valves come on with any setpoint, so it waits while a person or a lease keeps the device off. */
  private sleepMs(): number {
    const { home, view } = this.board.context;
    const device = home.device(this.request.device);
    if (!device || !this.isDormant()) return 0;
    const names = Object.keys(this.request.params);
    const main = switchOf(device, names[0] ?? "");
    const isKeptOff = [...view.leases(device.id), ...view.holds(device.id)].some(
      ({ property }) => property === main,
    );
    return isKeptOff || names.some((name) => device.state[name] === undefined) ? Infinity : 0;
  }

  /** How long until it asks again for values that it has lost. The round is counted once. */
  protected regainMs(): number {
    if (this.loss === "side_effect" && this.isDormant()) return Infinity;
    if (this.loss === "fight" || this.loss === "side_effect") {
      const waitMs = this.rule.contest(this.request.device, this.loss === "fight");
      this.loss = "fair";
      if (waitMs === Infinity) return Infinity;
      this.restUntilMs = this.now() + waitMs;
    }
    return Math.max(0, this.restUntilMs - this.now());
  }

  /** A value that is put back soon after it was set is lost in a fight. */
  protected lossNow(): "fight" | "fair" {
    return this.last !== undefined && this.now() - this.answeredMs < FIGHT_WINDOW_MS ? "fight" : "fair";
  }

  protected gaveUp(): boolean {
    return this.streak.losses >= TRIES;
  }

  protected wasLost(): boolean {
    return this.last !== undefined && isLost(this.last);
  }

  /** After a request that did not come through: how long until it is worth asking again. */
  protected retryWaitMs(): number {
    if (!this.available()) return Infinity;
    const restMs = this.restUntilMs - this.now();
    if (restMs > 0 || this.wasLost()) return Math.max(0, restMs);
    const verdict = this.preview();
    const same = verdict.outcome === this.verdict?.outcome && verdict.reason === this.verdict.reason;
    if (!same) return 0;
    // A cap or a wear limit frees up with no event. The longer it has stood, the less often it is looked at.
    const pollMs = Math.min(MINUTE_MS, Math.max(SECOND_MS, (this.now() - this.answeredMs) / 4));
    return verdict.reason === "cap" ? pollMs : Infinity;
  }

  protected preview(): Verdict {
    return this.rule.preview(this.request, this.requestContext());
  }

  private async ask(): Promise<void> {
    this.asking = true;
    const askedMs = this.now();
    this.actionId = newId();
    if (!this.wasLost()) this.emptyEchoes = 0;
    this.loss = undefined;
    this.onAsk();
    const result = await this.rule.submit({ id: this.actionId, ...this.request }, this.requestContext());
    this.asking = false;
    this.answered(result, this.now() - askedMs);
    if (this.removed && !this.board.wishesFor(this.request.device).some(({ rule }) => rule === this.rule)) {
      this.rule.withdraw(this.request.device);
    }
    this.board.look(this.request.device);
  }

  private answered(result: Result, tookMs: number): void {
    this.answeredMs = this.now();
    this.verdict = this.last = result;
    // A proposal that joins a waiting card is known by that card's request.
    this.actionId = result.id;
    this.stops = result.outcome === "executed" || isLost(result) ? 0 : this.stops + 1;
    if (result.outcome === "executed") this.streak.losses = 0;
    // Should the preview and the door ever disagree, this keeps the rule from asking in a loop.
    if (this.stops > 3) this.restUntilMs = this.now() + Math.min(HOUR_MS, SECOND_MS * 2 ** (this.stops - 4));
    if (!isLost(result)) return;
    // A slow device has a long timeout, and gets longer rests.
    this.restUntilMs =
      this.now() + Math.max(SECOND_MS, tookMs) * 2 ** Math.min(this.streak.losses, TRIES - 1);
    if (++this.streak.losses !== TRIES) return;
    const { device, params } = this.request;
    this.board.context.notify({
      event: "command_lost",
      title: `${device} does not answer`,
      message: `The rule "${this.rule.id}" asked ${device} for ${describeParams(params)} ${TRIES} times in vain. ${result.detail}`,
      subject: `${this.rule.id} ${device}`,
    });
  }
}
