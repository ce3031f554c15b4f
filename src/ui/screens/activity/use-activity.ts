import { useEffect, useState } from "preact/hooks";
import type { Activity, Outcome } from "../../../model/action.js";
import type { Source } from "../../../model/source.js";
import { useLoaded } from "../../link/hooks.js";
import { call, onNews } from "../../link/link.js";
import { withActivity } from "../../state/house.js";

export interface Filter {
  device?: string;
  action?: string;
  source_kind?: Source["kind"];
  outcome?: Outcome;
}

export interface ActivityPages {
  /** Newest first. Undefined while the first page is on its way. */
  items?: Activity[];
  problem?: string;
  /** Undefined on the last page. */
  showOlder?: () => Promise<void>;
}

function passes({ request, source, outcome }: Activity, filter: Filter): boolean {
  const has: Filter = { device: request.device, action: request.action, source_kind: source.kind, outcome };
  return Object.entries(filter).every(
    ([key, wanted]) => wanted === undefined || has[key as keyof Filter] === wanted,
  );
}

/** Pages of activity that stay up to date. After a gap in the link they start again from the newest. */
export function useActivity(filter: Filter, limit: number): ActivityPages {
  const [older, setOlder] = useState<{ after: unknown; activity: Activity[]; next?: number }>();
  const [news, setNews] = useState<Activity[]>([]);
  const { answer: first, problem } = useLoaded(JSON.stringify(filter), () => {
    setNews([]);
    return call("activity.list", { ...filter, limit });
  });
  useEffect(() => onNews("action.updated", (item) => setNews((items) => withActivity(items, item))), []);
  if (!first) return { problem };

  const { activity, next } = older?.after === first ? older : first;
  const items = news
    .filter(({ sequence }) => next === undefined || sequence >= next)
    .reduce(withActivity, activity)
    .filter((item) => passes(item, filter));
  async function showOlder(): Promise<void> {
    const page = await call("activity.list", { ...filter, limit, before: next });
    setOlder({ after: first, activity: [...activity, ...page.activity], next: page.next });
  }
  return { items, showOlder: next === undefined ? undefined : showOlder };
}
