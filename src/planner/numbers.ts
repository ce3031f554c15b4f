export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** NaN, which stands for "unknown" in every series here, if there are no values. */
export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

export function series<Item>(length: number, item: (index: number) => Item): Item[] {
  const items: Item[] = [];
  for (let index = 0; index < length; index++) items.push(item(index));
  return items;
}

/** The first item with the lowest score. */
export function lowest<Item>(items: readonly Item[], score: (item: Item) => number): Item | undefined {
  const scores = items.map(score);
  return items[scores.indexOf(Math.min(...scores))];
}

/** How often a value differs from the one before it. */
export function changesIn(values: readonly unknown[]): number {
  return values.filter((value, index) => index > 0 && value !== values[index - 1]).length;
}
