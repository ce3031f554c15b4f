import { confirm } from "@clack/prompts";
import { z } from "zod";
import { evccDevice } from "../../../connectors/evcc/settings.js";
import { host } from "../../../connectors/http/settings.js";
import { mappingFile, SHIPPED } from "../../../connectors/mapping/files.js";
import { modbusDevice } from "../../../connectors/modbus/settings.js";
import { modesOf, offeredModes } from "../../../connectors/steering/modes.js";
import { loadFile } from "../../config/folder.js";
import { CURRENCIES } from "../../planner/problems.js";
import { currencyCode, plannerSections, USUAL_RESERVE_PERCENT } from "../../planner/settings.js";
import type { EnergyAnswers } from "./energy-sections.js";
import { answerTo } from "./terminal.js";
import { askChoice, askNumber, askSecret, askText } from "./typed-answers.js";

const KEYS = plannerSections.energy.unwrap().shape;
const perKwh = z.number().min(0).max(1000);

/** By the start of their mappings' names. */
const INVERTERS = {
  sunspec: "Fronius GEN24 or Verto",
  solaredge: "SolarEdge",
  huawei: "Huawei SUN2000",
  sma: "SMA Smart Energy (it is read, and not steered)",
  "sma-storage": "SMA Sunny Boy Storage",
  kostal: "Kostal Plenticore",
  sungrow: "Sungrow SH",
};

const TARIFFS = {
  none: "I will add it later",
  fixed: "One price at all hours",
  "energy-charts": "The day-ahead market, from Energy-Charts",
  nordpool: "The day-ahead market, from Nord Pool",
  awattar: "aWATTar Germany",
  tibber: "Tibber",
  octopus: "Octopus Energy",
};

interface Battery {
  device: object;
  /** The meter that its inverter has. */
  meter?: object;
  needsTrial?: boolean;
}

interface Meter {
  device: object;
  /** The keys under `energy` that read it. */
  uses: object;
}

function askConsent(modes: readonly string[]): Promise<boolean> {
  const message = `If Hearthgate dies, nothing is sure to end ${modes.join(", ")} on this battery. Allow that anyway?`;
  return answerTo(confirm({ message, initialValue: false }));
}

async function askInverter(make: string): Promise<Battery> {
  const address = await askText(
    "What is the inverter's address? Modbus TCP must be on in it.",
    modbusDevice.shape.host,
  );
  const mapping = `${make}-battery`;
  const { content } = loadFile(SHIPPED, `mappings/${mapping}.yaml`, mappingFile);
  const safe = Object.keys(offeredModes(content));
  const unguarded = Object.keys(modesOf(content)).filter((mode) => !safe.includes(mode));
  const consents = unguarded.length > 0 && (await askConsent(unguarded));
  // Fronius has its meter under another unit id that the owner can change, and its Solar API needs none.
  const meter =
    make === "sunspec"
      ? {
          connector: "http",
          mapping: "fronius-site",
          with: { host: address.includes(":") ? `[${address}]` : address },
        }
      : { connector: "modbus", host: address, mapping: `${make.replace("-storage", "")}-site` };
  return {
    device: { connector: "modbus", host: address, mapping, ...(consents && { allow_no_watchdog: true }) },
    meter,
    needsTrial: consents || safe.length > 1,
  };
}

async function askBattery(): Promise<Battery | undefined> {
  const make = await askChoice("Do you have a house battery?", {
    none: "No, or another that I will add later (see docs/batteries.md)",
    ...INVERTERS,
    sonnen: "sonnen",
    evcc: "One that evcc controls",
  });
  if (make === "none") return undefined;
  if (make === "evcc")
    return {
      device: {
        connector: make,
        url: await askText("Where is evcc?", evccDevice.shape.url, "http://evcc.local:7070"),
      },
    };
  if (make !== "sonnen") return askInverter(make);
  const device = {
    connector: make,
    host: await askText("What is the battery's address?", host),
    token: await askSecret("Its token, from Software-Integration in its web page"),
    allow_no_watchdog: await askConsent(["charge", "discharge", "hold"]),
  };
  return { device };
}

