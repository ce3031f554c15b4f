import { type Caller, type Source, sourceOf } from "../../model/source.js";
import { maySee, seesAll } from "../audience.js";
import { LIMITS } from "../limits.js";

interface Page {
  before?: number;
  limit: number;
  device?: string;
  source_kind?: Source["kind"];
  from?: string;
  to?: string;
}

interface PageQuery extends Pick<Page, "before" | "device"> {
  sourceKind?: Source["kind"];
  fromMs?: number;
  toMs?: number;
}

/** One page of what the caller may see. It ends early if it grows large. */
export function readPage<Item extends { sequence: number; source?: Source }>(
  { before, limit, device, source_kind, from, to }: Page,
  caller: Caller,
  read: (query: PageQuery) => Iterable<Item>,
): { items: Item[]; next?: number } {
  const filters = {
    device,
    sourceKind: source_kind ?? (seesAll(caller) ? undefined : sourceOf(caller).kind),
    fromMs: from ? Date.parse(from) : undefined,
    toMs: to ? Date.parse(to) : undefined,
  };
  const items: Item[] = [];
  let [next, left, bytes] = [before, limit, 0];
  for (const item of read({ ...filters, before })) {
    // One more than it needs shows that another page follows.
    if (left === 0 || bytes >= LIMITS.pageBytes) return { items, next };
    if (maySee(caller, item)) items.push(item);
    next = item.sequence;
    left -= 1;
    bytes += Buffer.byteLength(JSON.stringify(item));
  }
  return { items };
}
