import { setMaxListeners } from "node:events";
import type { Connector, DeviceListener, LeaseTimer } from "../src/model/connector.js";
import type { Driver, DriverContext } from "./driver.js";
import type { BrokerLink } from "./mqtt/link.js";
import type { Outage } from "./outage.js";
import { Reporter } from "./reporter.js";
import { type Connections, definitionOf, failsSafe } from "./settings.js";

export interface DriverOptions
  extends Pick<DriverContext, "directory" | "rows" | "clock" | "log" | "keyValues"> {
  guest?: boolean;
  /** Stands between the drivers and the home. */
  inspect(listener: DeviceListener): DeviceListener;
}

/** One connector over a driver for each device. Devices on one broker share its link. */
export function connectDrivers(config: Connections, options: DriverOptions): Connector {
  const { directory, clock, log, keyValues, rows } = options;
  const drivers = new Map<string, Driver>();
  const links = new Map<string | undefined, BrokerLink>();
  const outages = new Set<Outage>();
  const watchLink = (outage: Outage): void => void outages.add(outage);
  const things = new Map<string, unknown>();
  /** The leases that were announced before their drivers were made. */
  const early = new Map<string, LeaseTimer | undefined>();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);

  const broker = async (name: string | undefined): Promise<BrokerLink> => {
    const { openBroker } = await import("./mqtt/link.js");
    const settings = name === undefined ? config.mqtt : config.brokers[name];
    if (!settings) throw new Error(`The config has no broker ${name ?? 'under "mqtt"'}.`);
    const link = links.get(name) ?? openBroker(settings, options);
    links.set(name, link);
    watchLink(link.outage);
    return link;
  };
  const shared = <Thing>(key: string, create: () => Thing): Thing => {
    if (!things.has(key)) things.set(key, create());
    return things.get(key) as Thing;
  };

  return {
    async start(listener) {
      const common = {
        directory,
        rows,
        clock,
        log,
        keyValues,
        broker,
        watchLink,
        shared,
        stopped: stopping.signal,
      };
      const inspected = options.inspect(listener);
      // All code is loaded first, so that the devices of a shared link have joined it before it can answer.
      const loaded = await Promise.all(
        Object.entries(config.devices).map(async ([id, device]) => ({
          id,
          device,
          code: await definitionOf(device).load(),
        })),
      );
      await Promise.all(
        loaded.map(async ({ id, device, code }) => {
          const reporter = new Reporter(id, inspected, log, failsSafe(device));
          const driver = await code.createDriver(device, { ...common, reporter }, config);
          drivers.set(id, driver);
          if (early.has(id)) driver.sustain?.(early.get(id));
        }),
      );
    },
    async send(id, command, done) {
      const driver = stopping.signal.aborted ? undefined : drivers.get(id);
      return driver?.send(command, done) ?? { status: "not_sent", detail: "Its connector is not running." };
    },
    sustain(id, timer) {
      if (drivers.has(id)) drivers.get(id)?.sustain?.(timer);
      else early.set(id, timer);
    },
    lostLinks: () => [...outages].flatMap(({ loss }) => loss ?? []),
    async stop() {
      stopping.abort();
      await Promise.all([...links.values()].map((link) => link.close()));
    },
  };
}
