import { hash } from "node:crypto";
import type { Notice } from "../model/notice.js";

/** A notice as it is stored until its channel has it. */
export interface Raised extends Notice {
  /** When it happened, on the wall clock. */
  atMs: number;
}

/** What stands in a key-value store for a key that may hold a secret, as a channel's URL does. */
export function storedKey(key: string): string {
  return hash("sha256", key);
}
