import type { BatteryMode } from "../../model/energy.js";
import { clamp } from "../numbers.js";

export interface Battery {
  capacityKwh: number;
  /** It gives out nothing below this, though it may start there. */
  floorKwh: number;
  maxChargeKw: number;
  maxDischargeKw: number;
  /** Each way. */
  efficiency: number;
  /** For each kWh that it gives out. */
  wearPerKwh: number;
  /** Its `hold` stops only the discharge, and spare sun still charges it. */
  chargesInHold?: boolean;
}

export interface BatteryCommand {
  mode: BatteryMode;
  /** Zero but for `charge` and `discharge`. */
  powerKw: number;
}

export const AUTO: BatteryCommand = { mode: "auto", powerKw: 0 };

export interface Price {
  import: number;
  export: number;
}

/** The flow that a command asks for, positive when charging. `netKw` is load less PV. */
export function wantedFlowKw(battery: Battery, { mode, powerKw }: BatteryCommand, netKw: number): number {
  if (mode === "auto") return -netKw;
  if (mode === "hold" && battery.chargesInHold) return Math.max(0, -netKw);
  return mode === "discharge" ? -powerKw : powerKw;
}

/** As much of a wanted flow as the battery can keep up for a whole slot. */
export function possibleFlowKw(battery: Battery, storedKwh: number, wantedKw: number, hours: number): number {
  const roomKw = Math.max(0, battery.capacityKwh - storedKwh) / battery.efficiency / hours;
  const stockKw = (Math.max(0, storedKwh - battery.floorKwh) * battery.efficiency) / hours;
  return clamp(wantedKw, -Math.min(battery.maxDischargeKw, stockKw), Math.min(battery.maxChargeKw, roomKw));
}

/** What a flow adds to the store, after losses. */
export function gainKwh({ efficiency }: Battery, flowKw: number, hours: number): number {
  return flowKw * hours * (flowKw > 0 ? efficiency : 1 / efficiency);
}

/** The inverse of `gainKwh`. */
export function flowForKw(
  { efficiency }: Pick<Battery, "efficiency">,
  gainedKwh: number,
  hours: number,
): number {
  return (gainedKwh / hours) * (gainedKwh > 0 ? 1 / efficiency : efficiency);
}

/** What a slot adds to the bill, with the battery's wear. */
export function slotCost(
  battery: Battery,
  price: Price,
  netKw: number,
  flowKw: number,
  hours: number,
): number {
  const gridKw = netKw + flowKw;
  const wear = flowKw < 0 ? -flowKw * battery.wearPerKwh : 0;
  return (gridKw * (gridKw > 0 ? price.import : price.export) + wear) * hours;
}

/** One slot under one command. */
export function runSlot(
  battery: Battery,
  storedKwh: number,
  command: BatteryCommand,
  { price, netKw, hours }: { price: Price; netKw: number; hours: number },
): { cost: number; storedKwh: number; flowKw: number } {
  const flowKw = possibleFlowKw(battery, storedKwh, wantedFlowKw(battery, command, netKw), hours);
  return {
    cost: slotCost(battery, price, netKw, flowKw, hours),
    storedKwh: storedKwh + gainKwh(battery, flowKw, hours),
    flowKw,
  };
}

/** What a stored kWh is worth once the known prices end: it will be used or sold, and nobody knows which. */
export function leftoverValue({ efficiency }: Battery, prices: readonly Price[]): number {
  return (
    (efficiency * prices.reduce((total, price) => total + price.import + price.export, 0)) / 2 / prices.length
  );
}
