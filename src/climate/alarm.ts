import { HOUR_MS } from "../model/duration.js";
import type { Notify } from "../model/notice.js";

const REMINDER_MS = 12 * HOUR_MS;

/** Tells a person of one trouble once it has lasted, and again each half day for as long as it does. */
export class Alarm {
  /** When it is next to be told, in steady time. */
  private dueMs?: number;

  constructor(
    private readonly subject: string,
    private readonly patienceMs: number,
    private readonly notify: Notify,
  ) {}

  get isWaiting(): boolean {
    return this.dueMs !== undefined;
  }

  clear(): void {
    this.dueMs = undefined;
  }

  /** `text` gives a title, and then the sentences of the message. */
  watch(isPresent: boolean, nowMs: number, text: () => string[]): void {
    this.dueMs = isPresent ? (this.dueMs ?? nowMs + this.patienceMs) : undefined;
    if (this.dueMs === undefined || this.dueMs > nowMs) return;
    this.dueMs = nowMs + REMINDER_MS;
    const [title = "", ...sentences] = text();
    this.notify({ event: "room", subject: this.subject, title, message: sentences.join(" ") });
  }
}
