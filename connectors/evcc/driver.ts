import type { Report, SendOutcome } from "../../src/model/connector.js";
import { SECOND_MS } from "../../src/model/duration.js";
import { own } from "../../src/model/json.js";
import { type Driver, type DriverContext, SENT } from "../driver.js";
import { command, read } from "../http/client.js";
import { Poller } from "../http/poller.js";
import { dig, numberOf, parseJson, plainText, present } from "../payload.js";
import { Watchdog } from "../watchdog.js";
import type { EvccDevice } from "./settings.js";

/** An external mode lapses after 60 s, so two feeds in a row may be lost. */
const FEED_EVERY_MS = 15 * SECOND_MS;
/** Two of its control cycles. A mode that outlasts them after a hand-back is evcc's own choice. */
const HAND_BACK_MS = 60 * SECOND_MS;
/** Its state holds days of forecasts. */
const MAX_STATE_BYTES = 4 * 1024 * 1024;

const MODES: Readonly<Record<string, string>> = {
  unknown: "auto",
  normal: "auto",
  hold: "hold",
  charge: "charge",
};

/** Older versions wrap each answer in `result`. */
function unwrap(text: string): unknown {
  const answer = parseJson(text);
  return dig(answer, "result") ?? answer;
}

function judge(text: string): SendOutcome {
  return unwrap(text) === "unknown"
    ? { status: "refused", detail: "evcc has no battery that it can control." }
    : SENT;
}

/** All the batteries behind evcc, as one. It has no discharge, and takes no watts. */
export function createDriver(device: EvccDevice, context: DriverContext): Driver {
  const { clock, reporter } = context;
  const api = `${device.url.replace(/\/+$/, "")}/api`;
  /** The mode that evcc last said it had been asked for. */
  let asked: unknown;
  let askedUntilMs = Number.NEGATIVE_INFINITY;
  let feeding: AbortController | undefined;
  let fed: Promise<unknown> | undefined;

  /** What is asked for is only our request, come back. What is applied is the battery's mode. */
  const modeOf = (applied: string): string | undefined => {
    const mode = own(MODES, applied);
    if (asked !== "unknown") askedUntilMs = clock.monotonic() + HAND_BACK_MS;
    else if (mode === "auto") askedUntilMs = Number.NEGATIVE_INFINITY;
    return clock.monotonic() < askedUntilMs ? mode : "auto";
  };

  const readState = async (signal: AbortSignal): Promise<Report[]> => {
    const site = unwrap(await read({ url: `${api}/state`, maxBytes: MAX_STATE_BYTES }, signal));
    const soc = numberOf(dig(site, "battery", "soc") ?? dig(site, "batterySoc"));
    if (soc === undefined) {
      reporter.unreadable();
      return [];
    }
    asked = dig(site, "batteryModeExternal") ?? "unknown";
    const mode = modeOf(plainText(dig(site, "batteryMode") ?? "unknown"));
    const flow_w = numberOf(dig(site, "battery", "power") ?? dig(site, "batteryPower"), -1);
    return [{ state: present<unknown>({ mode, soc, flow_w }), unknown: mode ? [] : ["mode"] }];
  };

  const force = (mode: unknown, signal: AbortSignal): Promise<SendOutcome> =>
    command({ method: "POST", url: `${api}/batterymode/${mode}` }, signal, judge);

  reporter.describe({ offers: { mode: { values: ["auto", "charge", "hold"] } }, failsSafe: true });
  const poller = new Poller({ intervalMs: device.poll, quickestMs: SECOND_MS, read: readState }, context);
  const watchdog = new Watchdog(context, FEED_EVERY_MS, (mode) => {
    feeding?.abort();
    feeding = new AbortController();
    // Feeding only keeps a mode. One that has lapsed, or never arrived, takes a new request.
    if (asked === mode) fed = force(mode, feeding.signal);
  });
  context.stopped.addEventListener("abort", () => feeding?.abort());

  return {
    async send({ params: { mode }, timer }, done) {
      watchdog.follow(timer);
      // A feed that is still on its way must not land after this.
      feeding?.abort();
      await fed;
      // `normal` would still overrule evcc's own logic. Deleting the mode hands control back.
      return poller.around(done, () =>
        mode === "auto" ? command({ method: "DELETE", url: `${api}/batterymode` }, done) : force(mode, done),
      );
    },
    sustain: (timer) => watchdog.follow(timer),
  };
}
