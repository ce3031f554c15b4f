import { z } from "zod";
import { value } from "./kinds.js";

/** What a policy allows for one parameter. */
export const bound = z
  .strictObject({
    type: z.enum(["number", "boolean", "string"]).optional(),
    min: z.number().optional(),
    max: z.number().optional(),
    enum: z.array(value).min(1).optional(),
    required: z.boolean().optional(),
  })
  .refine(
    ({ min = -Infinity, max = Infinity }) => min <= max,
    'has a "min" above its "max", so nothing can pass',
  );
export type Bound = z.infer<typeof bound>;

/** What is wrong with a value, as a sentence that names the bound. */
function violation(
  name: string,
  given: unknown,
  { type, min, max, enum: allowed }: Bound,
): string | undefined {
  const shown = `${name} ${JSON.stringify(given)}`;
  const expected = type ?? (min !== undefined || max !== undefined ? "number" : undefined);
  if (expected && typeof given !== expected) return `${shown} is not a ${expected}.`;
  if (allowed && !allowed.some((item) => item === given))
    return `${shown} is not one of ${allowed.join(", ")}.`;
  if (typeof given !== "number") return undefined;
  if (!Number.isFinite(given)) return `${name} is not a finite number.`;
  if (min !== undefined && given < min) return `${shown} is below the minimum of ${min}.`;
  if (max !== undefined && given > max) return `${shown} is above the maximum of ${max}.`;
  return undefined;
}

/** The first thing wrong with a set of parameters. One that the bounds do not list is wrong. */
export function firstViolation(
  params: Readonly<Record<string, unknown>>,
  bounds: Readonly<Record<string, Bound>>,
): string | undefined {
  const unlisted = Object.keys(params).find((name) => !Object.hasOwn(bounds, name));
  if (unlisted !== undefined) return `The policy lists no parameter ${JSON.stringify(unlisted)}.`;
  for (const [name, limit] of Object.entries(bounds)) {
    const fault = Object.hasOwn(params, name)
      ? violation(name, params[name], limit)
      : limit.required && `${name} is required.`;
    if (fault) return fault;
  }
  return undefined;
}

/** A bound in a few words, such as `17 to 23`, for tool descriptions and reports. */
export function describeBound({ type, min, max, enum: allowed }: Bound): string {
  if (allowed) return allowed.join(" or ");
  if (min !== undefined && max !== undefined) return `${min} to ${max}`;
  if (min !== undefined) return `at least ${min}`;
  if (max !== undefined) return `at most ${max}`;
  return `any ${type ?? "value"}`;
}
