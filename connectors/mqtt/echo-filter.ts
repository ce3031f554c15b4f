import type { Cancel, Clock } from "../../src/model/clock.js";
import type { Report } from "../../src/model/connector.js";
import type { State } from "../../src/model/kinds.js";

/** No motor gets anywhere faster than this. */
const SETTLE_MS = 1000;

/**
 * Keeps a bridge's echo from passing as the device's report. Where the bridge is known to echo, the first
 * report of each commanded value is dropped. Elsewhere only a cover is doubted: its first report of the
 * target waits a moment, and is dropped if the cover turns out to be still on its way.
 */
export class EchoFilter {
  private readonly expected = new Map<string, unknown>();
  private cancelWaiting: Cancel | undefined;

  constructor(
    private readonly optimistic: boolean,
    private readonly clock: Clock,
    private readonly deliver: (report: Report) => void,
  ) {}

  sent(params: State): void {
    for (const [name, value] of Object.entries(params)) {
      if (this.optimistic || name === "position") this.expected.set(name, value);
    }
  }

  pass(report: Report): void {
    const state = { ...report.state };
    if ("position" in state) this.forgetWaiting();
    for (const [name, value] of this.expected) {
      if (!(name in state)) continue;
      const matches = state[name] === value;
      // A cover that has reported its way there needs no doubting.
      if (matches || !this.optimistic) this.expected.delete(name);
      if (!matches) continue;
      delete state[name];
      if (!this.optimistic)
        this.cancelWaiting = this.clock.after(SETTLE_MS, () => this.deliver({ state: { [name]: value } }));
    }
    this.deliver({ ...report, state });
  }

  forgetWaiting(): void {
    this.cancelWaiting?.();
  }
}
