/** The values of Venus OS that we use, under `N|R|W/PORTAL/`. The `+` is the instance of a Multi RS. */
export const PATHS = {
  soc: "system/0/Dc/Battery/Soc",
  flowW: "system/0/Dc/Battery/Power",
  solarW: "system/0/Dc/Pv/Power",
  scheduledCharge: "system/0/Control/ScheduledCharge",
  loadShedding: "system/0/LoadShedding/Active",
  dynamicEss: "settings/0/Settings/DynamicEss/Mode",

  reserve: "settings/0/Settings/CGwacs/BatteryLife/MinimumSocLimit",
  batteryLife: "settings/0/Settings/CGwacs/BatteryLife/State",
  essMode: "settings/0/Settings/CGwacs/Hub4Mode",
  forceCharge: "hub4/0/Overrides/ForceCharge",
  gridSetpointW: "hub4/0/Overrides/Setpoint",
  maxDischargeW: "hub4/0/Overrides/MaxDischargePower",

  rsReserve: "acsystem/+/Settings/Ess/MinimumSocLimit",
  rsEssMode: "acsystem/+/Settings/Ess/Mode",
  rsSetpointW: "acsystem/+/Ess/InverterPowerSetpoint",
  rsUsesSetpoint: "acsystem/+/Ess/UseInverterPowerSetpoint",
} as const;

export type Name = keyof typeof PATHS;
/** `null` is a value that is not set. */
export type Values = Partial<Record<Name, number | null>>;
