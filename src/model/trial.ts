import { z } from "zod";

const trialStep = z.object({
  mode: z.string(),
  /** `unclear`: it fits the mode, but so did the flow before. `failed`: the door or the device did not take the mode. */
  finding: z.enum(["agreed", "unclear", "disagreed", "failed"]),
  detail: z.string(),
});
export type TrialStep = z.infer<typeof trialStep>;

/** What became of taking a battery through its modes. */
export const trialResult = z.object({ passed: z.boolean(), steps: z.array(trialStep) });
export type TrialResult = z.infer<typeof trialResult>;

/** The lease of each mode in a trial. */
export const TRIAL_LEASE = "3m";
