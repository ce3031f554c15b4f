import { isRecord } from "../../src/model/json.js";
import { toCelsius } from "../../src/model/kinds.js";
import { dig } from "../payload.js";
import { amountOf, isAlmostAt, type Readings } from "../reading.js";
import type { TasmotaDevice } from "./settings.js";

type Described = Pick<TasmotaDevice, "kind" | "channel" | "words" | "sensor">;

/** What earlier answers have told of how the device is set up. */
export interface Setup {
  severalRelays?: boolean;
  /** `ShutterInvert`: it counts 100 for closed. */
  inverted?: boolean;
}

export function readPower(word: unknown, { words }: Described): boolean | undefined {
  return word === words.on || word === words.off ? word === words.on : undefined;
}

/** A meter with several channels sends lists. A single number is then the sum of all, and no channel's own. */
function readMeter(body: unknown, channel: number, shared: boolean): Readings {
  const isSum = shared || channel > 1 || Array.isArray(dig(body, "ENERGY", "Power"));
  const read = (key: string): unknown => {
    const reading = dig(body, "ENERGY", key);
    if (Array.isArray(reading)) return amountOf(reading[channel - 1] ?? null);
    return isSum && reading !== undefined ? null : amountOf(reading);
  };
  return { power_w: read("Power"), energy_kwh: read("Total") };
}

function readSensors(body: Record<string, unknown>, name: string | undefined): Readings {
  const sensors = name ? [dig(body, name)] : Object.values(body);
  // A probe that has failed sends null, and the next sensor in the message is no stand-in for it.
  const read = (key: string): number | null | undefined =>
    amountOf(sensors.map((sensor) => dig(sensor, key)).find((reading) => reading !== undefined));
  const degrees = read("Temperature");
  return {
    temperature: typeof degrees === "number" && body.TempUnit === "F" ? toCelsius(degrees) : degrees,
    humidity: read("Humidity"),
    co2: read("CarbonDioxide"),
    illuminance: read("Illuminance"),
  };
}

/** Turns our position into the shutter's, and back. */
export function mirror(position: number, { inverted }: Setup): number {
  return inverted ? 100 - position : position;
}

/** The answer `ShutterPosition1` only repeats the target, and is not read. */
function readShutter(shutter: unknown, setup: Setup): Readings {
  const position = amountOf(dig(shutter, "Position"));
  if (dig(shutter, "Direction") && isAlmostAt(position, dig(shutter, "Target"))) return {};
  return { position: typeof position === "number" ? mirror(position, setup) : position };
}

/** What a result, a status or a telemetry message says of one device. */
export function readMessage(
  message: Record<string, unknown>,
  device: Described,
  setup: Setup = {},
): Readings {
  const { kind, channel } = device;
  const inner = message.StatusSNS ?? message.StatusSTS;
  const body = isRecord(inner) ? inner : message;
  const word = [body[`POWER${channel}`], channel === 1 ? body.POWER : undefined].find(
    (one) => one !== undefined,
  );
  const on = word === undefined ? undefined : (readPower(word, device) ?? null);
  switch (kind) {
    case "plug":
      return { on, ...readMeter(body, channel, setup.severalRelays ?? false) };
    case "light":
      return { on, brightness: amountOf(body.Dimmer) };
    case "cover":
      return readShutter(body[`Shutter${channel}`], setup);
    case "sensor":
      return { ...readMeter(body, channel, false), ...readSensors(body, device.sensor) };
  }
}
