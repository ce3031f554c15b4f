import { ModbusFault, noWords } from "./link.js";

/** Where SunSpec lets a map start, the usual place first. */
const BASES = [40_000, 0, 50_000];
/** "SunS". */
const MARKER = [0x5375, 0x6e53];
const END = 0xffff;
const HEADER = 2;
const MOST_MODELS = 100;

/** Where a model lies. `start` is its ID, and `end` the first register after it. */
export interface Span {
  start: number;
  end: number;
}

type ReadPair = (address: number) => Promise<number[]>;

/** Walks a device's chain of models, whose addresses differ with its firmware and settings. The first of each ID counts. */
export async function findModels(read: ReadPair): Promise<Map<number, Span>> {
  for (const base of BASES) {
    const found = await read(base).catch(noWords);
    if (MARKER.every((word, index) => found[index] === word)) return walk(read, base + MARKER.length);
  }
  throw new ModbusFault("it has no SunSpec map. Turn SunSpec on in it, and check unit_id", "not_sent");
}

async function walk(read: ReadPair, first: number): Promise<Map<number, Span>> {
  const models = new Map<number, Span>();
  for (let [start, count] = [first, 0]; count < MOST_MODELS && start < END; count += 1) {
    // Some devices end the chain with zeroes or an exception.
    const [id = END, length = 0] = await read(start).catch(noWords);
    if (id === END || id === 0) break;
    const end = start + HEADER + length;
    if (!models.has(id) && end <= END) models.set(id, { start, end });
    start = end;
  }
  return models;
}
