import { own } from "../../model/json.js";

export const TIME_ROLES = ["start", "date", "end"] as const;
export const FLOW_ROLES = [
  "load",
  "pv",
  "import",
  "export",
  "grid",
  "charge",
  "discharge",
  "battery",
] as const;
export const PRICE_ROLES = ["import_price", "export_price"] as const;
export const ROLES = [...TIME_ROLES, ...FLOW_ROLES, ...PRICE_ROLES] as const;
export type FlowRole = (typeof FLOW_ROLES)[number];
export type PriceRole = (typeof PRICE_ROLES)[number];
export type Role = (typeof ROLES)[number];

/** Our own names. Beside one of these, no other column can have its role. */
const OWN_NAMES: Readonly<Record<string, Role>> = {
  start: "start",
  loadkw: "load",
  pvkw: "pv",
  importprice: "import_price",
  exportprice: "export_price",
};

/** What suppliers and inverters call each column, less its unit, its spaces and the `FILLERS`. */
const NAMES: Readonly<Record<Role, string>> = {
  start:
    "start starttime startdate startdatetime time datetime dateandtime timestamp from validfrom startsat readdate beginn von zeit uhrzeit zeitstempel zeitpunkt datumunduhrzeit datumuhrzeit",
  date: "date day datum",
  end: "end endtime enddate enddatetime to until validto readdateandendtime ende bis",
  load: "load consumption consumed usage use used demand home house homeload houseload homeusage homeconsumption houseconsumption verbrauch hausverbrauch",
  pv: "pv solar production produced generation generated yield pvproduction pvgeneration pvyield solarproduction solargeneration erzeugung pverzeugung ertrag",
  import:
    "import imported gridimport importedfromgrid importfromgrid fromgrid purchased gridconsumption bezug netzbezug vomnetzbezogen",
  export:
    "export exported gridexport exportedtogrid exporttogrid togrid feed gridfeed einspeisung netzeinspeisung insnetzeingespeist",
  grid: "grid net netusage netconsumption",
  charge: "charge charged batterycharge tobattery storedbatteries storedacbatteries batteriegespeichert",
  discharge:
    "discharge discharged batterydischarge frombattery dischargedfrombatteries dischargedfromacbatteries ausbatteriebezogen",
  battery: "battery powerwall",
  import_price:
    "importprice price rate unitrate importrate buyprice spotprice incvat preis strompreis arbeitspreis",
  export_price: "exportprice exportrate sellprice feedprice feedtariff",
};
const ROLE_BY_NAME = new Map(ROLES.flatMap((role) => NAMES[role].split(" ").map((name) => [name, role])));
/** `t1` and `t2` are a meter's registers for two rates. */
const FILLERS =
  /^(energy|power|electricity|active|total|mean|average|value|interval|period|local|utc|gmt|in|per|energie|leistung|gesamt|t[1-4])$/;

export interface FlowUnit {
  name: string;
  /** To kW or kWh. */
  factor: number;
  isEnergy: boolean;
}

const FLOW_UNITS: Readonly<Record<string, FlowUnit>> = {
  w: { name: "W", factor: 0.001, isEnergy: false },
  kw: { name: "kW", factor: 1, isEnergy: false },
  wh: { name: "Wh", factor: 0.001, isEnergy: true },
  kwh: { name: "kWh", factor: 1, isEnergy: true },
  mwh: { name: "MWh", factor: 1000, isEnergy: true },
};
const HUNDREDTHS = /^(c|ct|cents?|p|pence|öre|øre|ore|rp|¢)$/;
const CURRENCIES = /^(eur|euro|gbp|usd|aud|nzd|cad|chf|sek|nok|dkk|pln|czk|kr)$/;

/** A unit is one word, also in `loadkWh` and `k Wh`. */
function wordsOf(heading: string): string[] {
  const spaced = heading
    .replace(/\bk[ _]wh?\b/i, (unit) => unit.replace(/[ _]/, ""))
    .replace(/(?<=[a-z]{2})(?=[kKM]?Wh?$)(?<![kKM])/, " ");
  return spaced.toLowerCase().match(/[\p{L}\d¢]+/gu) ?? [];
}

export function ownRoleOf(heading: string): Role | undefined {
  return own(OWN_NAMES, heading.toLowerCase().replace(/[^a-z0-9]/g, ""));
}

export function roleOf(heading: string): Role | undefined {
  const isNoise = (word: string): boolean =>
    [FILLERS, HUNDREDTHS, CURRENCIES].some((pattern) => pattern.test(word)) || word in FLOW_UNITS;
  const name = wordsOf(heading).filter((word) => !isNoise(word));
  return ownRoleOf(heading) ?? ROLE_BY_NAME.get(name.join(""));
}

export function isRegister(heading: string): boolean {
  return wordsOf(heading).some((word) => /^t[1-4]$/.test(word));
}

export function isUtc(heading: string): boolean {
  return /(utc|gmt)(?![+-])/i.test(heading);
}

export function flowUnitOf(text: string): FlowUnit | undefined {
  if (/^(load|pv)kw$/i.test(text)) return FLOW_UNITS.kw;
  return wordsOf(text)
    .map((word) => own(FLOW_UNITS, word))
    .findLast(Boolean);
}

/** To whole units of the currency for a kWh. Octopus lists `value_inc_vat` in pence. */
export function priceFactorOf(text: string): number {
  const words = wordsOf(text);
  const isHundredths = words.some((word) => HUNDREDTHS.test(word)) || words.join("_") === "value_inc_vat";
  return (isHundredths ? 0.01 : 1) * (words.includes("mwh") ? 0.001 : 1);
}
