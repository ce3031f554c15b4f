import { z } from "zod";
import type { Clock } from "../../model/clock.js";
import { formatLocalTime, inZone, weekdayOf } from "../../model/local-time.js";
import type { WeatherReport } from "../../model/weather-facts.js";
import { type ActionTool, handling, takes, text } from "./action-tool.js";

const NEAR_DAYS = ["today", "tomorrow"];
const query = z.strictObject({
  date: z.union([z.enum(NEAR_DAYS), z.iso.date()], "must be a date such as 2027-01-14").optional(),
});

/** Numbers, and conditions from a closed list. No word of it came from outside, so it does not taint. */
export function weatherRead(
  report: () => WeatherReport,
  { clock, timeZone }: { clock: Clock; timeZone: string },
): ActionTool {
  function dateOf(written: string): string {
    const days = NEAR_DAYS.indexOf(written);
    return days < 0 ? written : inZone(clock.now(), timeZone).toPlainDate().add({ days }).toString();
  }

  function brief(date: string | undefined): object {
    const { status, facts, days, hours } = report();
    const forecast = status === "forecast" ? undefined : "There is none. Do not guess one.";
    const hoursOf = (wanted: string): (Partial<WeatherReport["hours"][number]> & { time?: string })[] =>
      hours.flatMap(({ start, temperature, condition, rain_mm, gust_kmh }) => {
        const [day, time] = formatLocalTime(Date.parse(start), timeZone).split(" ");
        return day === wanted ? [{ time, temperature, condition, rain_mm, gust_kmh }] : [];
      });
    if (date === undefined) {
      const { temperature, condition, sun_w_m2, rain_mm, wind_kmh, gust_kmh, tonight_low, next_3h_rain_mm } =
        facts;
      return {
        now: { temperature: temperature ?? "unknown", condition, sun_w_m2, rain_mm, wind_kmh, gust_kmh },
        ...{ tonight_low, next_3h_rain_mm, forecast },
        days: days.map((day) => ({
          weekday: weekdayOf(Date.parse(day.date), "UTC"),
          ...day,
          conditions: [...new Set(hoursOf(day.date).flatMap(({ condition }) => condition ?? []))],
        })),
      };
    }
    const listed = hoursOf(date);
    return listed.length > 0 ? { date, hours: listed } : { date, forecast: "There is none for that date." };
  }

  return {
    action: "weather.read",
    risk: "read",
    description: "The weather outdoors: now, tonight and the coming days. Temperatures are in °C.",
    parameters: takes({ date: text("Only for one day hour by hour, such as 2027-01-14") }),
    handler: {
      read: true,
      ...handling(query, ({ date }) => ({ status: "done", data: brief(date && dateOf(date)) })),
    },
  };
}
