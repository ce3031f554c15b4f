import type { Clock, SteadyClock } from "../../model/clock.js";
import type { DoorView } from "../../model/door.js";
import { DAY_MS, MINUTE_MS } from "../../model/duration.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import { Timer } from "../../model/timer.js";

/** News often comes in a run, as the cards of one plan do, and one turn should hear all of it. */
const GATHER_MS = 5 * MINUTE_MS;
const GAP_MS = 30 * MINUTE_MS;
const MAX_NEWS = 10;
const KEY = "assistant";

export const AT_ITS_TIME = "Look over the house and the day ahead, as your instructions and notes ask.";
const ON_NEWS = "See whether this news calls for a change, by your instructions and notes.";

/** Times are steady. */
export interface Wakes {
  /** What no turn has heard yet, oldest first. */
  news: { atMs: number; text: string }[];
  /** When news started a turn, within the last day. */
  turnsMs: number[];
}

export interface WakerParts {
  clock: Clock;
  steady: SteadyClock;
  view: Pick<DoorView, "agentPause" | "killSwitch">;
  stored: KeyValueStore<Wakes>;
  newsPerDay: number;
  /** Runs an unattended turn. It never rejects. */
  wake(cause: string, prompt: string): Promise<unknown>;
}

/** Decides when the assistant gets a turn that nobody asked for: one at a time, and never while it may not act. */
export class Waker {
  private readonly timer: Timer;
  private isBusy = false;
  private isDue = false;
  private isStopped = false;

  constructor(private readonly parts: WakerParts) {
    this.timer = new Timer(parts.clock, () => this.review());
  }

  /** One of its times has come. Unlike news, a time that it sleeps through is not made up for. */
  atItsTime(): void {
    this.isDue = !this.isHeld();
    this.review();
  }

  /** `text` goes to the model untainted, so it must hold only typed facts. */
  hear(text: string): void {
    const { news, turnsMs } = this.recent();
    if (news.some((one) => one.text === text)) return;
    const added = [...news, { atMs: this.parts.steady.now(), text }].slice(-MAX_NEWS);
    this.parts.stored.putLater(KEY, { news: added, turnsMs });
    this.review();
  }

  /** Starts a turn if one is due, or waits for when one will be. Call it when a pause or a stop ends. */
  review(): void {
    const { steady, stored, newsPerDay } = this.parts;
    this.timer.clear();
    if (this.isHeld()) this.isDue = false;
    if (this.isBusy || this.isStopped || this.isHeld()) return;
    const { news, turnsMs } = this.recent();
    const waitMs =
      Math.max(
        (news[0]?.atMs ?? Infinity) + GATHER_MS,
        (turnsMs.at(-1) ?? -Infinity) + GAP_MS,
        (turnsMs.at(-newsPerDay) ?? -Infinity) + DAY_MS,
      ) - steady.now();
    if (!this.isDue && waitMs > 0) {
      this.timer.set(waitMs);
      return;
    }
    stored.putLater(KEY, { news: [], turnsMs: this.isDue ? turnsMs : [...turnsMs, steady.now()] });
    const [cause, task] = this.isDue ? ["Its regular look", AT_ITS_TIME] : ["News", ON_NEWS];
    [this.isDue, this.isBusy] = [false, true];
    void this.parts.wake(cause, [...news.map(({ text }) => text), task].join("\n")).then(() => {
      this.isBusy = false;
      this.review();
    });
  }

  stop(): void {
    this.isStopped = true;
    this.timer.clear();
  }

  private isHeld(): boolean {
    const { view } = this.parts;
    return view.agentPause().paused || view.killSwitch().engaged;
  }

  private recent(): Wakes {
    const { news = [], turnsMs = [] } = this.parts.stored.get(KEY) ?? {};
    const sinceMs = this.parts.steady.now() - DAY_MS;
    return {
      news: news.filter(({ atMs }) => atMs > sinceMs),
      turnsMs: turnsMs.filter((atMs) => atMs > sinceMs),
    };
  }
}
