import { PLANS } from "../climate/house.js";
import { PastPlans } from "../climate/past-plans.js";
import { declareDevices } from "../home/devices.js";
import { subjectKey } from "../model/allowance.js";
import { type ClimateSections, zonesOf } from "../model/climate.js";
import { DAY_MS } from "../model/duration.js";
import type { EnergyView } from "../model/energy.js";
import type { EstimateCost } from "../model/handler.js";
import { mapValues, own } from "../model/json.js";
import { gridChargeCost } from "../planner/cost.js";
import { type Replay, type ReplayOptions, replay } from "../rules/replay/replay.js";
import type { OpenSandbox } from "../rules/replay/sandbox.js";
import { summariseDraft } from "../rules/replay/summary.js";
import type { Rule } from "../rules/rule.js";
import type { Store } from "../store/store.js";
import { type ClimateService, wireClimate } from "./climate.js";
import { createCore } from "./core.js";
import { silentLog } from "./log.js";
import { wirePlanner } from "./planner.js";
import type { Core } from "./service.js";
import { replayWeather } from "./weather.js";

const DRAFT_PERIOD_MS = 7 * DAY_MS;
/** A draft is replayed inside the daemon. Neither one that runs every second nor a long record may fill its memory. */
const DRAFT_LIMITS = { maxRequests: 5000, maxRecord: { rows: 10_000, bytes: 8e6 } };

/** A home's files and its record, from a running daemon or from the disk. */
export interface ReplayedHome
  extends Pick<Core, "settings" | "policyTable" | "audit" | "history" | "keyValues"> {
  prices(sandbox: Core): Promise<Pick<EnergyView, "factsAt">>;
}

/** With no daemon to ask, a planner that is never started reads the prices that one has stored. */
export function storedPrices({
  keyValues,
  history,
}: Pick<Core, "keyValues" | "history">): ReplayedHome["prices"] {
  return async (sandbox) => (await wirePlanner({ ...sandbox, keyValues, history })).energy;
}

/** Most reports start nothing, and a turn of the event loop for each would be much of a replay's time. */
async function settle(store: Store): Promise<void> {
  // From inside a promise's continuation, the next tick comes once no other continuation is left.
  await Promise.resolve();
  await new Promise((resolve) => process.nextTick(resolve));
  if (store.committer.busy) await store.idle();
}

function sandboxOf({ settings, policyTable, prices, keyValues }: ReplayedHome): OpenSandbox {
  return async ({ clock, connector, variables, handlers }) => {
    const asTheyWere = mapValues(settings.variables, (variable, id) => ({
      ...variable,
      initial: own(variables, id) ?? variable.initial,
    }));
    // History keeps no repeats, so it cannot tell a value's age. It says when each became unknown.
    const devices = mapValues(settings.devices, (device) => ({ ...device, max_age: "never" as const }));
    let climate: ClimateService | undefined;
    const owned = createCore({
      directory: "",
      dataDirectory: "",
      inMemory: true,
      unrecorded: true,
      settings: { ...settings, devices, variables: asTheyWere },
      policy: policyTable(),
      connector,
      clock,
      log: silentLog,
      services: () => [...(climate ? [climate] : []), { handlers, estimateCost }],
    });
    const { core } = owned;
    const energy = await prices(core);
    const battery = settings.energy?.battery;
    const estimateCost: EstimateCost = gridChargeCost(
      (atMs) => energy.factsAt(atMs).price,
      (device) => (battery && device === battery.device ? battery.max_charge_w : undefined),
    );
    const weather = await replayWeather(core, keyValues);
    await owned.start();
    await weather.start?.();
    await owned.connect();
    const plans = new PastPlans(keyValues("climate.past_plans")).at(clock.now());
    core.keyValues("climate.plans").put(PLANS, plans);
    const stopRooms = (): void => {
      void climate?.stop?.();
      climate = undefined;
    };
    const startRooms = (): void => {
      stopRooms();
      climate = wireClimate(core);
      void climate.start?.();
    };
    return {
      ...core,
      energy,
      weather: weather.facts,
      startRooms,
      stopRooms,
      redoAllowance(change) {
        if (change.event === "declined") return;
        const { allowance } = change;
        const untilMs = owned.store.audit.timeline.toSteady(Date.parse(allowance.until));
        const record = change.event === "accepted" ? { allowance, basis: change.basis, untilMs } : undefined;
        core.keyValues("allowances").putLater(subjectKey(allowance), record);
      },
      settle: () => settle(owned.store),
      isWriting: () => owned.store.committer.busy,
      async stop() {
        await weather.stop?.();
        await owned.stop();
      },
    };
  };
}

function devicesOfRooms(sections: ClimateSections): string[] {
  return [
    ...Object.values(zonesOf(sections)).flatMap(({ thermostats, sensor, windows }) =>
      [...thermostats, ...windows, sensor ?? []].flat(),
    ),
    ...(sections.climate.presence?.devices ?? []).map((entry) => entry.split(".")[0] ?? ""),
  ];
}

export function replayHome(
  home: ReplayedHome,
  rules: readonly Rule[],
  period: Pick<ReplayOptions, "fromMs" | "toMs" | "maxRequests" | "maxRecord">,
): Promise<Replay> {
  const { settings, audit, history, keyValues } = home;
  const terms = keyValues("rehearsals").entries();
  return replay({
    ...{ ...period, rules, audit, history },
    devices: declareDevices(settings),
    timeZone: settings.timezone,
    location: settings.location,
    thermometer: settings.weather?.outdoor?.device,
    readByRooms: devicesOfRooms(settings),
    staleAfterMs: (device) => own(settings.devices, device)?.stale_after,
    rehearsalEnds: new Map(terms.map(([action, { untilMs }]) => [action, untilMs])),
    openSandbox: sandboxOf(home),
  });
}

/** What the last week would have been like with one rule more, in a few sentences. */
export async function replayDraft(
  home: ReplayedHome,
  rules: readonly Rule[],
  draft: Rule,
  toMs: number,
): Promise<string> {
  const period = { fromMs: toMs - DRAFT_PERIOD_MS, toMs, ...DRAFT_LIMITS };
  return summariseDraft(await replayHome(home, [...rules, draft], period), draft.id);
}
