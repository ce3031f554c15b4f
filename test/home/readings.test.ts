import { describe, expect, test } from "vitest";
import { Codec } from "../../connectors/mapping/codec.js";
import { Field } from "../../connectors/mapping/field.js";
import { DAY_MS } from "../../src/model/duration.js";
import { readingsOf } from "../../src/model/history.js";
import { type TestHouse, testHouse } from "../support/house.js";

const stateOf = (house: TestHouse, id: string) => house.core.home.device(id)?.state ?? {};

/** What is believed of one property after each of some reports. */
async function believed(id: string, name: string, values: unknown[], settings = {}) {
  const house = await testHouse({ settings: { [id]: settings } });
  return values.map((value) => {
    house.device(id).listener?.report(id, { state: { [name]: value } });
    return stateOf(house, id)[name];
  });
}

describe("a number", () => {
  test.each([
    ["living_room", "temperature", 19, [-127, 85, 327.67, -327.68, 3276.7, 6553.5, 255, Infinity, "error"]],
    ["living_room", "setpoint", 19, [-327.68, 655.35]],
    ["window", "outside_temperature", 4, [-127, 85, 32767 * 0.01]],
    ["window", "humidity", 50, [255, -20]],
    ["window", "co2", 500, [65535]],
    ["battery", "soc", 40, [655.35, 150]],
    ["battery", "flow_w", 300, [65535, 32767, -32768, 6553.5, 2 ** 31, 2 ** 32 - 1, 655350]],
    ["heater", "energy_kwh", 12, [4294967.295, 429496.7295, 2147483.648]],
  ])("that is an error code makes %s.%s unknown, however often it comes", async (id, name, good, codes) => {
    const seen = await believed(
      id,
      name,
      codes.flatMap((code) => [good, code, code]),
    );
    expect(seen).toEqual(codes.flatMap(() => [good, undefined, undefined]));
  });

  test.each([
    ["window", "tank_temperature", [85, 78, 85, 85]],
    ["window", "flue_temp", [310]],
    ["window", "color_temp", [4000]],
    ["heater", "power_w", [0, 11_000, 3270, 3276.7]],
    ["heater", "energy_kwh", [65534.9, 65535, 1_250_000]],
  ])("that is merely large is believed of %s.%s", async (id, name, values) => {
    expect(await believed(id, name, values)).toEqual(values);
  });

  test("a little past the end of a percentage is that end", async () => {
    expect(await believed("battery", "soc", [103, -1])).toEqual([100, 0]);
  });

  test("that was no sudden 85 before a restart is none after it, and a sudden one stays unbelieved", async () => {
    const house = await testHouse();
    house.device("window").report({ tank_temperature: 85, temperature: 20 });
    house.device("window").report({ temperature: 85 });
    await house.restart({ clean: true });
    expect(stateOf(house, "window")).toEqual({ open: false, co2: 500, tank_temperature: 85 });
  });

  test("is judged by the unit that its mapping gives, whatever its name", async () => {
    const house = await testHouse();
    const codec = new Codec({ kind: "sensor", readings: {} }, { properties: { loft: { unit: "°C" } } });
    house.device("window").listener?.describe("window", codec.abilities());
    for (const loft of [12, -127]) house.device("window").report({ loft });
    expect(stateOf(house, "window")).not.toHaveProperty("loft");
  });

  test("in a variable is never doubted", async () => {
    const house = await testHouse({ config: { variables: { limit: { initial: 65535 } } } });
    await house.advance("2d");
    expect(stateOf(house, "limit")).toEqual({ value: 65535 });
  });
});

describe("text", () => {
  test.each([
    [
      "living_room",
      "temperature",
      ["21.5", " 21,5 ", "21.5 °C", "70 °F", "−3°C"],
      [21.5, 21.5, 21.5, 21.1, -3],
    ],
    [
      "heater",
      "power_w",
      ["1.85 kW", "150 A", "7W", "1,850", "0,850 kW"],
      [1850, undefined, 7, undefined, 850],
    ],
    ["window", "power", ["3", "1.85 kW", "231 V"], [3, 1850, 231]],
    ["window", "temperature", ["20", "20 %"], [20, undefined]],
    ["window", "label", ["007", "1.2.3", "2 open"], ["007", "1.2.3", "2 open"]],
  ])("is read as a number where it is one: %s.%s", async (id, name, texts, expected) => {
    expect(await believed(id, name, texts)).toEqual(expected);
  });

  test("stays text in a reading that is declared a string", async () => {
    const settings = { readings: { code: "string" } };
    expect(await believed("window", "code", ["12", "", "unavailable"], settings)).toEqual([
      "12",
      "",
      undefined,
    ]);
  });

  test("that names its unit is not scaled again by a mapping", () => {
    const field = new Field({ unit: "kW" }, { type: "number", unit: "W" });
    expect(["1,85", "1.85 kW", "900 W", "8 A"].map((text) => field.read(text))).toEqual([
      1850,
      1850,
      900,
      undefined,
    ]);
  });
});

describe("no value", () => {
  test.each([null, "unavailable", "Unknown", Number.NaN, "nan", ""])(
    "sent as %j makes only that property unknown",
    async (none) => {
      const house = await testHouse();
      const { listener } = house.device("living_room");
      listener?.report("living_room", { state: { temperature: none, mode: none, humidity: 40 } });
      expect(house.core.home.device("living_room")).toMatchObject({ available: true });
      expect(stateOf(house, "living_room")).toEqual({ setpoint: 19, humidity: 40 });
    },
  );

  test("is a gap in history, also once that is thinned", async () => {
    const house = await testHouse();
    const fromMs = house.clock.now();
    for (const flow_w of [10, 20, 30, 40, null, null, 100, 200, 300, 400]) {
      await house.advance("1m");
      house.device("battery").listener?.report("battery", { state: { flow_w } });
    }
    const stretch = { fromMs, untilMs: house.clock.now() };
    const minutesKnown = () =>
      readingsOf(house.core.history, "battery", "flow_w", stretch).reduce(
        (sum, span) => sum + (span.untilMs - span.fromMs) / 60_000,
        0,
      );
    await house.advance("1m");
    expect(minutesKnown()).toBe(8);
    await house.restart({ after: "16d", clean: true });
    await house.advance("3h");
    const kept = house.core.history.samples({
      device: "battery",
      property: "flow_w",
      fromMs,
      toMs: fromMs + DAY_MS,
    });
    expect(kept.map(({ value }) => value)).toEqual([15, 40, null, 200, 400]);
    expect(minutesKnown()).toBe(8);
  });
});
