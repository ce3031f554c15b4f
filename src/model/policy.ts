import { z } from "zod";
import { actionName, params, type Tier, tier } from "./action.js";
import { type Bound, bound } from "./bound.js";
import { duration, positiveDuration } from "./duration.js";
import { type CapPeriod, capPeriod } from "./ground.js";
import { sourceKind } from "./source.js";

/** The `cost` of a battery request, which the door works out from power, lease and price. */
export const GRID_CHARGE = "grid_charge";

const cap = z
  .strictObject({
    count: z.int().nonnegative().optional(),
    amount: z.number().nonnegative().max(1e12).multipleOf(0.01).optional(),
    per: capPeriod,
    each: z.literal("device").optional().describe("Every device has this cap to itself"),
  })
  .refine(({ count, amount }) => (count === undefined) !== (amount === undefined), {
    error: 'needs either "count" or "amount". For both, write two caps',
  });
export type WrittenCap = z.infer<typeof cap>;

const compensation = z.strictObject({
  action: actionName,
  /** A value written `{ param: NAME }` is taken from the request that is undone. */
  params: params.default({}),
});
export type Compensation = z.infer<typeof compensation>;

const moveLimit = z.strictObject({ by: z.number().positive(), within: positiveDuration });
export type MoveLimit = z.infer<typeof moveLimit>;

const layer = z
  .strictObject({
    tier: tier.describe("0 reads, 1 runs by itself, 2 runs by itself under caps, 3 waits for a person"),
    undo: z.union([z.enum(["restore", "not_needed"]), compensation], {
      error: 'must be "restore", "not_needed", or a compensating { action, params }',
    }),
    undo_window: positiveDuration,
    hold: duration.describe("How long a person's change wins"),
    dry_run: z.boolean().describe("Left out, a new action rehearses for 14 days"),
    max_for: positiveDuration.describe("The longest lease"),
    min_interval: duration.describe("The least time between two changes of a device"),
    max_move: z
      .record(z.string(), moveLimit)
      .describe("How far a kind of source may move a value in a period"),
    params: z.record(z.string(), bound),
    caps: z.array(cap),
    budgets: z.array(z.string()).describe("Budgets that it shares with other actions"),
    cost: z.string().describe(`The parameter that holds its amount, or ${GRID_CHARGE}`),
    money: z.boolean(),
    step_up: z.boolean(),
    approval_ttl: positiveDuration,
    report_within: positiveDuration,
  })
  .partial();
export type PolicyLayer = z.infer<typeof layer>;

const sources = z.partialRecord(sourceKind, layer).optional();

const policyEntry = layer.extend({
  tier: layer.shape.tier.unwrap(),
  sources,
  devices: z.record(z.string(), layer.extend({ sources })).optional(),
});
export type PolicyEntry = z.infer<typeof policyEntry>;

export const policyFile = z.strictObject({
  actions: z.record(actionName, policyEntry).default({}),
  budgets: z.record(actionName, z.strictObject({ caps: z.array(cap).min(1) })).default({}),
});
export type PolicyFile = z.infer<typeof policyFile>;

export interface Cap {
  /** Whose spending it counts: an action, one of its overrides, or a budget. */
  scope: string;
  unit: "count" | "amount";
  per: CapPeriod;
  /** Whether each device is counted separately. */
  eachDevice?: boolean;
  /** A count, or whole cents. */
  limit: number;
}

/** How many of each cap period fit in a day. A month counts as one, since its whole cap can be spent in a day. */
const PERIODS_A_DAY = { minute: 1440, hour: 24, day: 1, month: 1 } as const;

export function mostADay(caps: readonly Cap[], unit: Cap["unit"]): number {
  return Math.min(
    ...caps.filter((cap) => cap.unit === unit).map(({ limit, per }) => limit * PERIODS_A_DAY[per]),
  );
}

/** One action's policy for one kind of source and one device, with every override and default applied. */
export interface Policy {
  tier: Tier;
  undo?: "restore" | "not_needed" | Compensation;
  undoWindowMs: number;
  holdMs: number;
  dryRun?: boolean;
  maxForMs: number;
  minIntervalMs: number;
  maxMove: Readonly<Record<string, MoveLimit>>;
  params: Readonly<Record<string, Bound>>;
  caps: readonly Cap[];
  cost?: string;
  money: boolean;
  stepUp: boolean;
  approvalTtlMs: number;
  reportWithinMs: number;
}
