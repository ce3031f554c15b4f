/** How long the calls of one turn of the event loop may take, before the door and new connections are seen to. */
const SLICE_MS = 2;
/** The most calls that one turn starts. */
const CALLS_A_TURN = 64;
/** While connections or presses keep coming, calls wait for at most this many turns on end. */
const MOST_SKIPPED = 64;

/**
 * Keeps each turn of the event loop short, whatever callers send. Node accepts one connection a turn, so with long
 * turns a press of the kill switch would wait for as many of them as there are connections before it.
 *
 * A call starts at once while the turn has time left. Otherwise it waits in its caller's lane, and the lanes take
 * turns, so that one caller's flood delays another by one call.
 */
export class Turns {
  /** In the order in which they are served. None is empty. */
  private readonly lanes = new Map<string, (() => void)[]>();
  private waiting = 0;
  /** When this turn's first call started. */
  private sliceFromMs: number | undefined;
  private isPlanned = false;
  /** Whether a new connection or a press wants this turn for itself. */
  private isWanted = false;
  private skipped = 0;

  /** The time is real, since the event loop knows no other. */
  constructor(private readonly nowMs = () => performance.now()) {}

  waitingIn(lane: string): number {
    return this.lanes.get(lane)?.length ?? 0;
  }

  /** `start` must not throw. Gives whether it has to wait. */
  take(lane: string, start: () => void): boolean {
    const waits = this.waiting > 0 || !this.hasTimeLeft();
    this.plan();
    if (!waits) {
      start();
      return false;
    }
    if (!this.lanes.get(lane)?.push(start)) this.lanes.set(lane, [start]);
    this.waiting += 1;
    return true;
  }

  /** More may be queued behind it, and those come before the calls that wait. */
  connected(): void {
    this.isWanted = this.waiting > 0;
  }

  /** Starts a call at once, and leaves the rest of the turn to its commit. */
  jump(start: () => void): void {
    this.isWanted = this.waiting > 0;
    start();
  }

  clear(): void {
    this.lanes.clear();
    this.waiting = 0;
  }

  private hasTimeLeft(): boolean {
    const nowMs = this.nowMs();
    this.sliceFromMs ??= nowMs;
    return nowMs - this.sliceFromMs < SLICE_MS;
  }

  private plan(): void {
    if (this.isPlanned) return;
    this.isPlanned = true;
    // Each has a callback of its own, so that the promises of one have run their course when the next is weighed.
    for (let place = 0; place < Math.min(this.waiting, CALLS_A_TURN); place++)
      setImmediate(() => this.startNext());
    setImmediate(() => this.endTurn());
  }

  private get givesWay(): boolean {
    return this.isWanted && this.skipped < MOST_SKIPPED;
  }

  private startNext(): void {
    if (this.givesWay || !this.hasTimeLeft()) return;
    const [first] = this.lanes;
    if (!first) return;
    const [lane, calls] = first;
    const start = calls.shift();
    this.waiting -= 1;
    this.lanes.delete(lane);
    if (calls.length > 0) this.lanes.set(lane, calls);
    start?.();
  }

  private endTurn(): void {
    this.skipped = this.givesWay ? this.skipped + 1 : 0;
    this.isWanted = this.isPlanned = false;
    this.sliceFromMs = undefined;
    if (this.waiting > 0) this.plan();
  }
}
