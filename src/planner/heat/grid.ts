/** Evenly spaced temperatures. */
export interface Axis {
  first: number;
  step: number;
  count: number;
}

export function onlyAt(degrees: number): Axis {
  return { first: degrees, step: 0, count: 1 };
}

/** Reads a row of values at a place between two of them. Past its ends it goes on straight. */
export function along(values: Float32Array, start: number, count: number, place: number): number {
  const below = place <= 0 ? 0 : place >= count - 1 ? count - 2 : place | 0;
  const low = values[start + below] as number;
  return low + (place - below) * ((values[start + below + 1] as number) - low);
}

/** Reads a table that has a row for each of the walls' temperatures, and a column for each of the air's. */
export function across(table: Float32Array, airs: Axis, air: number, walls: Axis, wall: number): number {
  const column = (air - airs.first) / airs.step;
  const row = (wall - walls.first) / walls.step;
  const below = row <= 0 ? 0 : row >= walls.count - 1 ? walls.count - 2 : row | 0;
  const low = along(table, below * airs.count, airs.count, column);
  const high = along(table, (below + 1) * airs.count, airs.count, column);
  // The rows can lie very close, so going on past them would blow up their errors.
  return low + Math.max(0, Math.min(1, row - below)) * (high - low);
}

/** Takes another table's value, with something added, wherever that is less. */
export function lower(table: Float32Array, other: Float32Array, added: number): void {
  for (let point = 0; point < table.length; point++) {
    const value = (other[point] as number) + added;
    if (value < (table[point] as number)) table[point] = value;
  }
}
