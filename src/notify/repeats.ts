import type { Cancel, Clock } from "../model/clock.js";
import { HOUR_MS, MINUTE_MS } from "../model/duration.js";
import type { Notice, Notify } from "../model/notice.js";
import { repeatKey } from "./channel.js";

const FIRST_QUIET_MS = 10 * MINUTE_MS;
const LONGEST_QUIET_MS = 6 * HOUR_MS;

interface Quiet {
  repeats: number;
  newest: Notice;
  cancel: Cancel;
}

/** Passes a notice on at once, and its repeats later as one. While they go on, each wait is twice the last. */
export class Repeats {
  private readonly quiet = new Map<string, Quiet>();

  constructor(
    private readonly clock: Clock,
    private readonly pass: Notify,
  ) {}

  take(notice: Notice): void {
    const quiet = this.quiet.get(repeatKey(notice));
    if (quiet) Object.assign(quiet, { repeats: quiet.repeats + 1, newest: notice });
    else this.passAndWait(notice, repeatKey(notice), FIRST_QUIET_MS);
  }

  stop(): void {
    for (const { cancel } of this.quiet.values()) cancel();
    this.quiet.clear();
  }

  private passAndWait(notice: Notice, key: string, quietMs: number): void {
    const end = (): void => {
      this.quiet.delete(key);
      const { repeats, newest } = quiet;
      if (repeats === 0) return;
      const message =
        repeats > 1 ? `${newest.message} (${repeats} times since the last notice)` : newest.message;
      this.passAndWait({ ...newest, message }, key, Math.min(2 * quietMs, LONGEST_QUIET_MS));
    };
    const quiet = { repeats: 0, newest: notice, cancel: this.clock.after(quietMs, end) };
    this.quiet.set(key, quiet);
    this.pass(notice);
  }
}
