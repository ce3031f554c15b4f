import { isoTime } from "../model/clock.js";
import { messageOf } from "../model/errors.js";
import type { ChannelStatus } from "../model/notice.js";

/** Why nothing gets through to a receiver. */
export interface Fault {
  why: string;
  /** On the wall clock. */
  sinceMs: number;
}

/** Why `fetch` got no answer. Its cause names the host at most, and never the rest of a URL. */
export function whyUnanswered(error: unknown): string {
  const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  // A host with several addresses fails with one error for each, and no message of its own.
  return messageOf(cause) || (cause.code ?? "it did not answer");
}

export function whyRefused(status: number): string {
  const isRedirect = status >= 300 && status < 400;
  return `it answered ${status}${isRedirect ? ", a redirect, which is not followed. Write the final address in the config" : ""}`;
}

export function statusOf(kind: ChannelStatus["kind"], name: string, fault: Fault | undefined): ChannelStatus {
  return { kind, name, ...(fault && { fault: { why: fault.why, since: isoTime(fault.sinceMs) } }) };
}
