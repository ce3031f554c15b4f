import { own } from "../../src/model/json.js";
import { UNITS } from "../../src/model/units.js";
import { dig, numberOf, plainText } from "../payload.js";
import { amountOf, marked, type Readings, reportOf } from "../reading.js";
import { originOf, type Status } from "./api.js";
import type { ShellyDevice } from "./settings.js";

type Kind = ShellyDevice["kind"];

/** The components that can be each kind, as their calls spell them. A status has them in lower case. */
const COMPONENTS: Readonly<Record<Kind, readonly string[]>> = {
  plug: ["Switch"],
  light: ["Light", "RGB", "RGBW", "CCT", "RGBCCT"],
  cover: ["Cover"],
  thermostat: ["Thermostat", "BluTRV"],
  sensor: [],
};

/** All that a cover knows of its position until it is calibrated. */
const END_POSITIONS: Readonly<Record<string, number>> = { open: 100, closed: 0 };

export interface Output {
  component?: string;
  status?: unknown;
}

export function outputOf(status: unknown, kind: Kind, channel: number): Output {
  const outputs = COMPONENTS[kind].map((component) => ({
    component,
    status: dig(status, `${component.toLowerCase()}:${channel}`),
  }));
  return outputs.find((output) => output.status !== undefined) ?? {};
}

export function isUncalibrated({ status }: Output): boolean {
  return dig(status, "pos_control") === false;
}

/** A Wall Display either heats or cools, as its own settings say. */
function readThermostat({ component, status }: Output, workingMode: string): Readings {
  const at = (key: string): unknown => dig(status, key);
  const temperatures = { setpoint: at("target_C"), temperature: at("current_C") };
  if (component === "BluTRV") {
    const opening = amountOf(at("pos"));
    const heating = typeof opening === "number" ? opening > 0 : opening;
    return { ...temperatures, battery_level: at("battery"), heating };
  }
  const enabled = at("enable");
  const mode = enabled ? workingMode : "off";
  return {
    ...temperatures,
    mode: enabled === undefined || enabled === null ? enabled : mode,
    heating: workingMode === "heat" ? at("output") : undefined,
  };
}

function readSensors(status: unknown, channel: number): Readings {
  /** The first of these places that the status has. A null there is a sensor that has failed. */
  const first = (...places: string[]): unknown =>
    places
      .map((place) => place.split("."))
      .map(([component, ...path]) => dig(status, `${component}:${channel}`, ...path))
      .find((reading) => reading !== undefined);
  return {
    power_w: first("em.total_act_power", "em1.act_power", "pm1.apower"),
    energy_kwh: kilo(first("emdata.total_act", "em1data.total_act_energy", "pm1.aenergy.total")),
    returned_kwh: kilo(first("emdata.total_act_ret", "em1data.total_act_ret_energy")),
    temperature: first("temperature.tC"),
    humidity: first("humidity.rh"),
    input: first("input.state"),
  };
}

function kilo(wattHours: unknown): number | null | undefined {
  return amountOf(wattHours, UNITS.Wh[1]);
}

/** Reads a whole status, or a push, which holds only what changed. */
export function readGen2(status: unknown, kind: Kind, channel: number, workingMode = "heat"): Status {
  const output = outputOf(status, kind, channel);
  const at = (...path: string[]): unknown => dig(output.status, ...path);
  const readers: Record<Kind, () => Readings> = {
    plug: () => ({ on: at("output"), power_w: at("apower"), energy_kwh: kilo(at("aenergy", "total")) }),
    light: () => ({ on: at("output"), brightness: at("brightness") }),
    cover: () => ({
      position: isUncalibrated(output)
        ? (own(END_POSITIONS, plainText(at("state"))) ?? null)
        : at("current_pos"),
    }),
    thermostat: () => readThermostat(output, workingMode),
    sensor: () => readSensors(status, channel),
  };
  return {
    report: marked(reportOf(readers[kind]()), { origin: originOf(at("source")) }),
    timerS: numberOf(at("timer_duration")),
    uptimeS: numberOf(dig(status, "sys", "uptime")),
    moving: at("state") === "opening" || at("state") === "closing",
    heardAt: at("last_updated_ts"),
  };
}

/** One page of `Shelly.GetComponents`, in the shape of a status. */
export function statusOfComponents(page: unknown): Record<string, unknown> {
  const components = dig(page, "components");
  if (!Array.isArray(components)) return {};
  return Object.fromEntries(components.map((one) => [plainText(dig(one, "key")), dig(one, "status")]));
}
