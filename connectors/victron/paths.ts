/** The values of Venus OS that we use, under `N|R|W/PORTAL/`. */
export const PATHS = {
  soc: "system/0/Dc/Battery/Soc",
  flowW: "system/0/Dc/Battery/Power",
  solarW: "system/0/Dc/Pv/Power",
  reserve: "settings/0/Settings/CGwacs/BatteryLife/MinimumSocLimit",
  essMode: "settings/0/Settings/CGwacs/Hub4Mode",
  dynamicEss: "settings/0/Settings/DynamicEss/Mode",
  forceCharge: "hub4/0/Overrides/ForceCharge",
  gridSetpointW: "hub4/0/Overrides/Setpoint",
  maxDischargeW: "hub4/0/Overrides/MaxDischargePower",
} as const;

export type Name = keyof typeof PATHS;
/** `null` is a value that is not set. */
export type Values = Partial<Record<Name, number | null>>;

export const OVERRIDES: readonly Name[] = ["forceCharge", "gridSetpointW", "maxDischargeW"];

const EXTERNAL_CONTROL = 3;

/** The overrides for a mode. Unlike the settings, they are not stored, so none outlives a reboot. */
export function overridesFor(mode: unknown, { solarW }: Values): Values {
  // To hold, the inverter may take from the DC side only what the panels give to it.
  if (mode === "hold")
    return { forceCharge: 0, gridSetpointW: 0, maxDischargeW: Math.max(1, Math.round(solarW ?? 0)) };
  return { forceCharge: mode === "charge" ? 1 : 0, gridSetpointW: null, maxDischargeW: -1 };
}

/** Undefined for overrides that are none of our modes: half of a command, or another controller's. */
export function modeOf({ forceCharge, gridSetpointW, maxDischargeW }: Values): string | undefined {
  const limited = (maxDischargeW ?? -1) >= 0;
  if (gridSetpointW === null && !limited) return forceCharge ? "charge" : "auto";
  return gridSetpointW === 0 && limited && !forceCharge ? "hold" : undefined;
}

/** What would overwrite or ignore our overrides. */
export function rivalOf({ dynamicEss, essMode }: Values): string | undefined {
  if (dynamicEss) return "Dynamic ESS";
  return essMode === EXTERNAL_CONTROL ? "External control" : undefined;
}
