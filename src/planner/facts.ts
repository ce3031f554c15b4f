import type { Cancel } from "../model/clock.js";
import type { BatteryMode, EnergyFacts, EnergyView } from "../model/energy.js";
import { canonicalJson } from "../model/json.js";
import { inZone } from "../model/local-time.js";
import type { PlannerContext } from "./context.js";
import type { Ledger } from "./ledger.js";
import { QUARTER_HOURS, quarterOf, quartersIn } from "./quarters.js";
import type { Market } from "./sources/market.js";

/** What rules can read. They ask at every evaluation, so the latest quarter-hour's facts are kept. */
export class Facts implements EnergyView {
  private readonly listeners = new Set<() => void>();
  private present?: { startMs: number; facts: EnergyFacts };
  private replayed?: { startMs: number; facts: EnergyFacts };
  private announced = "{}";

  constructor(
    private readonly context: Pick<PlannerContext, "clock" | "timeZone">,
    private readonly market: Market,
    private readonly ledger: Ledger,
    private readonly plannedModeAt: (timeMs: number) => BatteryMode | undefined,
  ) {}

  facts(): EnergyFacts {
    const startMs = quarterOf(this.context.clock.now());
    if (this.present?.startMs !== startMs) {
      this.present = {
        startMs,
        facts: known({ ...this.pricesAt(startMs), planned_mode: this.plannedModeAt(startMs) }),
      };
    }
    return this.present.facts;
  }

  factsAt(atMs: number): EnergyFacts {
    const startMs = quarterOf(atMs);
    if (this.replayed?.startMs !== startMs) this.replayed = { startMs, facts: this.pricesAt(startMs) };
    return this.replayed.facts;
  }

  private pricesAt(atMs: number): EnergyFacts {
    const priceAt = (timeMs: number): number | undefined =>
      this.ledger.at(timeMs)?.price?.import ?? this.market.import.at(timeMs);
    const price = priceAt(atMs);
    const day = inZone(atMs, this.context.timeZone).startOfDay();
    const today = quartersIn({
      fromMs: day.epochMilliseconds,
      untilMs: day.add({ days: 1 }).epochMilliseconds,
    });
    // Of equal prices the earlier counts as cheaper, so that "under 3" is true for three hours on any tariff.
    const isCheaper = (startMs: number): boolean =>
      Number(priceAt(startMs)) < Number(price) || (priceAt(startMs) === price && startMs < atMs);
    return known({
      price,
      export_price: this.ledger.at(atMs)?.price?.export ?? this.market.export.at(atMs),
      cheaper_hours: price === undefined ? undefined : today.filter(isCheaper).length * QUARTER_HOURS,
    });
  }

  onChange(listener: () => void): Cancel {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Works the facts out again, and tells the listeners if they differ. */
  refresh(): void {
    this.present = undefined;
    this.replayed = undefined;
    const text = canonicalJson(this.facts());
    if (text === this.announced) return;
    this.announced = text;
    for (const listener of this.listeners) listener();
  }
}

function known(facts: EnergyFacts): EnergyFacts {
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined));
}
