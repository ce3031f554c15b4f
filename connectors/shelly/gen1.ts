import { type State, toCelsius, toFahrenheit, type Value } from "../../src/model/kinds.js";
import { UNITS } from "../../src/model/units.js";
import { basicAuthorization, command, read } from "../http/client.js";
import { dig, numberOf, parseRecord, present } from "../payload.js";
import { amountOf, marked, type Readings, reportOf } from "../reading.js";
import { originOf, type ShellyApi, type Status, UNCALIBRATED } from "./api.js";
import type { ShellyDevice } from "./settings.js";

type Kind = ShellyDevice["kind"];

/** Each kind's list in `/status`. */
const LISTS = {
  plug: "relays",
  light: "lights",
  cover: "rollers",
  thermostat: "thermostats",
  sensor: "emeters",
};

/** A sensor or a meter that has failed keeps its last number, and says that it is not valid. */
function measured(part: unknown, key: string, factor = 1): number | null | undefined {
  return dig(part, "is_valid") === false ? null : amountOf(dig(part, key), factor);
}

function celsiusOf(reading: unknown): number | null | undefined {
  const degrees = measured(reading, "value");
  return typeof degrees === "number" && dig(reading, "units") === "F" ? toCelsius(degrees) : degrees;
}

/** In colour mode, a light's brightness has another name. */
function brightnessKey(light: unknown): string {
  return dig(light, "mode") === "color" ? "gain" : "brightness";
}

function stateOf(status: unknown, kind: Kind, channel: number): Readings {
  const output = dig(status, LISTS[kind], channel);
  const at = (key: string): unknown => dig(output, key);
  switch (kind) {
    case "plug": {
      const meter = dig(status, "meters", channel);
      // A relay with no meter lists one all the same, with a fixed power and no total.
      if (dig(meter, "total") === undefined) return { on: at("ison") };
      const energy_kwh = measured(meter, "total", UNITS.Wmin[1]);
      return { on: at("ison"), energy_kwh, power_w: measured(meter, "power") };
    }
    case "light":
      return { on: at("ison"), brightness: at(brightnessKey(output)) };
    case "cover":
      return { position: at("positioning") === false ? null : at("current_pos") };
    case "thermostat":
      return {
        setpoint: celsiusOf(at("target_t")),
        temperature: celsiusOf(at("tmp")),
        battery_level: dig(status, "bat", "value"),
      };
    case "sensor":
      return {
        power_w: measured(output, "power"),
        energy_kwh: measured(output, "total", UNITS.Wh[1]),
        returned_kwh: measured(output, "total_returned", UNITS.Wh[1]),
      };
  }
}

/** Reads the answer to `/status`. */
export function readGen1(status: unknown, kind: Kind, channel: number): Status {
  const output = dig(status, LISTS[kind], channel);
  const origin = dig(output, "overpower") === true ? "device" : originOf(dig(output, "source"));
  return {
    report: marked(reportOf(stateOf(status, kind, channel)), { origin }),
    uptimeS: numberOf(dig(status, "uptime")),
    moving: dig(output, "state") === "open" || dig(output, "state") === "close",
    timerS: dig(output, "has_timer") === true ? (numberOf(dig(output, "timer_duration")) ?? 0) : undefined,
  };
}

export function gen1Api(device: ShellyDevice, model: unknown): ShellyApi {
  const { host, kind, channel = 0, username, password } = device;
  const headers = password ? { authorization: basicAuthorization(username, password) } : undefined;
  /** Its part of the last status, which says how it takes commands. */
  let output: unknown;
  const isUncalibrated = (): boolean => dig(output, "positioning") === false;
  /** The RGBW2 has a path for each of its modes. */
  const lightPath = (): string => {
    if (model !== "SHRGBW2") return "light";
    return dig(output, "mode") === "color" ? "color" : "white";
  };

  const orderFor = (
    params: State,
    timer: number | undefined,
  ): [string, Record<string, Value | undefined>] => {
    const { on, brightness, position, setpoint } = params;
    const turn = on === undefined ? undefined : on ? "on" : "off";
    if (kind === "plug") return ["relay", { turn, timer }];
    if (kind === "light") return [lightPath(), { turn, [brightnessKey(output)]: brightness }];
    if (isUncalibrated()) return ["roller", { go: position === 0 ? "close" : "open" }];
    if (kind === "cover") return ["roller", { go: "to_pos", roller_pos: position }];
    const fahrenheit = dig(output, "target_t", "units") === "F";
    const target = fahrenheit ? toFahrenheit(Number(setpoint)).toFixed(1) : setpoint;
    return ["thermostat", { target_t_enabled: 1, target_t: target }];
  };

  return {
    abilities: () => ({ pollMs: device.poll }),
    async status(signal) {
      const status = parseRecord(await read({ url: `http://${host}/status`, headers }, signal));
      if (!status) return undefined;
      output = dig(status, LISTS[kind], channel);
      return readGen1(status, kind, channel);
    },
    async set(params, flipAfterS, signal) {
      if (isUncalibrated() && params.position !== 0 && params.position !== 100) return UNCALIBRATED;
      const [path, query] = orderFor(params, flipAfterS);
      const url = new URL(`http://${host}/${path}/${channel}`);
      for (const [key, value] of Object.entries(present(query))) url.searchParams.set(key, String(value));
      return command({ url: url.href, headers }, signal);
    },
  };
}
