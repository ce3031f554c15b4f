import { declareDevices } from "../home/devices.js";
import { DAY_MS } from "../model/duration.js";
import type { EnergyView } from "../model/energy.js";
import { mapValues, own } from "../model/json.js";
import { type Replay, replay } from "../rules/replay/replay.js";
import type { OpenSandbox } from "../rules/replay/sandbox.js";
import { summariseDraft } from "../rules/replay/summary.js";
import type { Rule } from "../rules/rule.js";
import { createCore } from "./core.js";
import { silentLog } from "./log.js";
import type { Core } from "./part.js";

const DRAFT_PERIOD_MS = 7 * DAY_MS;
/** A draft is replayed inside the daemon, and one that runs every second must not fill its memory. */
const DRAFT_MAX_REQUESTS = 20_000;

/** A home's files and its record, from a running daemon or from the disk. */
export interface ReplayedHome extends Pick<Core, "settings" | "policyTable" | "audit" | "history" | "shelf"> {
  clock: Pick<Core["clock"], "now">;
  energy: Pick<EnergyView, "factsAt">;
}

function sandboxOf({ settings, policyTable }: ReplayedHome): OpenSandbox {
  return async ({ clock, connector, variables }) => {
    const asTheyWere = mapValues(settings.variables, (variable, id) => ({
      ...variable,
      initial: own(variables, id) ?? variable.initial,
    }));
    const owned = createCore({
      directory: "",
      dataDirectory: "",
      inMemory: true,
      settings: { ...settings, variables: asTheyWere },
      policy: policyTable(),
      connector,
      clock,
      log: silentLog,
    });
    await owned.start();
    await owned.connect();
    return { ...owned.core, settle: () => owned.store.idle(), stop: () => owned.stop() };
  };
}

export function replayHome(
  home: ReplayedHome,
  rules: readonly Rule[],
  period: { fromMs: number; toMs: number; maxRequests?: number },
): Promise<Replay> {
  const { settings, audit, history, energy, shelf } = home;
  const terms = shelf<{ untilMs: number }>("rehearsals").entries();
  return replay({
    ...{ ...period, rules, audit, history, energy },
    devices: declareDevices(settings),
    timeZone: settings.timezone,
    location: settings.location,
    staleAfterMs: (device) => own(settings.devices, device)?.stale_after,
    rehearsalEnds: new Map(terms.map(([action, { untilMs }]) => [action, untilMs])),
    openSandbox: sandboxOf(home),
  });
}

/** What the last week would have been like with one rule more, in a few sentences. */
export async function replayDraft(home: ReplayedHome, rules: readonly Rule[], draft: Rule): Promise<string> {
  const toMs = home.clock.now();
  const period = { fromMs: toMs - DRAFT_PERIOD_MS, toMs, maxRequests: DRAFT_MAX_REQUESTS };
  return summariseDraft(await replayHome(home, [...rules, draft], period), draft.id);
}
