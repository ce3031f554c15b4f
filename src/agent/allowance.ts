import type { AgentStatus } from "../model/agent.js";
import type { Clock } from "../model/clock.js";
import { inZone } from "../model/local-time.js";
import type { Shelf } from "../model/shelf.js";

const DAYS_KEPT = 7;

export interface Usage {
  turns: number;
  tokens: number;
}

/** The daily limits. Use is stored under its date, so neither a restart nor a clock that steps back renews them. */
export class Allowance {
  constructor(
    private readonly limits: Usage,
    private readonly shelf: Shelf<Usage>,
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
    for (const [day] of this.shelf.entries().slice(0, -DAYS_KEPT)) this.shelf.putLater(day, undefined);
    this.shelf.putLater(this.day(), { ...used, [what]: used[what] + amount });
  }

  private day(): string {
    return inZone(this.clock.now(), this.timeZone).toPlainDate().toString();
  }

  private used(): Usage {
    return this.shelf.get(this.day()) ?? { turns: 0, tokens: 0 };
  }
}
