import { useEffect, useRef, useState } from "preact/hooks";
import type { Activity, Outcome } from "../../../model/action.js";
import type { OutsideChange } from "../../../model/audit.js";
import { isRoutine } from "../../../model/routine.js";
import type { Source } from "../../../model/source.js";
import { useLoaded } from "../../link/hooks.js";
import { call, onNews } from "../../link/link.js";

/** After a long absence, it reads no more pages than this to get back to where the person was. */
const MOST_PAGES = 25;

export interface Filter {
  device?: string;
  action?: string;
  source_kind?: Source["kind"];
  outcome?: Outcome;
}

export type Entry = Activity | OutsideChange;

interface Pages {
  entries: Entry[];
  next?: number;
}

export interface ActivityPages {
  /** Newest first. Undefined while the first page is on its way. */
  entries?: Entry[];
  problem?: string;
  /** Undefined on the last page. It resolves to the lowest `sequence` that is then shown. */
  showOlder?: () => Promise<number>;
}

export function isRequest(entry: Entry): entry is Activity {
  return "request" in entry;
}

function keyOf(entry: Entry): string | number {
  return isRequest(entry) ? entry.id : entry.sequence;
}

/** Routine requests show only when their source's, or one device's, are asked for. */
function hidesRoutine({ source_kind, device }: Filter): boolean {
  return !source_kind && !device;
}

function passes(entry: Entry, filter: Filter): boolean {
  if (isRequest(entry) && entry.tier === 0) return false;
  if (isRequest(entry) && hidesRoutine(filter) && isRoutine(entry)) return false;
  const has: Filter = isRequest(entry)
    ? {
        device: entry.request.device,
        action: entry.request.action,
        source_kind: entry.source.kind,
        outcome: entry.outcome,
      }
    : { device: entry.device, source_kind: entry.by === "automation" ? undefined : "person" };
  return Object.entries(filter).every(
    ([key, wanted]) => wanted === undefined || has[key as keyof Filter] === wanted,
  );
}

/** Newest first. Of two records of one request, the later in the list stays. */
function merged(entries: readonly Entry[]): Entry[] {
  const byId = new Map(entries.map((entry) => [keyOf(entry), entry]));
  return [...byId.values()].sort((a, b) => b.sequence - a.sequence);
}

/** Pages of activity that stay up to date. After a gap in the link, all that was shown is read again. */
export function useActivity(filter: Filter, limit: number, downTo = Infinity): ActivityPages {
  const key = JSON.stringify(filter);
  const shown = useRef({ key, downTo });
  if (shown.current.key !== key) shown.current = { key, downTo };
  const [older, setOlder] = useState<Pages & { after: Pages }>();
  const [news, setNews] = useState<{ entry: Entry; heard: number }[]>([]);
  const heard = useRef(0);

  async function readOn({ entries, next: before }: Pages): Promise<Pages> {
    const {
      activity,
      outside = [],
      next,
    } = await call("activity.list", {
      ...filter,
      limit,
      before,
      outside: true,
      no_routine: hidesRoutine(filter),
    });
    return { entries: [...entries, ...activity, ...outside], next };
  }

  const { answer: first, problem } = useLoaded(key, async () => {
    const since = heard.current;
    let pages = await readOn({ entries: [] });
    for (let count = 1; count < MOST_PAGES && (pages.next ?? 0) > shown.current.downTo; count++)
      pages = await readOn(pages);
    // What was heard before the gap may be older than what has just been read.
    setNews((all) => all.filter((one) => one.heard > since));
    return pages;
  });
  useEffect(() => {
    const hear = (entry: Entry): void => {
      const one = { entry, heard: ++heard.current };
      setNews((all) => [...all.filter((other) => keyOf(other.entry) !== keyOf(entry)), one]);
    };
    const cancels = [onNews("action.updated", hear), onNews("outside.changed", hear)];
    return () => {
      for (const cancel of cancels) cancel();
    };
  }, []);
  if (!first) return { problem };

  const pages = older?.after === first ? older : first;
  const { next = 0 } = pages;
  shown.current.downTo = next;
  const entries = merged([...pages.entries, ...news.map(({ entry }) => entry)]).filter(
    (entry) => entry.sequence >= next && passes(entry, filter),
  );
  const showOlder = async (): Promise<number> => {
    const more = await readOn(pages);
    setOlder({ ...more, after: first });
    return more.next ?? 0;
  };
  return { entries, showOlder: next > 0 ? showOlder : undefined };
}
