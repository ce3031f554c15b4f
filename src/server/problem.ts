import { STATUS_CODES } from "node:http";
import type { Problem } from "../model/api.js";
import { SECOND_MS } from "../model/duration.js";
import { CallError } from "../model/errors.js";
import type { Log } from "../model/log.js";

const STATUS: Readonly<Record<Problem["fault"], number>> = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  wrong_method: 405,
  conflict: 409,
  too_large: 413,
  too_many: 429,
  internal: 500,
  unavailable: 503,
};

export class TooLargeError extends Error {}

/** With no `type`, RFC 9457 wants the status's own phrase as the title. */
export function problem(fault: Problem["fault"], detail: string): Problem {
  const status = STATUS[fault];
  return { title: STATUS_CODES[status] ?? fault, status, detail, fault };
}

/** Only a refusal's words are for the caller. Any other error goes to the log. */
export function problemOf(error: unknown, log: Log): Problem {
  if (error instanceof CallError) {
    const { fault, message, retryAfterMs } = error;
    return {
      ...problem(fault, message),
      ...(retryAfterMs && { retry_after_s: Math.ceil(retryAfterMs / SECOND_MS) }),
    };
  }
  if (error instanceof TooLargeError) return problem("too_large", error.message);
  log.error({ err: error }, "A call failed");
  return problem("internal", "Hearthgate could not finish this call. Its log says why.");
}
