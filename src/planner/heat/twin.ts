import type { PlainSlot } from "./band.js";
import { holdAt, type ThermalModel, type Warmth } from "./model.js";

/** A zone's double, which has always kept to its plain week. The saving is measured against it. */
export class Twin {
  /**
   * How much more heat the zone holds than its twin, in kW for a quarter-hour. It is not kept in degrees, since a new
   * model may find the walls heavier, and would then give back heat that nobody bought.
   */
  private lead: Warmth = { air: 0, walls: 0 };

  /**
   * How much more the twin drew in a slot. Both sides are the model's, so that its errors cancel and are not taken for a
   * saving. Ask once for each slot, in order.
   */
  follow(
    model: ThermalModel,
    warmth: Warmth,
    slot: PlainSlot,
    { setpoint, planned }: { setpoint?: number; planned?: boolean },
  ): number {
    const { fullKw = 0, atFull, toWalls, wallsFollow } = model;
    const airHolds = fullKw / Math.abs(atFull);
    const wallsHold = wallsFollow > 0 ? (airHolds * toWalls) / wallsFollow : airHolds;
    const behind = {
      air: warmth.air - this.lead.air / airHolds,
      walls: warmth.walls - this.lead.walls / wallsHold,
    };
    const steered = holdAt(model, warmth, slot, setpoint);
    const twin = holdAt(model, behind, slot, planned ? slot.setpoint : setpoint);
    this.lead = { air: (steered.air - twin.air) * airHolds, walls: (steered.walls - twin.walls) * wallsHold };
    return (twin.share - steered.share) * fullKw;
  }

  /** For a slot that cannot be followed. Heat from before a gap would otherwise be counted days later. */
  level(): void {
    this.lead = { air: 0, walls: 0 };
  }
}
