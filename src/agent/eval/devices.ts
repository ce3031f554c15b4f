import type { Connector, DeviceCommand, DeviceListener, SendOutcome } from "../../model/connector.js";
import type { State } from "../../model/kinds.js";
import { DEVICES } from "./home.js";

/** Devices that do as they are told at once. No room warms meanwhile, so a slow model meets the same readings. */
export class SimulatedDevices implements Connector {
  private listener: DeviceListener | undefined;

  async start(listener: DeviceListener): Promise<void> {
    this.listener = listener;
    for (const [id, { state }] of Object.entries(DEVICES)) this.report(id, state);
  }

  report(device: string, state: State): void {
    this.listener?.report(device, { state });
  }

  async send(device: string, { params }: DeviceCommand): Promise<SendOutcome> {
    this.report(device, params);
    return { status: "sent" };
  }

  async stop(): Promise<void> {
    this.listener = undefined;
  }
}
