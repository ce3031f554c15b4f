import { type Caller, type Source, sourceOf } from "../../model/source.js";
import { maySee, seesAll } from "../audience.js";
import { LIMITS } from "../limits.js";

/** An item can be as large as a request, twice over, so only a few are read before they are measured. */
const ITEMS_A_READ = 32;

interface Page {
  before?: number;
  limit: number;
  device?: string;
  source_kind?: Source["kind"];
  from?: string;
  to?: string;
}

interface PageQuery extends Pick<Page, "before" | "limit" | "device"> {
  sourceKind?: Source["kind"];
  fromMs?: number;
  toMs?: number;
}

/** One page of what the caller may see. It ends early if it grows large. */
export function readPage<Item extends { sequence: number; source?: Source }>(
  { before, limit, device, source_kind, from, to }: Page,
  caller: Caller,
  read: (query: PageQuery) => Item[],
): { items: Item[]; next?: number } {
  const filters = {
    device,
    sourceKind: source_kind ?? (seesAll(caller) ? undefined : sourceOf(caller).kind),
    fromMs: from ? Date.parse(from) : undefined,
    toMs: to ? Date.parse(to) : undefined,
  };
  const items: Item[] = [];
  let [next, left, bytes] = [before, limit, 0];
  for (;;) {
    // One more than it needs shows whether another page follows.
    const wanted = Math.min(ITEMS_A_READ, left + 1);
    const found = read({ ...filters, before: next, limit: wanted });
    for (const item of found) {
      if (left === 0 || bytes >= LIMITS.pageBytes) return { items, next };
      if (maySee(caller, item)) items.push(item);
      next = item.sequence;
      left -= 1;
      bytes += Buffer.byteLength(JSON.stringify(item));
    }
    if (found.length < wanted) return { items };
  }
}
