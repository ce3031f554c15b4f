import { z } from "zod";
import { DAY_MS, duration } from "../model/duration.js";

const storage = z.strictObject({
  keep: duration
    .refine(
      (keepMs) => keepMs >= 35 * DAY_MS,
      "must be at least 35d, because a monthly cap looks back that far",
    )
    .prefault("180d")
    .describe("How long requests stay in the app. Older months of the audit log move to archive files"),
  token_mb_per_day: z
    .number()
    .positive()
    .default(100)
    .describe("What one token's requests may add to the database in a day"),
  low_disk_mb: z.int().nonnegative().default(200).describe("With less room than this, a person is told"),
});

export const storageSections = { storage: storage.prefault({}) };
