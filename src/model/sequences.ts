// For sequences that are read only as far as they are followed. Node 20's iterators have no such methods.

/** The first `count` items, or all of them if that is negative. It asks for none beyond those. */
export function take<Item>(items: Iterable<Item>, count: number): Item[] {
  const taken: Item[] = [];
  if (count === 0) return taken;
  for (const item of items) if (taken.push(item) === count) break;
  return taken;
}

export function* mapped<Item, Other>(items: Iterable<Item>, change: (item: Item) => Other): Generator<Other> {
  for (const item of items) yield change(item);
}

/** The first that fits, if it is among the first `most`. */
export function findFirst<Item>(
  items: Iterable<Item>,
  fits: (item: Item) => boolean,
  most: number,
): Item | undefined {
  let left = most;
  for (const item of items) {
    if (fits(item)) return item;
    if (--left === 0) break;
  }
  return undefined;
}
