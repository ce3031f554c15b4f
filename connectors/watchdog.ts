import type { Cancel } from "../src/model/clock.js";
import type { LeaseTimer } from "../src/model/connector.js";
import type { DriverContext } from "./driver.js";

/** Repeats a battery's forced mode while its lease runs, and never beyond. Unfed, the battery returns to normal. */
export class Watchdog {
  private lease: { mode: string; endsMs: number } | undefined;
  private cancel: Cancel | undefined;

  constructor(
    private readonly context: Pick<DriverContext, "clock" | "stopped">,
    private readonly intervalMs: number,
    private readonly feed: (mode: string) => void,
  ) {
    context.stopped.addEventListener("abort", () => this.follow(undefined));
  }

  follow(timer: LeaseTimer | undefined): void {
    const { clock, stopped } = this.context;
    const mode = timer?.values.mode;
    const forced = timer && typeof mode === "string" && mode !== "auto" && !stopped.aborted;
    this.lease = forced ? { mode, endsMs: clock.monotonic() + timer.remainingMs } : undefined;
    // A running beat is kept, so that frequent renewals cannot put the next feed off for ever.
    if (this.lease) this.cancel ??= clock.after(this.intervalMs, () => this.beat());
    else this.rest();
  }

  private beat(): void {
    const { clock } = this.context;
    this.cancel = undefined;
    if (!this.lease || clock.monotonic() >= this.lease.endsMs) return;
    this.cancel = clock.after(this.intervalMs, () => this.beat());
    this.feed(this.lease.mode);
  }

  private rest(): void {
    this.cancel?.();
    this.cancel = undefined;
  }
}
