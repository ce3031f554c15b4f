import { z } from "zod";

export const CALENDAR_URL = /^(https?|webcal):/i;

export const calendarSource = z
  .string()
  .min(1)
  .refine((place) => !CALENDAR_URL.test(place) || URL.canParse(place), "is not a valid URL");

export const calendarLabel = z.enum(["home", "away", "guests"]);
export type CalendarLabel = z.infer<typeof calendarLabel>;

export const calendarSettings = z.strictObject({
  source: calendarSource.describe("An ICS file, relative to the home, or its URL"),
  name: z.string().min(1).max(40).optional().describe("Whose it is, for the model to tell several apart"),
  emails: z
    .array(z.string().min(3))
    .default([])
    .describe("Its owner's addresses, whose yes makes an invitation count"),
  titles: z
    .partialRecord(
      calendarLabel,
      z
        .array(
          z
            .string()
            .regex(/[\p{L}\p{N}]/u, "must hold a word")
            .max(100),
        )
        .max(50),
    )
    .default({})
    .describe("For each label, the words or phrases in a title that give it"),
  label: calendarLabel.optional().describe("Of the events whose title gives none"),
});
export type CalendarSettings = z.infer<typeof calendarSettings>;
