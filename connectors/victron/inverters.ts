import type { Name, Values } from "./paths.js";

/** How one family of inverters is steered. */
export interface Inverter {
  reserve: Name;
  /** The values that make up its mode. Unlike the settings, they are not stored. */
  overrides: readonly Name[];
  /** The forced modes that are known to end by themselves once they are no longer fed. */
  lapsing: readonly string[];
  /** In the order in which they are written. */
  overridesFor(mode: unknown, values: Values): Values;
  /** Undefined for overrides that are none of our modes: half of a command, or another controller's. */
  modeOf(values: Values): string | undefined;
  /** The ESS setting that makes it ignore the overrides, if one does. */
  deafness(values: Values): string | undefined;
}

const KEEP_CHARGED = '"Keep batteries charged"';
const EXTERNAL_CONTROL = "External control";
/** What Venus OS asks of a Multi RS for its own scheduled charge. The inverter keeps to its limits. */
const RS_CHARGE_W = 15_000;

/** To hold, the inverter may take from the DC side only what the panels give to it. */
function solarShareW({ solarW }: Values): number {
  return Math.max(1, Math.round(solarW ?? 0));
}

/** A MultiPlus or Quattro with the ESS assistant. */
export const VE_BUS: Inverter = {
  reserve: "reserve",
  overrides: ["forceCharge", "gridSetpointW", "maxDischargeW"],
  lapsing: ["charge"],
  overridesFor(mode, values) {
    if (mode === "hold") return { forceCharge: 0, gridSetpointW: 0, maxDischargeW: solarShareW(values) };
    // A scheduled charge owns the other two, and clearing them could cut it short.
    if (values.scheduledCharge) return { gridSetpointW: null };
    return { forceCharge: mode === "charge" ? 1 : 0, gridSetpointW: null, maxDischargeW: -1 };
  },
  modeOf({ forceCharge, gridSetpointW, maxDischargeW, scheduledCharge }) {
    if (scheduledCharge) return gridSetpointW === null ? "auto" : undefined;
    const limited = (maxDischargeW ?? -1) >= 0;
    if (gridSetpointW === null && !limited) return forceCharge ? "charge" : "auto";
    return gridSetpointW === 0 && limited && !forceCharge ? "hold" : undefined;
  },
  deafness({ essMode, batteryLife }) {
    if (essMode === 3) return EXTERNAL_CONTROL;
    return batteryLife === 9 ? KEEP_CHARGED : undefined;
  },
};

/** It runs ESS by itself, and ignores the overrides and the reserve of the other family. */
export const MULTI_RS: Inverter = {
  reserve: "rsReserve",
  overrides: ["rsSetpointW", "rsUsesSetpoint"],
  lapsing: [],
  overridesFor(mode, values) {
    if (mode === "auto") return values.scheduledCharge ? {} : { rsUsesSetpoint: 0 };
    return { rsSetpointW: mode === "charge" ? RS_CHARGE_W : -solarShareW(values), rsUsesSetpoint: 1 };
  },
  modeOf({ rsUsesSetpoint, rsSetpointW, scheduledCharge }) {
    if (scheduledCharge || !rsUsesSetpoint) return "auto";
    if (typeof rsSetpointW !== "number") return undefined;
    return rsSetpointW > 0 ? "charge" : "hold";
  },
  deafness({ rsEssMode }) {
    if (rsEssMode === 3) return EXTERNAL_CONTROL;
    return rsEssMode === 2 ? KEEP_CHARGED : undefined;
  },
};

/** What would overwrite or ignore our overrides. The controllers of Venus OS rewrite them every 5 s. */
export function rivalOf(inverter: Inverter, values: Values): string | undefined {
  if (values.dynamicEss) return "Dynamic ESS";
  if (values.scheduledCharge) return "A scheduled charge";
  return values.loadShedding ? "Load shedding" : inverter.deafness(values);
}
