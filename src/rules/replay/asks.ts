import type { Params } from "../../model/action.js";
import type { AuditRow, Decision } from "../../model/audit.js";
import { CANCEL_HOLIDAY, SET_HOLIDAY, SET_PRESENCE } from "../../model/climate.js";
import { MINUTE_MS } from "../../model/duration.js";
import { canonicalJson } from "../../model/json.js";
import { type Source, sourceKey } from "../../model/source.js";

/** How far apart a recorded request and its replayed counterpart may be, since a replay has no stalls. */
export const SAME_TIME_MS = 2 * MINUTE_MS;

const HOUSE_ACTIONS = [SET_HOLIDAY, CANCEL_HOLIDAY, SET_PRESENCE];

/** A request with the door's verdict, as the audit log has it. */
export interface Ask extends Decision {
  params: Params;
  id: string;
  atMs: number;
  source: Source;
}

export function askOf({ kind, action_id: id, at, source, data }: AuditRow): Ask | undefined {
  const ask = (kind === "decision" || kind === "intent") && data;
  if (!ask || !id || !source || ask.tier === 0) return undefined;
  // Skip other sources' requests that have no device, since a replay lacks their real handlers.
  if (
    ask.request.device === undefined &&
    source.kind !== "rule" &&
    !HOUSE_ACTIONS.includes(ask.request.action)
  )
    return undefined;
  return { ...ask, params: ask.params ?? ask.request.params, id, atMs: Date.parse(at), source };
}

/**
 * Leaves out what says nothing of a rule or a policy: renewals, the ends of leases that are not a rule's, and the room
 * controller's permitted commands, which follow each reading more closely than history keeps it.
 */
export function comparable(asks: readonly Ask[]): Ask[] {
  const sources = new Map(asks.map(({ id, source }) => [id, source]));
  const leased = new Map<string | undefined, Map<string, string>>();
  return asks.filter(
    ({ request: { device }, purpose, reversal_of = "", standing, outcome, source, params }) => {
      if (source.kind === "controller" && outcome === "permitted") return false;
      const leases = leased.get(device) ?? new Map<string, string>();
      const terms = canonicalJson([source.name, params]);
      const renews = standing && Object.keys(params).every((name) => leases.get(name) === terms);
      for (const name of outcome === "permitted" ? Object.keys(params) : [])
        leases.set(name, standing ? terms : "");
      leased.set(device, leases);
      return purpose === "lease_end" ? sources.get(reversal_of)?.kind === "rule" : !renews;
    },
  );
}

/** One side is missing where a request would not be made, or was not. */
export interface Difference {
  recorded?: Ask;
  replayed?: Ask;
}

function subjectOf({ source, request, params, purpose }: Ask): string {
  // Match reversals by property only. Their values follow from earlier requests, whose differences are shown.
  const asked = purpose ? [purpose, Object.keys(params).sort()] : [params, request.for];
  return canonicalJson([sourceKey(source), request.action, request.device, asked]);
}

/** Pairs the same requests in order of time. Both lists, and the differences, are oldest first. */
export function differences(recorded: readonly Ask[], replayed: readonly Ask[]): Difference[] {
  const waiting = new Map<string, Ask[]>();
  for (const ask of replayed.toReversed()) {
    const subject = subjectOf(ask);
    if (!waiting.get(subject)?.push(ask)) waiting.set(subject, [ask]);
  }
  const found: Difference[] = [];
  for (const was of recorded) {
    const candidates = waiting.get(subjectOf(was)) ?? [];
    const nextAtMs = (): number => candidates.at(-1)?.atMs ?? Infinity;
    while (nextAtMs() < was.atMs - SAME_TIME_MS) found.push({ replayed: candidates.pop() });
    const would = nextAtMs() <= was.atMs + SAME_TIME_MS ? candidates.pop() : undefined;
    if (would?.outcome !== was.outcome || would.reason !== was.reason)
      found.push({ recorded: was, replayed: would });
  }
  for (const ask of [...waiting.values()].flat()) found.push({ replayed: ask });
  return found.sort((a, b) => timeOf(a) - timeOf(b));
}

export function timeOf({ recorded, replayed }: Difference): number {
  return recorded?.atMs ?? replayed?.atMs ?? 0;
}
