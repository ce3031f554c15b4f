import type { z } from "zod";
import type { Clock } from "../src/model/clock.js";
import type { DeviceCommand, LeaseTimer, SendOutcome } from "../src/model/connector.js";
import type { OpenKeyValueStore } from "../src/model/key-value-store.js";
import type { Log } from "../src/model/log.js";
import type { BrokerLink } from "./mqtt/link.js";
import type { Outage } from "./outage.js";
import type { Reporter } from "./reporter.js";

/** Speaks one protocol to one device. It starts listening when it is made. */
export interface Driver {
  send(command: DeviceCommand, done: AbortSignal): Promise<SendOutcome>;
  sustain?(timer: LeaseTimer | undefined): void;
}

/** Rows that come in a file under connectors/, followed by those in a file of the home, if it has one. */
export interface Table<Row> {
  shipped: string;
  own: string;
  schema: z.ZodType<Row[]>;
}

export interface DriverContext {
  directory: string;
  clock: Clock;
  log: Log;
  reporter: Reporter;
  /** Reads a table from its files. */
  rows<Row>(table: Table<Row>): Row[];
  /** Aborts when the daemon stops. */
  stopped: AbortSignal;
  /** For what must outlast a restart. A command that only listens, such as `doctor`, has none. */
  keyValues?: OpenKeyValueStore;
  /** The link to a named broker, or to the default one. */
  broker(name: string | undefined): Promise<BrokerLink>;
  /** For a link that many devices are behind. While it is away, the heartbeat stops. Brokers are watched already. */
  watchLink(outage: Outage): void;
  /** One of a thing for all the devices behind it, such as a bridge. */
  shared<Thing>(key: string, create: () => Thing): Thing;
}

export const SENT: SendOutcome = { status: "sent" };

export function notSent(detail: string): SendOutcome {
  return { status: "not_sent", detail };
}

/** Gives the first objection that `listen` raises or, if there is none before `done`, `sent`. */
export function sentUnless(
  done: AbortSignal,
  listen: (object: (outcome: SendOutcome) => void) => void,
): Promise<SendOutcome> {
  return new Promise((resolve) => {
    if (done.aborted) return resolve(SENT);
    done.addEventListener("abort", () => resolve(SENT), { once: true });
    listen(resolve);
  });
}

/** Sends the parts of a command in order. Once one has left, a failure means that it half succeeded. */
export async function inSteps(
  steps: readonly (() => SendOutcome | Promise<SendOutcome>)[],
): Promise<SendOutcome> {
  for (const [index, step] of steps.entries()) {
    const outcome = await step();
    if (outcome.status === "sent") continue;
    if (index === 0) return outcome;
    return {
      status: "unknown",
      detail: `Only ${index} of ${steps.length} steps went through. ${outcome.detail}`,
    };
  }
  return SENT;
}
