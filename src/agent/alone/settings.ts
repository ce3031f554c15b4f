import { z } from "zod";
import { parseTimeOfDay } from "../../model/moment.js";
import { anySlots, parseDays, type Slots, weeklySlots } from "../../model/slots.js";

function slotsOfOne(text: string, timeZone: string): Slots | undefined {
  const words = text.trim().split(/\s+/);
  const time = parseTimeOfDay(words.pop() ?? "");
  const days = parseDays(words.join("") || "daily");
  return time && days && weeklySlots(days, time, timeZone);
}

export function slotsOf(times: readonly string[], timeZone: string): Slots {
  return anySlots(times.flatMap((text) => slotsOfOne(text, timeZone) ?? []));
}

const weeklyTime = z
  .string()
  .refine((text) => slotsOfOne(text, "UTC"), 'must be a time such as "07:00" or "mon-fri 06:30"');

const newsKind = z.enum(["calendar", "weather", "overrides", "cards"]);
export type NewsKind = z.infer<typeof newsKind>;

const wake = z.strictObject({
  at: z.array(weeklyTime).max(12).default([]).describe('Times such as "07:00" or "fri 17:00"'),
  on: z.array(newsKind).default(newsKind.options).describe("The news that wakes it"),
  news_per_day: z.int().min(1).max(48).default(6).describe("The most turns that news starts in 24 hours"),
});
export type WakeSettings = z.infer<typeof wake>;

export const aloneSettings = {
  wake: wake.optional().describe("When it looks over the house by itself. Left out, it never does"),
  weekly_report: z.boolean().default(true).describe("Whether last week's report is sent on Monday at 08:00"),
};
