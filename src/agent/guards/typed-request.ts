import type { ActionRequest, Params } from "../../model/action.js";
import type { HomeView } from "../../model/device.js";
import { formatDuration, parseDuration } from "../../model/duration.js";
import { isRecord, own } from "../../model/json.js";
import { type Value, value } from "../../model/kinds.js";
import { formatLocalTime } from "../../model/local-time.js";
import { parseMoment } from "../../model/moment.js";
import { SCHEDULE_ACTION } from "../../model/rules.js";
import { ACTIONS } from "../../model/words/names.js";
import { isTypedFact } from "./facts.js";

const AMOUNTS = ["setpoint", "soc", "temperature", "home"];
const MOMENTS = ["at", "by", "from", "until"];

export interface RequestReader {
  home: HomeView;
  timeZone: string;
}

function lengthOf(given: unknown): string | undefined {
  const lengthMs = typeof given === "string" ? parseDuration(given) : undefined;
  return lengthMs === undefined ? undefined : formatDuration(lengthMs);
}

/** Times are written out afresh, since even an ISO time can carry words in its brackets. */
function typedWish(name: string, given: Value, atMs: number, { home, timeZone }: RequestReader): unknown {
  if (typeof given !== "string") return AMOUNTS.includes(name) ? given : undefined;
  if (name === "device") return home.device(given)?.id;
  if (name === "duration") return lengthOf(given);
  if (!MOMENTS.includes(name)) return undefined;
  const momentMs = parseMoment(given, atMs, timeZone) ?? parseMoment(`${given} 00:00`, atMs, timeZone);
  return momentMs === undefined ? undefined : formatLocalTime(momentMs, timeZone);
}

/**
 * A request that any source made at `atMs`, less every word that the source chose. Even a denied one is on record, so
 * the names of its action, device and parameters pass only if this home knows them.
 */
export function typedRequest(
  request: Partial<Record<keyof ActionRequest, unknown>>,
  atMs: number,
  reader: RequestReader,
): Params {
  const action =
    typeof request.action === "string" && own(ACTIONS, request.action) ? request.action : "other";
  const device = typeof request.device === "string" ? reader.home.device(request.device) : undefined;
  const params = action !== "other" && isRecord(request.params) ? request.params : {};
  const values = Object.entries(params).flatMap(([name, raw]) => {
    const given = value.safeParse(raw).data;
    if (given === undefined) return [];
    const isSetting = device && own(device.properties, name)?.writable && isTypedFact(device, name, given);
    const typed = device ? (isSetting ? given : undefined) : typedWish(name, given, atMs, reader);
    return typed === undefined ? [] : [[name, typed]];
  });
  const later = action === SCHEDULE_ACTION && isRecord(params.request) ? params.request : undefined;
  return {
    action,
    device: device?.id,
    ...Object.fromEntries(values),
    for: lengthOf(request.for),
    request: later && typedRequest(later, atMs, reader),
  };
}