async function askMeter({ meter }: Battery, hasHomeAssistant: boolean): Promise<Meter | undefined> {
  const choice = await askChoice<"own" | "homewizard" | "entity" | "none">(
    "What measures the power from the grid?",
    {
      ...(meter && { own: "The inverter's own meter" }),
      none: "Nothing, or another meter that I will add later",
      homewizard: "A HomeWizard P1 meter",
      ...(hasHomeAssistant && { entity: "A sensor in Home Assistant" }),
    },
  );
  const grid = { device: "meter", property: "grid_w" };
  if (choice === "none") return undefined;
  if (choice === "own")
    return meter && { device: meter, uses: { grid, pv: { ...grid, property: "solar_w" } } };
  if (choice === "homewizard") {
    const device = {
      connector: "http",
      mapping: "homewizard-meter",
      with: { host: await askText("What is the meter's address?", host) },
    };
    return { device, uses: { grid: { device: "meter" } } };
  }
  const sensor = z.string().regex(/^sensor\.[a-z0-9_]+$/, "must be like sensor.grid_power");
  const entities = { grid_w: await askText("Which sensor? It must be positive while you import.", sensor) };
  return { device: { connector: "home_assistant", entities }, uses: { grid } };
}

async function askImportPrice(
  source: Exclude<keyof typeof TARIFFS, "none">,
  currency: string,
): Promise<object> {
  if (source === "fixed")
    return { source, price: await askNumber(`What does a kWh cost, in ${currency}?`, perKwh) };
  // These two give the whole price.
  if (source === "tibber") return { source, token: await askSecret("Your token, from developer.tibber.com") };
  if (source === "octopus") {
    const product = await askText(
      "Which product?",
      z.string().regex(/^[\w-]+$/, "must be a product code"),
      "AGILE-24-10-01",
    );
    return {
      source,
      product,
      region: await askText(
        "Which letter ends your tariff code?",
        z.string().regex(/^[A-P]$/, "must be A to P"),
      ),
    };
  }
  const area = z.string().regex(/^[\w-]+$/, "must be the code of an area");
  return {
    source,
    ...(source !== "awattar" && {
      area: await askText(`Which price area, such as ${source === "nordpool" ? "SE3" : "DE-LU"}?`, area),
    }),
    fee: await askNumber(`What do fees add to each kWh before tax, in ${currency}?`, perKwh),
    tax_percent: await askNumber("How much tax comes on top, in %?", z.number().min(0).max(100)),
  };
}

async function askTariff(): Promise<object | undefined> {
  const source = await askChoice("What is your electricity tariff?", TARIFFS);
  if (source === "none") return undefined;
  const currency = CURRENCIES[source] ?? (await askText("In which currency?", currencyCode, "EUR"));
  const import_price = await askImportPrice(source, currency);
  const price = await askNumber(`What does a kWh to the grid earn, in ${currency}?`, perKwh, "0");
  return { currency, import_price, export_price: { source: "fixed", price } };
}

async function askSize(): Promise<object> {
  const { capacity_kwh, max_charge_w, reserve } = KEYS.battery.unwrap().shape;
  return {
    device: "battery",
    capacity_kwh: await askNumber("How many kWh does the battery hold?", capacity_kwh),
    max_charge_w: await askNumber("At how many watts can it charge?", max_charge_w),
    reserve: await askNumber(
      "How many % does it keep back, as its lowest level or for a power cut?",
      reserve.unwrap(),
      String(USUAL_RESERVE_PERCENT),
    ),
  };
}

/** Asks about the battery, its meter and the tariff. */
export async function askEnergy(hasHomeAssistant: boolean): Promise<EnergyAnswers> {
  const battery = await askBattery();
  const meter = battery && (await askMeter(battery, hasHomeAssistant));
  const tariff = await askTariff();
  return {
    devices: {
      ...(battery && { battery: { kind: "battery", ...battery.device } }),
      ...(meter && { meter: { kind: "sensor", ...meter.device } }),
    },
    energy: tariff && { ...tariff, ...(battery && { battery: await askSize() }), ...meter?.uses },
    needsTrial: battery?.needsTrial ?? false,
  };
}
