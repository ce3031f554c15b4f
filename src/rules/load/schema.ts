import { z } from "zod";
import { actionName, params } from "../../model/action.js";
import { duration, durationText, parseDuration } from "../../model/duration.js";
import { state, value } from "../../model/kinds.js";

const expression = z.string().min(1).max(2000);

const target = {
  device: z.string().optional().describe("A device's id or name"),
  group: z.string().optional().describe("Every device with this among its groups"),
  room: z.string().optional().describe("Every device in this room"),
};
export type WrittenTarget = Partial<Record<keyof typeof target, string>>;

const offset = z
  .string()
  .regex(/^[+-]?\d+(\.\d+)? ?[smh]$/, "must be a duration such as 20m, or -20m for earlier")
  .transform((text) => (text.startsWith("-") ? -1 : 1) * (parseDuration(text.replace(/^[+-]/, "")) ?? 0));

const lasting = duration.optional().describe("It must stay so for this long first");

const trigger = z.union([
  z.strictObject({ cron: z.string().describe("Five fields, or six with seconds first") }),
  z.strictObject({
    at: z.string().describe("A time of day, or one date and time"),
    days: z.string().optional().describe("Such as mon-fri or sat,sun"),
  }),
  z.strictObject({ sun: z.enum(["sunrise", "sunset", "dawn", "dusk"]), offset: offset.optional() }),
  z.strictObject({
    device: target.device,
    property: z.string(),
    above: z.number().optional(),
    below: z.number().optional(),
    becomes: value.optional(),
    hysteresis: z.number().positive().optional().describe("How far back it must go to fire again"),
    for: lasting,
  }),
  z.strictObject({
    device: target.device,
    pressed: value.describe("The kind of press, or true for any"),
    property: z.string().optional().describe("Which of the device's events"),
  }),
  z.strictObject({ condition: expression.describe("CEL. It fires on turning true"), for: lasting }),
]);
export type WrittenTrigger = z.infer<typeof trigger>;

const step = z.union([
  z.strictObject({
    action: actionName,
    ...target,
    params: params.default({}).describe("A value written { expr: CEL } is computed"),
    for: durationText.optional().describe("A lease: the earlier values return after this long"),
    otherwise: state
      .optional()
      .describe('In a "while" rule: the values to keep while the rule is not running'),
    reason: z.string().max(2000).optional(),
  }),
  z.strictObject({ notify: z.string().min(1).max(2000).describe("A message. {{ CEL }} is filled in") }),
  z.strictObject({ agent: z.string().min(1).max(4000).describe("A prompt that starts an agent's turn") }),
]);
export type WrittenStep = z.infer<typeof step>;

const rule = z.strictObject({
  id: z.string().regex(/^[A-Za-z0-9][\w-]{0,63}$/, "must hold only letters, digits, _ and -, 64 at most"),
  description: z.string().max(500).optional(),
  protective: z.boolean().default(false).describe("It passes holds, count caps and timed rehearsals"),
  priority: z
    .int()
    .min(-100)
    .max(100)
    .optional()
    .describe('Of two "while" rules, the higher wins. 0 if left out'),
  each: z
    .strictObject({ group: target.group, room: target.room })
    .optional()
    .describe("Runs once for each of these devices, known as `it`"),
  when: z
    .union([trigger, z.array(trigger).min(1).max(50)])
    .optional()
    .describe("A trigger, or a list of them"),
  if: expression.optional().describe("CEL, read when the rule fires"),
  catch_up: duration.optional().describe("How late a missed run is still made. 1h if left out"),
  while: expression.optional().describe("CEL. The rule holds a lease for as long as this is true"),
  after: duration.optional().describe("The condition must be true for this long first"),
  until: expression.optional().describe("CEL. Once started, the rule goes on until this is true"),
  at_least: duration.optional().describe("Once started, the rule goes on for this long"),
  timetable: z
    .record(z.string(), z.record(z.string(), params))
    .optional()
    .describe("Days, then times, then the values to set"),
  ...target,
  then: z.array(step).min(1).max(100).optional(),
});
export type WrittenRule = z.infer<typeof rule>;

/** `rules/*.yaml`. */
export const ruleFile = z.array(rule);
