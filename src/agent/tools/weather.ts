import { z } from "zod";
import { formatLocalTime, inZone } from "../../model/local-time.js";
import type { WeatherReport } from "../../model/weather-facts.js";
import { type ActionTool, handling, takes, text } from "./action-tool.js";

const query = z.strictObject({ date: z.iso.date("must be a date such as 2027-01-14").optional() });

/** Numbers, and conditions from a closed list. No word of it came from outside, so it does not taint. */
export function weatherRead(report: () => WeatherReport, timeZone: string): ActionTool {
  function brief(date: string | undefined): object {
    const { status, facts, days, hours } = report();
    const forecast = status === "forecast" ? undefined : "There is none. Do not guess one.";
    if (date === undefined) {
      const { temperature, condition, sun_w_m2, rain_mm, wind_kmh, gust_kmh, tonight_low, next_3h_rain_mm } =
        facts;
      return {
        now: { temperature: temperature ?? "unknown", condition, sun_w_m2, rain_mm, wind_kmh, gust_kmh },
        ...{ tonight_low, next_3h_rain_mm, forecast },
        days: days.map((day) => ({ weekday: weekdayOf(day.date), ...day })),
      };
    }
    const listed = hours.flatMap(({ start, temperature, condition, rain_mm, gust_kmh }) => {
      const [day, time] = formatLocalTime(Date.parse(start), timeZone).split(" ");
      return day === date ? [{ time, temperature, condition, rain_mm, gust_kmh }] : [];
    });
    return listed.length > 0 ? { date, hours: listed } : { date, forecast: "There is none for that date." };
  }

  return {
    action: "weather.read",
    risk: "read",
    description: "The weather outdoors: now, tonight and the coming days. Temperatures are in °C.",
    parameters: takes({ date: text("Only for one day hour by hour, such as 2027-01-14") }),
    handler: { read: true, ...handling(query, ({ date }) => ({ status: "done", data: brief(date) })) },
  };
}

function weekdayOf(date: string): string {
  return inZone(Date.parse(date), "UTC").toLocaleString("en", { weekday: "long" });
}
