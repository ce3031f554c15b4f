import { series } from "../numbers.js";

const SWEEPS = 300;

export interface Unknown {
  /** What is believed with no data, and how much that belief weighs against a row whose term is one. */
  prior: number;
  weight: number;
  least: number;
  most: number;
}

/** The factors, each within its limits, that best turn each row's terms into its result. */
export function leastSquares(
  rows: readonly { terms: readonly number[]; result: number }[],
  unknowns: readonly Unknown[],
): number[] {
  const size = unknowns.length;
  const products = series(size, () => new Float64Array(size));
  const wanted = unknowns.map(({ prior, weight }) => prior * weight);
  for (const { terms, result } of rows) {
    for (let one = 0; one < size; one++) {
      const [term, row] = [terms[one] as number, products[one] as Float64Array];
      wanted[one] = (wanted[one] as number) + term * result;
      for (let other = 0; other < size; other++)
        row[other] = (row[other] as number) + term * (terms[other] as number);
    }
  }
  // One factor at a time is set to its best, which keeps to the limits with no further work.
  const factors = unknowns.map(({ prior }) => prior);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    unknowns.forEach(({ weight, least, most }, one) => {
      const row = products[one] as Float64Array;
      let rest = wanted[one] as number;
      for (let other = 0; other < size; other++)
        if (other !== one) rest -= (row[other] as number) * (factors[other] as number);
      factors[one] = Math.max(least, Math.min(most, rest / ((row[one] as number) + weight)));
    });
  }
  return factors;
}
