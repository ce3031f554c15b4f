import { z } from "zod";

export const reportQuery = z.strictObject({
  weeks_ago: z.coerce
    .number()
    .int()
    .min(0)
    .max(4)
    .default(0)
    .describe("0 is this week, from Monday until now"),
});

/** One week, computed from the record. No model writes any of it. */
export const weeklyReport = z.object({
  from: z.string(),
  until: z.string(),
  /** The changes that agents made. `by_itself` had no card, and `allowed` of those ran under an allowance. */
  done: z.object({ total: z.number(), by_itself: z.number(), allowed: z.number() }),
  /** What was changed most often. */
  changes: z.array(z.object({ action: z.string(), device: z.string().optional(), count: z.number() })),
  /** The agents' cards. The rest lapsed or still wait. */
  asked: z.object({ total: z.number(), approved: z.number(), rejected: z.number() }),
  undone: z.number(),
  /** The home's bill and what the plan saved, over the `hours` that had readings and prices. Left out with none. */
  money: z.object({ spent: z.number(), saved: z.number(), hours: z.number() }).optional(),
  /** The hours that a room was over 1 °C too cold while heating, or too warm while cooling, of those measured. */
  rooms: z.array(z.object({ id: z.string(), hours_off_target: z.number(), hours: z.number() })),
});
export type WeeklyReport = z.infer<typeof weeklyReport>;
