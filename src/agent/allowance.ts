import type { AgentStatus } from "../model/agent.js";
import type { Clock } from "../model/clock.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import { inZone } from "../model/local-time.js";

const DAYS_KEPT = 7;

export interface Usage {
  turns: number;
  tokens: number;
}

/** The daily limits. Use is stored under its date, so neither a restart nor a clock that steps back renews them. */
export class Allowance {
  constructor(
    private readonly limits: Usage,
    private readonly keyValues: KeyValueStore<Usage>,
    private readonly clock: Clock,
    private readonly timeZone: string,
  ) {}

  today(): AgentStatus["today"] {
    const { turns, tokens } = this.used();
    return {
      turns: { used: turns, limit: this.limits.turns },
      tokens: { used: tokens, limit: this.limits.tokens },
    };
  }

  has(what: keyof Usage): boolean {
    return this.used()[what] < this.limits[what];
  }

  spend(what: keyof Usage, amount: number): void {
    const used = this.used();
    for (const [day] of this.keyValues.entries().slice(0, -DAYS_KEPT))
      this.keyValues.putLater(day, undefined);
    this.keyValues.putLater(this.day(), { ...used, [what]: used[what] + amount });
  }

  private day(): string {
    return inZone(this.clock.now(), this.timeZone).toPlainDate().toString();
  }

  private used(): Usage {
    return this.keyValues.get(this.day()) ?? { turns: 0, tokens: 0 };
  }
}
