import { type State, toCelsius, toFahrenheit, type Value } from "../../src/model/kinds.js";
import { basicAuthorization, command, read } from "../http/client.js";
import { UNITS } from "../mapping/units.js";
import { dig, numberOf, parseRecord, present } from "../payload.js";
import { originOf, type ShellyApi, type Status } from "./api.js";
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

function celsiusOf(reading: unknown): number | undefined {
  const degrees = dig(reading, "is_valid") === false ? undefined : numberOf(dig(reading, "value"));
  return degrees !== undefined && dig(reading, "units") === "F" ? toCelsius(degrees) : degrees;
}

function stateOf(status: unknown, kind: Kind, channel: number): Record<string, unknown> {
  const at = (key: string): unknown => dig(status, LISTS[kind], channel, key);
  switch (kind) {
    case "plug": {
      // A relay with no meter lists one all the same, with a fixed power and no total.
      const meter = dig(status, "meters", channel);
      const energy_kwh = numberOf(dig(meter, "total"), UNITS.Wmin[1]);
      return {
        on: at("ison"),
        energy_kwh,
        power_w: energy_kwh === undefined ? undefined : dig(meter, "power"),
      };
    }
    case "light":
      return { on: at("ison"), brightness: at("brightness") };
    case "cover":
      return { position: at("positioning") === false ? undefined : at("current_pos") };
    case "thermostat":
      return {
        setpoint: celsiusOf(at("target_t")),
        temperature: celsiusOf(at("tmp")),
        battery_level: dig(status, "bat", "value"),
      };
    case "sensor":
      return {
        power_w: at("power"),
        energy_kwh: numberOf(at("total"), UNITS.Wh[1]),
        returned_kwh: numberOf(at("total_returned"), UNITS.Wh[1]),
      };
  }
}

/** Reads the answer to `/status`. */
export function readGen1(status: unknown, kind: Kind, channel: number): Status {
  const output = dig(status, LISTS[kind], channel);
  const origin = dig(output, "overpower") === true ? "device" : originOf(dig(output, "source"));
  return {
    report: { state: present(stateOf(status, kind, channel)), origin },
    timerS: dig(output, "has_timer") === true ? (numberOf(dig(output, "timer_duration")) ?? 0) : undefined,
  };
}

export function gen1Api({ host, kind, channel = 0, username, password }: ShellyDevice): ShellyApi {
  const headers = password ? { authorization: basicAuthorization(username, password) } : undefined;
  let fahrenheit = false;

  const orderFor = (
    params: State,
    timer: number | undefined,
  ): [string, Record<string, Value | undefined>] => {
    const { on, brightness, position, setpoint } = params;
    const turn = on === undefined ? undefined : on ? "on" : "off";
    if (kind === "plug") return ["relay", { turn, timer }];
    if (kind === "light") return ["light", { turn, brightness }];
    if (kind === "cover") return ["roller", { go: "to_pos", roller_pos: position }];
    const target = fahrenheit ? toFahrenheit(Number(setpoint)).toFixed(1) : setpoint;
    return ["thermostat", { target_t_enabled: 1, target_t: target }];
  };

  return {
    async status(signal) {
      const status = parseRecord(await read({ url: `http://${host}/status`, headers }, signal));
      if (!status) return undefined;
      fahrenheit = dig(status, "thermostats", channel, "target_t", "units") === "F";
      return readGen1(status, kind, channel);
    },
    set(params, flipAfterS, signal) {
      const [path, query] = orderFor(params, flipAfterS);
      const url = new URL(`http://${host}/${path}/${channel}`);
      for (const [key, value] of Object.entries(present(query))) url.searchParams.set(key, String(value));
      return command({ url: url.href, headers }, signal);
    },
  };
}
