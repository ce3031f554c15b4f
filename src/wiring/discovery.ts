import type { DeviceFault, Search } from "../../connectors/definition.js";
import { type Find, type FoundDevice, listenFor } from "../../connectors/found.js";
import { type BrokerLink, openBroker } from "../../connectors/mqtt/link.js";
import type { BrokerSettings } from "../../connectors/mqtt/settings.js";
import { addressOf, CONNECTORS, definitionOf, devicesOf } from "../../connectors/settings.js";
import type { Cancel } from "../model/clock.js";
import type { Report } from "../model/connector.js";
import { SECOND_MS } from "../model/duration.js";
import { messageOf } from "../model/errors.js";
import { HomeBroker } from "./broker.js";
import { rowsOf, wireConnectors } from "./connectors.js";
import type { Core } from "./service.js";
import type { Settings } from "./settings.js";

// What `discover`, `doctor` and the app's search need of the connectors. Nothing here can command a device.

export type { Find, FoundDevice };
export type Surroundings = Pick<Core, "directory" | "settings" | "clock" | "log">;

/** Zigbee2MQTT and Tasmota try their broker again about this often. */
export const REJOIN_MS = 12 * SECOND_MS;
const ANSWER_WITHIN_MS = 20 * SECOND_MS;

async function withLink<Outcome>(
  broker: BrokerSettings,
  { directory, clock, log }: Surroundings,
  withinMs: number,
  use: (link: BrokerLink) => Promise<Outcome>,
): Promise<Outcome> {
  const link = openBroker(broker, { directory, log, guest: true });
  let cancel: Cancel | undefined;
  const silence = new Promise((_, fail) => {
    cancel = clock.after(withinMs, () => fail(new Error("The broker does not answer.")));
  });
  try {
    await Promise.race([link.ready(), silence]);
    return await use(link);
  } finally {
    cancel?.();
    await link.close();
  }
}

export function reachBroker(broker: BrokerSettings, around: Surroundings, withinMs: number): Promise<void> {
  return withLink(broker, around, withinMs, async () => {});
}

/** With no daemon there is no embedded broker, so it runs for as long as `use` does. */
export async function withEmbeddedBroker<Outcome>(
  { settings, log, directory }: Surroundings,
  use: () => Promise<Outcome>,
): Promise<Outcome> {
  const broker = new HomeBroker(log);
  await broker.follow(settings, directory);
  try {
    return await use();
  } finally {
    await broker.stop();
  }
}

export interface SearchOptions extends Pick<Search, "mdns" | "baseTopic"> {
  /** The embedded broker has only just started, and its devices have yet to come back. */
  freshBroker: boolean;
}

/** One search for each place that the config names. Each fails by itself. */
function searches(around: Surroundings, options: SearchOptions): Promise<Find[]>[] {
  const { settings, clock, directory } = around;
  const search: Search = { ...options, clock, rows: (table) => rowsOf(directory, table) };
  const definitions = [...CONNECTORS.values()];
  const onBroker = (broker: BrokerSettings, name?: string): Promise<Find[]> =>
    withLink(broker, around, ANSWER_WITHIN_MS, async (link) => {
      if (options.freshBroker && "embedded" in broker) await listenFor(clock, REJOIN_MS);
      const lists = await Promise.all(definitions.map((one) => one.findOnBroker?.(search, link) ?? []));
      return lists
        .flat()
        .map((found) =>
          name && "entry" in found ? { ...found, entry: { ...found.entry, broker: name } } : found,
        );
    });
  return [
    ...(settings.mqtt ? [onBroker(settings.mqtt)] : []),
    ...Object.entries(settings.brokers).map(([name, broker]) => onBroker(broker, name)),
    ...definitions.flatMap(
      (one) => one.find?.(search, settings, AbortSignal.timeout(ANSWER_WITHIN_MS)) ?? [],
    ),
  ];
}

export interface Findings {
  found: Find[];
  /** Why each place that could not be searched could not. */
  faults: string[];
}

/** Undefined if there is nowhere to look. */
export async function searchAll(around: Surroundings, options: SearchOptions): Promise<Findings | undefined> {
  const results = await Promise.allSettled(searches(around, options));
  if (results.length === 0) return undefined;
  return {
    found: results.flatMap((result) => (result.status === "fulfilled" ? result.value : [])),
    faults: results.flatMap((result) => (result.status === "rejected" ? messageOf(result.reason) : [])),
  };
}

/** What only a server knows to be wrong with the config's devices, so that `check` cannot find it. */
export async function askDeviceFaults(
  { settings }: Surroundings,
  name: string,
  withinMs: number = ANSWER_WITHIN_MS,
): Promise<DeviceFault[]> {
  return (
    CONNECTORS.get(name)?.server?.deviceFaults(
      settings,
      devicesOf(name, settings),
      AbortSignal.timeout(withinMs),
    ) ?? []
  );
}

/** What an entry stands for. A found one is already configured if its first address is among the config's. */
export function addressesOf(entry: FoundDevice["entry"]): string[] {
  return (
    definitionOf(entry)
      .parts?.(entry)
      .filter((part) => typeof part === "string") ?? [addressOf(entry)]
  );
}

export interface Hearing {
  /** Left out if it is not there. */
  state?: Record<string, unknown>;
  /** What its connector said of it. */
  trouble?: string;
}

/** Listens to some devices until each has reported, or the time is up. */
export async function hearDevices(
  around: Surroundings,
  devices: Settings["devices"],
  waitMs: number,
): Promise<Map<string, Hearing>> {
  const hearings = new Map<string, Hearing>(Object.keys(devices).map((id) => [id, {}]));
  if (hearings.size === 0) return hearings;
  const note = (id: string, news: Hearing): void => {
    Object.assign(hearings.get(id) ?? {}, news);
  };
  // A connector's warning on a device starts with that device's id.
  const warn = (said: unknown): void => note(String(said).split(" ", 1)[0] ?? "", { trouble: String(said) });
  const connector = await wireConnectors(
    { ...around, settings: { ...around.settings, devices }, log: { ...around.log, warn } },
    { guest: true },
  );
  let cancel: Cancel | undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      cancel = around.clock.after(waitMs, resolve);
      const report = (id: string, { state }: Report): void => {
        if (Object.keys(state).length > 0) note(id, { state: { ...hearings.get(id)?.state, ...state } });
        if ([...hearings.values()].every((hearing) => hearing.state)) resolve();
      };
      const lost = (id: string): void => note(id, { state: undefined });
      connector.start({ report, lost, reachable() {}, describe() {} }).catch(reject);
    });
    return structuredClone(hearings);
  } finally {
    cancel?.();
    await connector.stop();
  }
}
