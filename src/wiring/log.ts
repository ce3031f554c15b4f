import { type DestinationStream, destination, pino } from "pino";
import { describeParams } from "../model/action.js";
import type { Events } from "../model/events.js";
import { type Log, type Scrub, SECRET_PREFIX } from "../model/log.js";
import { describeSource } from "../model/source.js";

/** Anything shorter would also blank out ordinary words and numbers. */
const SHORTEST_SECRET = 6;
const OUR_SECRETS = new RegExp(`${SECRET_PREFIX}[\\w-]{16,}`, "g");
const HIDDEN = "[hidden]";

/** The last net: no code should put a secret into a log, an audit row or a prompt in the first place. */
export function scrubberOf(known: readonly string[]): Scrub {
  const written = known.filter(({ length }) => length >= SHORTEST_SECRET);
  const spellings = written.flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
  ]);
  const secrets = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return (text) =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text).replace(OUR_SECRETS, HIDDEN);
}

async function standardError(): Promise<DestinationStream> {
  if (process.stderr.isTTY) {
    const { build } = await import("pino-pretty");
    return build({ destination: 2, sync: true, singleLine: true, translateTime: "SYS:HH:MM:ss" });
  }
  // A log on a full disk must not take the daemon down with it.
  return destination({ dest: 2, sync: true, maxLength: 1024 * 1024 }).on("error", () => {});
}

/** JSON lines on stderr, or readable ones on a terminal. `HEARTHGATE_LOG` sets the level. */
export async function createLog(scrub: Scrub, level = process.env.HEARTHGATE_LOG ?? "info"): Promise<Log> {
  return pino<never>({ level, base: undefined, hooks: { streamWrite: scrub } }, await standardError());
}

export const silentLog: Log = { debug() {}, info() {}, warn() {}, error() {} };

/** A line for each result and notice, so that a terminal or a journal tells the story. */
export function logWhatHappens(events: Events, log: Log): void {
  events.on("action.concluded", ({ source, request, params, outcome, reason, tier }) => {
    // Only a device's values are shown. A tool's arguments can be anything, and are in the audit log.
    const what =
      request.device === undefined
        ? request.action
        : `${request.device} ${describeParams(params).slice(0, 200)}`;
    log[tier === 0 ? "debug" : "info"](
      `${describeSource(source)}: ${what}: ${outcome}${reason === "ok" ? "" : ` (${reason})`}`,
    );
  });
  events.on("notice", ({ event, message }) => {
    if (event !== "action" && event !== "approval") log.warn({ event }, message);
  });
}
