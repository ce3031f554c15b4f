/** Why a call got no verdict. Each transport turns it into its own form, such as an HTTP status. */
export type CallFault =
  "invalid" | "unauthorized" | "forbidden" | "not_found" | "conflict" | "too_many" | "unavailable";

/** A refusal whose message is written for the caller. A command prints it with no stack trace. */
export class CallError extends Error {
  constructor(
    readonly fault: CallFault,
    message: string,
    /** For a refusal that lasts: how long asking again is of no use. */
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
