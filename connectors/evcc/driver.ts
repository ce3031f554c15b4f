import { CHARGES_IN_HOLD } from "../../src/model/battery-flow.js";
import type { Report, SendOutcome } from "../../src/model/connector.js";
import { SECOND_MS } from "../../src/model/duration.js";
import { own } from "../../src/model/json.js";
import { type Driver, type DriverContext, SENT } from "../driver.js";
import { command, read } from "../http/client.js";
import { Poller, SENSELESS } from "../http/poller.js";
import { ModeCheck } from "../mode-check.js";
import { reportOf } from "../reading.js";
import { Watchdog } from "../watchdog.js";
import type { EvccDevice } from "./settings.js";
import { readSite, type Site, unwrap } from "./site.js";

/** evcc forgets a request after 60 s, so two feeds in a row may be lost. The mode ends one cycle later. */
const FEED_EVERY_MS = 15 * SECOND_MS;
/** By default, evcc reads its batteries and applies a mode this often. */
const CYCLE_MS = 30 * SECOND_MS;
/** A mode that lasts this long after a hand-back is evcc's own choice. */
const HAND_BACK_MS = 2 * CYCLE_MS;
/** Its state holds days of forecasts. */
const MAX_STATE_BYTES = 4 * 1024 * 1024;

const MODES: Readonly<Record<string, string>> = {
  unknown: "auto",
  normal: "auto",
  hold: "hold",
  charge: "charge",
  // We have no name for this one, which stops charging.
  holdcharge: "holdcharge",
};

function judge(text: string): SendOutcome {
  return unwrap(text) === "unknown"
    ? { status: "refused", detail: "evcc has no battery that it can control." }
    : SENT;
}

/** All the batteries behind evcc, as one. It has no discharge, and takes no watts. */
export function createDriver(device: EvccDevice, context: DriverContext): Driver {
  const { clock, reporter } = context;
  const api = `${device.url.replace(/\/+$/, "")}/api`;
  /** The mode that evcc was asked for and that is worth keeping up. */
  let running: string | undefined;
  let check: ModeCheck | undefined;
  let controllable: boolean | undefined;
  let askedUntilMs = Number.NEGATIVE_INFINITY;
  let feeding: AbortController | undefined;
  let fed: Promise<unknown> | undefined;

  /** What is asked for is only our request, come back. What is applied is the battery's mode. */
  const modeOf = ({ asked, applied }: Site): string | undefined => {
    const mode = own(MODES, applied);
    if (asked !== "unknown") askedUntilMs = clock.monotonic() + HAND_BACK_MS;
    else if (mode === "auto") askedUntilMs = Number.NEGATIVE_INFINITY;
    return clock.monotonic() < askedUntilMs ? mode : "auto";
  };

  const describe = (canControl: boolean): void => {
    if (canControl === controllable) return;
    controllable = canControl;
    reporter.describe({
      offers: { mode: { values: canControl ? ["auto", "charge", "hold"] : ["auto"] } },
      reports: ["soc", "flow_w"],
      pollMs: device.poll + CYCLE_MS,
    });
  };

  const reportMode = (site: Site): Report => {
    const mode = modeOf(site);
    running = site.asked;
    if (mode === undefined) return reportOf({ mode: null });
    if (check?.mode !== mode) check = new ModeCheck(mode, CHARGES_IN_HOLD, clock);
    const finding = check.observe(site.controlledFlowW);
    if (finding !== "ignored") return { state: { mode }, bridgeOnly: finding === "unproven" };
    running = undefined;
    reporter.warnOnce(`keeps discharging in the mode ${mode}. evcc may have no such mode for this battery`);
    return { state: { mode: "auto" } };
  };

  const readState = async (signal: AbortSignal): Promise<Report[]> => {
    const site = readSite(await read({ url: `${api}/state`, maxBytes: MAX_STATE_BYTES }, signal));
    if (!site) throw SENSELESS;
    describe(site.controllable);
    if (site.soc === undefined) reporter.warnOnce("has no charge level while evcc cannot read the battery");
    return [reportOf({ soc: site.soc ?? null, flow_w: site.flowW ?? null }), reportMode(site)];
  };

  const force = (mode: unknown, signal: AbortSignal): Promise<SendOutcome> =>
    command({ method: "POST", url: `${api}/batterymode/${mode}` }, signal, judge);

  describe(true);
  const poller = new Poller({ intervalMs: device.poll, quickestMs: SECOND_MS, read: readState }, context);
  const watchdog = new Watchdog(context, FEED_EVERY_MS, (mode) => {
    feeding?.abort();
    feeding = new AbortController();
    // Feeding only keeps a mode. One that has lapsed, or never arrived, takes a new request.
    if (running === mode) fed = force(mode, feeding.signal);
  });
  context.stopped.addEventListener("abort", () => feeding?.abort());

  return {
    async send({ params: { mode }, timer }, done) {
      watchdog.follow(timer);
      check = undefined;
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
