// The daemon against every thermostat, cover and button that Zigbee2MQTT's converters define.
// The converters are real. The bridge around them and the devices behind them are simulated.
import { beforeAll, expect, test } from "vitest";
import { QUIRKS } from "../../connectors/zigbee2mqtt/quirks.js";
import { KINDS, roundToDevice, type State } from "../../src/model/kinds.js";
import { rowsOf } from "../../src/wiring/connectors.js";
import { scratchFolder } from "../support/house.js";
import { loadConverters, type Theirs } from "./zigbee/converters.js";
import { Joined } from "./zigbee/joined.js";
import { discoveredHouse, forEach } from "./zigbee/network.js";

const TEN_MINUTES_MS = 600_000;
let all: Joined[];

beforeAll(async () => {
  const { definitions, zcl } = await loadConverters();
  all = definitions.map((one, index) => new Joined(`0x${String(index + 1).padStart(16, "0")}`, one, zcl));
}, TEN_MINUTES_MS);

const named = (model: string) => all.find(({ definition }) => definition.model === model) as Joined;

const within = (wanted: number, { min = wanted, max = wanted }: Theirs) =>
  Math.min(Math.max(wanted, min), max);

function report(what: string, total: number, misses: string[]) {
  console.log([`${total - misses.length} of ${total} ${what}`, ...misses.toSorted()].join("\n  "));
  return total - misses.length;
}

/** Puts a device in use, as its owner would have in Zigbee2MQTT's own page. */
async function use(joined: Joined, type: string, settings: Record<string, (feature: Theirs) => unknown>) {
  await joined.start();
  const features = [...joined.groups(type).flatMap((group) => group.features), ...joined.exposes];
  for (const [name, choose] of Object.entries(settings)) {
    for (const feature of features.filter((one) => one.name === name)) {
      const value = choose(feature);
      if (value === undefined) continue;
      if (feature.access & 2) await joined.request("set", { [feature.property]: value });
      await joined.atRest();
      joined.cache[feature.property] ??= value;
    }
  }
}

const degrees = (wanted: number) => (feature: Theirs) =>
  within(wanted, { min: feature.value_min, max: feature.value_max });

const IN_USE = {
  thermostat_mode: ({ value_on }: Theirs) => value_on,
  state: ({ value_on }: Theirs) => value_on,
  temperature_setpoint_hold: () => 1,
  operating_mode: ({ values }: Theirs) => values.find((word: string) => word === "manual"),
  preset: ({ values }: Theirs) =>
    values.find((word: string) => /^(manual|thermostat)$/i.test(word)) ?? values[0],
  system_mode: ({ values }: Theirs) => (values.includes("heat") ? "heat" : values.at(-1)),
  occupied_heating_setpoint: degrees(19),
  current_heating_setpoint: degrees(19),
  occupied_cooling_setpoint: degrees(28),
};

/** By what the converters read from the device, and with no help from the table of quirks. */
function isForcedOpen({ cache, definition }: Joined) {
  if (definition.vendor === "Eurotronic") return cache.system_mode === "heat";
  return cache.force === "open" || cache.preset === "on";
}

/** A house in which each of these has reported. */
async function houseInUse(models: Joined[], roomAt?: number) {
  const house = await discoveredHouse(models, roomAt);
  await expect.poll(() => house.core.home.devices().every(({ available }) => available)).toBe(true);
  for (const joined of models) joined.publish();
  await house.caughtUp();
  return house;
}

