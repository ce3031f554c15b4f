import { isRecord } from "../../src/model/json.js";
import { type State, toCelsius, type Value } from "../../src/model/kinds.js";
import { dig, numberOf, present } from "../payload.js";
import type { TasmotaDevice } from "./settings.js";

type Described = Pick<TasmotaDevice, "kind" | "channel" | "words" | "sensor">;

export function readPower(word: unknown, { words }: Described): boolean | undefined {
  return word === words.on || word === words.off ? word === words.on : undefined;
}

function readMeter(body: unknown, channel: number): Record<string, Value | undefined> {
  // A meter with several channels sends lists.
  const read = (key: string): number | undefined => {
    const reading = dig(body, "ENERGY", key);
    return numberOf(Array.isArray(reading) ? reading[channel - 1] : reading);
  };
  return { power_w: read("Power"), energy_kwh: read("Total") };
}

function readSensors(
  body: Record<string, unknown>,
  name: string | undefined,
): Record<string, Value | undefined> {
  const sensors = name ? [dig(body, name)] : Object.values(body);
  const read = (key: string): number | undefined =>
    sensors.map((sensor) => numberOf(dig(sensor, key))).find((reading) => reading !== undefined);
  const degrees = read("Temperature");
  return {
    temperature: degrees !== undefined && body.TempUnit === "F" ? toCelsius(degrees) : degrees,
    humidity: read("Humidity"),
    co2: read("CarbonDioxide"),
    illuminance: read("Illuminance"),
  };
}

/** What a result, a status or a telemetry message says of one device. */
export function readMessage(message: Record<string, unknown>, device: Described): State {
  const { kind, channel } = device;
  const inner = message.StatusSNS ?? message.StatusSTS;
  const body = isRecord(inner) ? inner : message;
  const on = readPower(body[`POWER${channel}`] ?? (channel === 1 ? body.POWER : undefined), device);
  switch (kind) {
    case "plug":
      return present({ on, ...readMeter(body, channel) });
    case "light":
      return present<Value>({ on, brightness: numberOf(body.Dimmer) });
    case "cover":
      // The answer `ShutterPosition1` only repeats the target.
      return present({ position: numberOf(dig(body, `Shutter${channel}`, "Position")) });
    case "sensor":
      return present({ ...readMeter(body, channel), ...readSensors(body, device.sensor) });
  }
}
