import { z } from "zod";
import { SECOND_MS } from "../model/duration.js";
import { type Call, dig, fetchJson, shaped } from "./answer.js";
import { type Place, roughly } from "./place.js";

export const OPEN_METEO_CREDIT = "Weather data by Open-Meteo.com";

export function askOpenMeteo(
  url: string,
  place: Place,
  wanted: Record<string, string>,
  call: Call,
): Promise<unknown> {
  // With a named zone it applies today's offset to the whole answer, which is wrong across a clock change.
  const query = new URLSearchParams({
    ...roughly(place),
    ...wanted,
    timezone: "GMT",
    timeformat: "unixtime",
  });
  return fetchJson(`${url.replace(/\/+$/, "")}/v1/forecast?${query}`, call);
}

const times = z.object({ time: z.array(z.union([z.number(), z.iso.datetime({ local: true })])) });

/** The times of one of an answer's tables, such as `hourly`. */
export function timesOf(answer: unknown, table: string): number[] {
  const offsetMs = shaped(z.number().default(0), dig(answer, "utc_offset_seconds")) * SECOND_MS;
  return shaped(times, dig(answer, table)).time.map((time) =>
    typeof time === "number" ? time * SECOND_MS : Date.parse(`${time}Z`) - offsetMs,
  );
}
