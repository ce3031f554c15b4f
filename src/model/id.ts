import { randomUUID } from "node:crypto";

/**
 * A version 7 UUID. It starts with the time, so the indexes on ids grow at one end, and a commit does not
 * dirty a random page of each. The time is only for that, and nothing reads it.
 */
export function newId(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}
