import type { DashboardContext } from "./context.js";
import { asState, button, type Group, shows, showsWhether } from "./discovery.js";

/** The status, and the two ways to hold the house back. Each is a button, because a switch would promise a way back. */
export function oversightGroup({ view, fault }: DashboardContext, lastRequest: string | undefined): Group {
  const { engaged } = view.killSwitch();
  return {
    entities: {
      status: {
        ...{ platform: "sensor", name: "Status", device_class: "enum" },
        options: ["running", "stopped", "fault"],
        ...shows("status"),
      },
      waiting: { platform: "sensor", name: "Waiting approvals", ...shows("waiting") },
      engaged: { platform: "binary_sensor", name: "Kill switch", ...showsWhether("engaged") },
      engage: button("Engage kill switch", "engage"),
      paused: { platform: "binary_sensor", name: "Agents paused", ...showsWhether("paused") },
      pause: button("Pause agents", "pause"),
      last_request: { platform: "sensor", name: "Last request", ...shows("last_request") },
    },
    state: {
      status: fault() ? "fault" : engaged ? "stopped" : "running",
      engaged,
      waiting: view.approvals().length,
      paused: view.agentPause().paused,
      last_request: lastRequest && asState(lastRequest),
    },
  };
}
