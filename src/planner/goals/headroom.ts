import { series, sum } from "../numbers.js";
import type { SiteInput } from "../optimiser/plan.js";
import { makeScenarios } from "../optimiser/scenarios.js";
import { QUARTER_MS, QUARTERS_PER_DAY, quartersIn, type Stretch } from "../quarters.js";

/** What is left under the connection's limit in each slot, as the plugs' goals take their turns. */
export class Headroom {
  /** By slot, from the present one on. */
  readonly takenKw: number[] = [];
  /** Worked out at the first question, since most plans have no plug to place. */
  private usual?: { netKw: number[]; reservedKw: number };

  constructor(
    private readonly site: SiteInput | undefined,
    private readonly startMs: number,
    /** Kept free for the rooms and tanks, which are planned afterwards. */
    private readonly reservedKw: () => number,
  ) {}

  fits(stretch: Stretch, kw: number): boolean {
    const { site } = this;
    const { maxImportKw = Infinity, presentNetKw = -Infinity } = site ?? {};
    if (!site || maxImportKw === Infinity) return true;
    this.usual ??= { netKw: usualDay(site), reservedKw: this.reservedKw() };
    const { usual } = this;
    return this.slotsOf(stretch).every((slot) => {
      const netKw = Math.max(
        Number(usual.netKw[slot % QUARTERS_PER_DAY]),
        slot === 0 ? presentNetKw : -Infinity,
      );
      return netKw + usual.reservedKw + (this.takenKw[slot] ?? 0) + kw <= maxImportKw;
    });
  }

  take(stretch: Stretch, kw: number): void {
    for (const slot of this.slotsOf(stretch)) this.takenKw[slot] = (this.takenKw[slot] ?? 0) + kw;
  }

  private slotsOf(stretch: Stretch): number[] {
    return quartersIn(stretch).map((timeMs) => (timeMs - this.startMs) / QUARTER_MS);
  }
}

function usualDay({ past, pvForecastKw }: SiteInput): number[] {
  const scenarios = makeScenarios(past, QUARTERS_PER_DAY, pvForecastKw);
  return series(QUARTERS_PER_DAY, (slot) =>
    sum(scenarios.map(({ weight, loadKw, pvKw }) => weight * (Number(loadKw[slot]) - Number(pvKw[slot])))),
  );
}
