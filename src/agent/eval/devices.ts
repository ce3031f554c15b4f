import type { Connector, DeviceCommand, DeviceListener, SendOutcome } from "../../model/connector.js";
import type { State } from "../../model/kinds.js";

/** What stands behind the devices: fixed readings, or a house with physics. */
export interface Simulation {
  ids(): string[];
  state(id: string): State;
  apply(id: string, params: State): void;
}

/** Devices that keep what they are given, so that a slow model meets the same readings as a quick one. */
export function fixedDevices(first: Readonly<Record<string, State>>): Simulation {
  const states = structuredClone(first);
  return {
    ids: () => Object.keys(states),
    state: (id) => ({ ...states[id] }),
    apply: (id, params) => Object.assign(states[id] ?? {}, params),
  };
}

/** Connects simulated devices, which do as they are told at once. */
export class SimulatedDevices implements Connector {
  private listener: DeviceListener | undefined;

  constructor(private readonly simulation: Simulation) {}

  async start(listener: DeviceListener): Promise<void> {
    this.listener = listener;
    this.report();
  }

  report(ids: readonly string[] = this.simulation.ids()): void {
    for (const id of ids) this.listener?.report(id, { state: this.simulation.state(id) });
  }

  async send(device: string, { params }: DeviceCommand): Promise<SendOutcome> {
    this.simulation.apply(device, params);
    this.report([device]);
    return { status: "sent" };
  }

  async stop(): Promise<void> {
    this.listener = undefined;
  }
}
