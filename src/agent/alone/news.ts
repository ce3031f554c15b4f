import type { Activity } from "../../model/action.js";
import { SET_ROOM } from "../../model/climate.js";
import { type DoorView, MAX_READ_BYTES } from "../../model/door.js";
import { DAY_MS, HOUR_MS } from "../../model/duration.js";
import type { KeyValueStore } from "../../model/key-value-store.js";
import { formatLocalTime } from "../../model/local-time.js";
import type { Approval } from "../../model/oversight.js";
import { BUILT_IN_AGENT, sourceKey } from "../../model/source.js";
import type { WeatherMoment, WeatherReport } from "../../model/weather-facts.js";
import { type RequestReader, typedRequest } from "../guards/typed-request.js";

// What counts as news. Each sentence is made of ids, numbers and times, so that none can carry an instruction.

const WEATHER_AHEAD_MS = 36 * HOUR_MS;
const OVERRIDDEN_DAYS = 3;
const OVERRIDES_SHOWN = 6;

const WARNINGS: Readonly<Record<string, (hour: WeatherMoment) => boolean>> = {
  "a thunderstorm": ({ condition }) => condition === "thunderstorm",
  snow: ({ condition }) => condition === "snow",
  "gusts of 75 km/h or more": ({ gust_kmh = 0 }) => gust_kmh >= 75,
  "frost of -5 °C or below": ({ temperature = 0 }) => temperature <= -5,
  "heat of 32 °C or more": ({ temperature = 0 }) => temperature >= 32,
};

export interface NewsParts extends RequestReader {
  view: Pick<DoorView, "activity">;
  /** By subject: the wall time up to which it has been told. */
  toldUntil: KeyValueStore<number>;
}

/** Each warning is news once for a spell, however the forecast shifts it. A spell ends after a day without it. */
export function weatherNews({ hours }: WeatherReport, nowMs: number, parts: NewsParts): string[] {
  const ahead = hours
    .map((hour) => ({ ...hour, atMs: Date.parse(hour.start) }))
    .filter(({ atMs }) => atMs > nowMs - HOUR_MS && atMs < nowMs + WEATHER_AHEAD_MS);
  return Object.entries(WARNINGS).flatMap(([warning, applies]) => {
    const times = ahead.filter(applies).map(({ atMs }) => atMs);
    const [firstMs, lastMs = 0] = [times[0], times.at(-1)];
    if (firstMs === undefined) return [];
    const toldMs = parts.toldUntil.get(warning) ?? -Infinity;
    if (lastMs > toldMs) parts.toldUntil.putLater(warning, lastMs);
    const from = formatLocalTime(firstMs, parts.timeZone);
    return firstMs > toldMs + DAY_MS ? `The forecast has ${warning} from ${from}.` : [];
  });
}

function isOverride({ source, request, params, outcome, reversal_of, undone_by }: Activity): boolean {
  const stands = outcome === "executed" && !reversal_of && !undone_by;
  return stands && source.kind === "person" && request.action === SET_ROOM && "setpoint" in params;
}

/** A room that people have set by hand on three days of a week may have the wrong week. */
export function overrideNews(latest: Activity, parts: NewsParts): string | undefined {
  if (!isOverride(latest)) return undefined;
  const { device } = latest.request;
  const [key, atMs] = [`room ${device}`, Date.parse(latest.at)];
  const fromMs = Math.max(atMs - 7 * DAY_MS, parts.toldUntil.get(key) ?? 0);
  const overrides = parts.view
    .activity({
      device,
      action: SET_ROOM,
      sourceKind: "person",
      fromMs,
      limit: 200,
      maxBytes: MAX_READ_BYTES,
    })
    .filter(isOverride)
    .map(({ at, params }) => `${formatLocalTime(Date.parse(at), parts.timeZone)} to ${params.setpoint}`);
  if (new Set(overrides.map((one) => one.split(" ")[0])).size < OVERRIDDEN_DAYS) return undefined;
  parts.toldUntil.putLater(key, atMs + 1);
  return `People keep setting ${device} by hand: ${overrides.slice(0, OVERRIDES_SHOWN).join(", ")}.`;
}

/** A tainted card is left out: a clean turn could take up what the planted text had asked for. */
export function cardNews(card: Approval, reader: RequestReader): string | undefined {
  const { status, source, request, taint, created_at } = card;
  const isAnswered = status === "approved" || status === "rejected";
  if (!isAnswered || taint.length > 0 || sourceKey(source) !== sourceKey(BUILT_IN_AGENT)) return undefined;
  const asked = JSON.stringify(typedRequest(request, Date.parse(created_at), reader));
  return `A person ${status} your request ${asked}. Do not ask for it again.`;
}
