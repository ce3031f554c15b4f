import type { Abilities, Report, SendOutcome } from "../../src/model/connector.js";
import type { State } from "../../src/model/kinds.js";
import { read } from "../http/client.js";
import { parseRecord } from "../payload.js";

export interface Status {
  /** Empty if the Shelly has no such output. */
  report: Report;
  /** The whole length of its flip-back timer, if one runs. */
  timerS?: number;
  uptimeS?: number;
  /** A cover's motor runs. */
  moving?: boolean;
  /** When a gateway last heard from its valve, by the gateway's clock. */
  heardAt?: unknown;
}

/** One output of a Shelly, whatever its generation. */
export interface ShellyApi {
  /** What it has turned out to be, as of its last status. */
  abilities(): Abilities;
  /** Undefined for an answer that makes no sense. It throws if there is none. */
  status(signal: AbortSignal): Promise<Status | undefined>;
  /** With `flipAfterS`, a plug flips back by itself. Without, a running timer is cleared. */
  set(params: State, flipAfterS: number | undefined, signal: AbortSignal): Promise<SendOutcome>;
}

/** The `source` of a change that the Shelly made by itself: at a boot, by a timer or schedule, or to protect itself. */
const OWN_SOURCES = /^(init|timer|loopback|schedule|(over|under)(power|temp|voltage|current))/;

export function originOf(source: unknown): Report["origin"] {
  return typeof source === "string" && OWN_SOURCES.test(source) ? "device" : undefined;
}

export const UNCALIBRATED: SendOutcome = {
  status: "not_sent",
  detail: "The cover is not calibrated, so it only takes 0 and 100. Calibrate it in the Shelly's settings.",
};

/** What every generation tells without a login. */
export async function identify(host: string, signal: AbortSignal): Promise<Record<string, unknown>> {
  const identity = parseRecord(await read({ url: `http://${host}/shelly` }, signal));
  if (!identity || !("gen" in identity || "type" in identity))
    throw new Error("it does not answer as a Shelly");
  return identity;
}