test("thermostats take a setpoint and every mode", { timeout: TEN_MINUTES_MS }, async () => {
  const models = all.filter((joined) => joined.groups("climate").length > 0);
  await forEach(models, (joined) => use(joined, "climate", IN_USE));
  const house = await discoveredHouse(models);
  const firstOf = (joined: Joined) => house.entriesOf(joined, "thermostat")[0];
  const away = () => models.filter((joined) => !house.device(firstOf(joined)?.id)?.available);
  await expect.poll(() => away().map(({ label }) => label)).toEqual([]);
  for (const joined of models) joined.publish();
  await house.caughtUp();

  const misses: string[] = [];
  const harms: string[] = [];
  await forEach(models, async (joined) => {
    const { id, endpoint } = firstOf(joined);
    const { setpoint, setpoint_low, mode } = house.device(id).properties;
    const modes = mode?.values ?? [];
    const exposed = (name: string) =>
      [...joined.groups("climate").flatMap((group) => group.features), ...joined.exposes].find(
        (one) => one.name === name && one.access & 2 && (!endpoint || one.endpoint === endpoint),
      );
    const faults = setpoint ? [] : ["it has no setpoint"];
    const harm = (sentence: string) => harms.push(`${joined.label} ${sentence}`);
    const ask = async (params: State) => {
      const fault = faults.length > 0 ? undefined : await house.miss(joined, id, params);
      if (fault) faults.push(fault);
      return faults.length === 0;
    };

    const hidesCooling = /\b(H10|FC600(NH)?)\b/.test(joined.label);
    if (hidesCooling && modes.includes("cool")) harm("cools by its heating setpoint");
    for (const word of hidesCooling ? ["off", "heat"] : (exposed("system_mode")?.values ?? []))
      if (KINDS.thermostat.properties.mode?.values?.includes(word) && !modes.includes(word))
        harm(`is not offered ${word}`);
    await ask({ setpoint: within(22, setpoint ?? {}) });
    for (const word of modes) {
      if ((await ask({ mode: word })) && isForcedOpen(joined)) harm(`is forced open by ${word}`);
      if (word === "auto" && setpoint_low) await ask({ setpoint_low: 20, setpoint_high: 27 });
      const [cooling, heating] = [exposed("occupied_cooling_setpoint"), exposed("occupied_heating_setpoint")];
      if (word !== "cool" || !cooling) continue;
      const before = joined.cache[heating.property];
      if (!(await ask({ setpoint: 25 }))) continue;
      if (joined.cache[cooling.property] !== 25 || joined.cache[heating.property] !== before)
        harm("cools by its heating setpoint");
    }
    if (modes.includes("heat")) await ask({ mode: "heat", setpoint: within(21, setpoint ?? {}) });
    if (faults.length > 0) misses.push(`${joined.label}: ${faults[0]}`);
  });

  const held = models.filter((joined) =>
    house.entriesOf(joined, "thermostat").some(({ id }) => house.core.view.holds(id).length > 0),
  );
  const passed = report("climate models take a setpoint and every mode", models.length, misses);
  expect([...harms, ...held.map(({ label }) => `${label} starts a false hold`)]).toEqual([]);
  expect(models).toHaveLength(255);
  expect(passed).toBeGreaterThanOrEqual(240);
});

test("thermostats take a calibration", { timeout: TEN_MINUTES_MS }, async () => {
  const KEY = "local_temperature_calibration";
  const models = all.filter((joined) =>
    joined.groups("climate").some(({ features }) => features.some(({ name }: Theirs) => name === KEY)),
  );
  await forEach(models, (joined) => use(joined, "climate", { ...IN_USE, [KEY]: () => 0 }));
  const house = await houseInUse(models);
  const misses: string[] = [];
  await forEach(models, async (joined) => {
    const { id } = house.entriesOf(joined, "thermostat")[0];
    const { calibration } = house.device(id).properties;
    const fault = calibration ? await house.miss(joined, id, { calibration: -2 }) : "it is not offered one";
    if (fault) misses.push(`${joined.label}: ${fault}`);
  });
  expect(house.core.view.holds()).toEqual([]);
  expect(report("climate models take a calibration", models.length, misses)).toBeGreaterThanOrEqual(143);
});

test("valves take a room's temperature in their own unit, and give it up", {
  timeout: TEN_MINUTES_MS,
}, async () => {
  const [sonoff, danfoss, bosch, aqara] = ["TRVZB", "014G2461", "BTH-RA", "SRTS-A01"].map(named) as [
    Joined,
    Joined,
    Joined,
    Joined,
  ];
  const models = [sonoff, danfoss, bosch, aqara];
  const unfed = {
    temperature_sensor_select: () => "local_temperature",
    external_measured_room_sensor: () => -8000,
  };
  await forEach(models, (joined) => use(joined, "climate", { ...IN_USE, ...unfed }));
  const house = await houseInUse(models);
  const idOf = (joined: Joined) => house.entriesOf(joined, "thermostat")[0].id;
  const set = async (joined: Joined, params: State) =>
    expect(await house.miss(joined, idOf(joined), params)).toBeUndefined();
  const held = () => [
    sonoff.attribute("customSonoffTrvzb", "externalTemperatureInput"),
    sonoff.attribute("customSonoffTrvzb", "temperatureSensorSelect"),
    danfoss.attribute("hvacThermostat", "danfossExternalMeasuredRoomSensor"),
    bosch.attribute("hvacThermostat", "remoteTemperature"),
  ];
  expect(
    models.map((joined) => house.device(idOf(joined)).properties.external_temperature?.lapse_minutes),
  ).toEqual([120, 180, 30, undefined]);

  for (const joined of [sonoff, danfoss])
    await set(joined, { external_temperature: 19.4, external_sensor: true });
  await set(bosch, { external_temperature: 19.4 });
  expect(held()).toEqual([1940, 1, 1940, 1940]);
  for (const joined of [sonoff, danfoss, bosch]) await set(joined, { external_temperature: 19.4 });
  for (const joined of [sonoff, danfoss]) await set(joined, { external_sensor: false });
  expect(held()).toEqual([1940, 0, -8000, 1940]);
  expect(house.core.view.holds()).toEqual([]);
});

