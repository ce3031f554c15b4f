import type { Clock } from "../../model/clock.js";
import { MINUTE_MS } from "../../model/duration.js";

/** How long an answer that nobody heard is kept for the host's next try. */
const KEEP_MS = MINUTE_MS;

export interface Attempt {
  /** The caller and what it changes. Only its latest call can be repeated: on, off, on is three calls. */
  subject: string;
  /** Equal for a call and its repeats. */
  content: string;
  /** What a cancellation would name. */
  id: string;
  /** Aborts if the host hangs up. */
  gone: AbortSignal;
}

interface Run<Answer> {
  latest: Attempt;
  answer: Promise<Answer>;
  cancelled: boolean;
  finishedAtMs?: number;
}

/** A host that times out repeats a slow call under a new id. The repeat gets the first call's answer. */
export class Repeats<Answer> {
  private readonly runs = new Map<string, Run<Answer>>();

  constructor(private readonly clock: Clock) {}

  async once(attempt: Attempt, start: () => Promise<Answer>): Promise<Answer> {
    const nowMs = this.clock.monotonic();
    for (const [subject, { finishedAtMs = nowMs }] of this.runs)
      if (nowMs - finishedAtMs >= KEEP_MS) this.runs.delete(subject);

    const earlier = this.runs.get(attempt.subject);
    const answer = earlier?.latest.content === attempt.content ? earlier.answer : start();
    const run: Run<Answer> = { latest: attempt, answer, cancelled: false };
    this.runs.set(attempt.subject, run);
    try {
      return await answer;
    } finally {
      run.finishedAtMs = this.clock.monotonic();
      const wasHeard = !run.cancelled && !attempt.gone.aborted;
      if (wasHeard && this.runs.get(attempt.subject) === run) this.runs.delete(attempt.subject);
    }
  }

  /** The host has stopped listening. The call goes on, since the door may have sent it already. */
  cancel(id: string): void {
    for (const run of this.runs.values()) if (run.latest.id === id) run.cancelled = true;
  }
}
