import type { Logger } from "pino";

export type Log = Pick<Logger, "debug" | "info" | "warn" | "error">;

/** Takes every known secret out of a text: tokens, and the passwords and keys in the config. */
export type Scrub = (text: string) => string;

/** Every token and one-time secret that Hearthgate makes starts with this, so that it can be scrubbed. */
export const SECRET_PREFIX = "hg_";