test("a room corrects each valve in its own way, and a stop leaves no input", {
  timeout: TEN_MINUTES_MS,
}, async () => {
  const models = ["TRVZB", "BTH-RA", "WT-A03E", "TV02-Zigbee", "014G2461", "SRTS-A01"].map(named);
  const unfed = { local_temperature_calibration: () => 0, external_measured_room_sensor: () => -8000 };
  await forEach(models, async (joined) => {
    await use(joined, "climate", { ...IN_USE, ...unfed });
    joined.cache.local_temperature = 19;
  });
  const house = await houseInUse(models, 16);
  const states = () =>
    models.map((joined) => house.device(house.entriesOf(joined, "thermostat")[0].id).state);
  await expect
    .poll(states, { timeout: 60_000 })
    .toMatchObject([
      ...Array(4).fill({ setpoint: 21, calibration: -3 }),
      { setpoint: 21, external_temperature: 16 },
      { setpoint: 24 },
    ]);
  expect(named("TRVZB").attribute("hvacThermostat", "localTemperatureCalibration")).toBe(-30);
  expect(house.core.view.holds()).toEqual([]);
  await house.stop();
  await expect
    .poll(() => named("014G2461").attribute("hvacThermostat", "danfossExternalMeasuredRoomSensor"))
    .toBe(-8000);
});

test("covers confirm", { timeout: TEN_MINUTES_MS }, async () => {
  const models = all.filter((joined) => joined.groups("cover").length > 0);
  await forEach(models, (joined) => use(joined, "cover", { state: () => "OPEN", position: () => 100 }));
  const house = await houseInUse(models);

  const misses: string[] = [];
  await forEach(models, async (joined) => {
    for (const { id } of house.entriesOf(joined, "cover")) {
      const position = roundToDevice(30, house.device(id).properties.position ?? {});
      const fault = await house.miss(joined, id, { position });
      if (fault) misses.push(`${joined.label}: ${fault}`);
    }
  });
  const total = models.flatMap((joined) => house.entriesOf(joined, "cover")).length;
  const passed = report("covers confirm", total, misses);
  expect(total).toBeGreaterThanOrEqual(181);
  expect(passed / total).toBeGreaterThanOrEqual(172 / 181);
});

test("buttons are heard", { timeout: TEN_MINUTES_MS }, async () => {
  const buttonOf = ({ exposes }: Joined) => exposes.find(({ name }) => name === "action");
  const models = all.filter(buttonOf);
  const house = await discoveredHouse(models);
  await expect.poll(() => house.core.home.devices().every(({ available }) => available)).toBe(true);
  const pressed = new Set<string>();
  house.core.events.on("device.pressed", ({ device }) => pressed.add(device));
  for (const joined of models) {
    const { property, values } = buttonOf(joined);
    joined.publish({ [property]: values?.[0] ?? "single" });
  }
  await house.caughtUp();
  const unheard = models.filter(
    (joined) => !house.entriesOf(joined, "sensor").some(({ id }) => pressed.has(id)),
  );
  const labels = unheard.map(({ label }) => label);
  const heard = report("models with a button are heard", models.length, labels);
  expect(models.length).toBeGreaterThanOrEqual(68);
  expect(unheard.length, `${heard} are heard`).toBeLessThanOrEqual(3);
});

test("the table of quirks names real models, each with the other names that the bridge lists it under", () => {
  const namesOf = ({ definition: { model, whiteLabel = [] } }: Joined): string[] => [
    model,
    ...whiteLabel.filter((label: Theirs) => label.fingerprint).map((label: Theirs) => label.model),
  ];
  for (const { models } of rowsOf(scratchFolder(), QUIRKS)) {
    if (models === "any") continue;
    const listed = all.filter(({ definition }) => models.includes(definition.model));
    expect(new Set(models)).toEqual(new Set(listed.flatMap(namesOf)));
  }
});
