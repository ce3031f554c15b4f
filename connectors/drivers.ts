import { setMaxListeners } from "node:events";
import type { Clock } from "../src/model/clock.js";
import type { Connector } from "../src/model/connector.js";
import type { Log } from "../src/model/log.js";
import type { OpenShelf } from "../src/model/shelf.js";
import type { Driver, DriverContext } from "./driver.js";
import type { BrokerLink } from "./mqtt/link.js";
import type { BrokerSettings } from "./mqtt/settings.js";
import { Reporter } from "./reporter.js";
import type { ConnectedDevice } from "./settings.js";

export type DrivenDevice = Exclude<ConnectedDevice, { connector: "home_assistant" }>;

export interface DriverOptions {
  directory: string;
  zigbeeQuirks: DriverContext["zigbeeQuirks"];
  clock: Clock;
  log: Log;
  guest?: boolean;
  shelf?: OpenShelf;
  brokerSettings(name: string | undefined): BrokerSettings | undefined;
}

/** A vendor's code is loaded only if a device uses it. */
async function createDriver(device: DrivenDevice, context: DriverContext): Promise<Driver> {
  switch (device.connector) {
    case "mqtt":
      return (await import("./mqtt/driver.js")).createDriver(device, context);
    case "http":
      return (await import("./http/driver.js")).createDriver(device, context);
    case "zigbee2mqtt":
      return (await import("./zigbee2mqtt/driver.js")).createDriver(device, context);
    case "shelly":
      return (await import("./shelly/driver.js")).createDriver(device, context);
    case "tasmota":
      return (await import("./tasmota/driver.js")).createDriver(device, context);
    case "victron":
      return (await import("./victron/driver.js")).createDriver(device, context);
    case "sonnen":
      return (await import("./sonnen/driver.js")).createDriver(device, context);
    case "evcc":
      return (await import("./evcc/driver.js")).createDriver(device, context);
  }
}

/** One connector over a driver for each device. Devices on one broker share its link. */
export function connectDrivers(
  devices: Readonly<Record<string, DrivenDevice>>,
  options: DriverOptions,
): Connector {
  const { directory, clock, log, shelf, zigbeeQuirks } = options;
  const drivers = new Map<string, Driver>();
  const links = new Map<string | undefined, BrokerLink>();
  const things = new Map<string, unknown>();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);

  const broker = async (name: string | undefined): Promise<BrokerLink> => {
    const { openBroker } = await import("./mqtt/link.js");
    const settings = options.brokerSettings(name);
    if (!settings) throw new Error(`The config has no broker ${name ?? 'under "mqtt"'}.`);
    const link = links.get(name) ?? openBroker(settings, options);
    links.set(name, link);
    return link;
  };
  const shared = <Thing>(key: string, create: () => Thing): Thing => {
    if (!things.has(key)) things.set(key, create());
    return things.get(key) as Thing;
  };

  return {
    async start(listener) {
      const common = { directory, zigbeeQuirks, clock, log, shelf, broker, shared, stopped: stopping.signal };
      await Promise.all(
        Object.entries(devices).map(async ([id, device]) => {
          drivers.set(
            id,
            await createDriver(device, { ...common, reporter: new Reporter(id, listener, log) }),
          );
        }),
      );
    },
    async send(id, command, done) {
      const driver = stopping.signal.aborted ? undefined : drivers.get(id);
      return driver?.send(command, done) ?? { status: "not_sent", detail: "Its connector is not running." };
    },
    sustain: (id, timer) => drivers.get(id)?.sustain?.(timer),
    async stop() {
      stopping.abort();
      await Promise.all([...links.values()].map((link) => link.close()));
    },
  };
}
