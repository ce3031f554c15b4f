import type { Connector, DeviceListener, LeaseTimer } from "../src/model/connector.js";

export interface Route {
  devices: readonly string[];
  connector: Connector;
}

/** One connector over several. `inspect` stands between all of them and the home. */
export function route(
  routes: readonly Route[],
  inspect: (listener: DeviceListener) => DeviceListener,
): Connector {
  const byDevice = new Map(routes.flatMap(({ devices, connector }) => devices.map((id) => [id, connector])));
  /** The leases that were announced while the connectors were still starting. */
  let early: Map<string, LeaseTimer | undefined> | undefined = new Map();

  return {
    async start(listener) {
      const inspected = inspect(listener);
      await Promise.all(routes.map(({ connector }) => connector.start(inspected)));
      for (const [id, timer] of early ?? []) byDevice.get(id)?.sustain?.(id, timer);
      early = undefined;
    },
    async send(id, command, done) {
      return (
        byDevice.get(id)?.send(id, command, done) ?? { status: "not_sent", detail: "It has no connector." }
      );
    },
    sustain(id, timer) {
      if (early) early.set(id, timer);
      else byDevice.get(id)?.sustain?.(id, timer);
    },
    async stop() {
      await Promise.all(routes.map(({ connector }) => connector.stop()));
    },
  };
}
