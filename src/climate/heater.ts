import type { RequestContext } from "../model/action.js";
import { CONTROLLER } from "../model/source.js";
import { type ClimateContext, readBoolean } from "./context.js";
import { needsHeat } from "./demand.js";
import { isControllers, type Members } from "./members.js";

const LEASE = { for: "15m", returnsTo: { on: false } };

export interface HeaterOrders {
  /** Undefined if it is to be off. */
  setpoint: number | undefined;
  temperature: number | undefined;
  /** How far under the setpoint it starts. */
  band?: number;
  reason: string;
  context: RequestContext;
}

/** A plug that heats. It has no thermostat of its own, so it is only ever on by a short lease that is renewed. */
export class Heater {
  /** Whether the zone is cold enough for it, as of the last `follow`. */
  isNeeded = false;
  private isWanted?: boolean;

  constructor(
    readonly id: string,
    private readonly context: ClimateContext,
    private readonly members: Members,
  ) {}

  get isOn(): boolean {
    return readBoolean(this.context.home, this.id, "on") === true;
  }

  follow({ setpoint, temperature, band, reason, context }: HeaterOrders): void {
    const { view } = this.context;
    const { engaged } = view.killSwitch();
    // A run that was under way before a reload or a crash goes on to the target.
    this.isWanted ??= view.leases(this.id).some((lease) => isControllers(lease) && !lease.owed);
    this.isNeeded =
      setpoint !== undefined &&
      temperature !== undefined &&
      needsHeat(temperature, setpoint, this.isWanted, band);
    this.isWanted = this.isNeeded && !engaged;
    if (this.isWanted) {
      this.members.want(this.id, { values: { on: true }, lease: LEASE, reason, context });
      return;
    }
    // A lease switches it off by ending, which no cap stops. Another source's lease is left to run.
    const isLeased = view
      .leases(this.id)
      .some((lease) => isControllers(lease) || lease.protective || !context.protective);
    this.members.want(this.id, isLeased || engaged ? undefined : { values: { on: false }, reason, context });
  }

  /** It goes off, since nothing will regulate it. */
  leave(): void {
    this.context.bind(CONTROLLER).endLeases(this.id);
  }
}
