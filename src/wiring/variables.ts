import type { Connector, DeviceListener } from "../model/connector.js";
import type { HomeView, VariableSettings } from "../model/device.js";

/** Adds the house variables to a connector. Each is a device that always does as it is told. */
export function withVariables(
  connector: Connector,
  variables: Readonly<Record<string, VariableSettings>>,
  home: HomeView,
): Connector {
  let listener: DeviceListener | undefined;
  return {
    start(startListener) {
      listener = startListener;
      for (const [id, { initial }] of Object.entries(variables)) {
        listener.report(id, { state: { value: home.device(id)?.state.value ?? initial }, retained: true });
      }
      return connector.start(listener);
    },
    async send(device, command, done) {
      if (!Object.hasOwn(variables, device)) return connector.send(device, command, done);
      listener?.report(device, { state: command.params });
      return { status: "sent" };
    },
    sustain(device, timer) {
      if (!Object.hasOwn(variables, device)) connector.sustain?.(device, timer);
    },
    stop: () => connector.stop(),
  };
}
