import type { RunningBroker } from "../../connectors/embedded-broker/broker.js";
import type { Log } from "../model/log.js";
import { commandTopicTest } from "./connectors.js";
import type { Service } from "./service.js";
import type { Settings } from "./settings.js";

export function wireBroker(settings: Settings, log: Log, directory: string): Service {
  const { mqtt } = settings;
  if (!mqtt || !("embedded" in mqtt)) return {};
  let broker: RunningBroker | undefined;
  return {
    async start() {
      const { startBroker } = await import("../../connectors/embedded-broker/broker.js");
      broker = await startBroker(mqtt, commandTopicTest(settings, directory), log);
    },
    stop: () => broker?.stop(),
  };
}
