import { describe, expect, test } from "vitest";
import type { State } from "../../../src/model/kinds.js";
import { thermostatPolicy } from "../../support/house.js";
import { liveHouse } from "../live-house.js";
import { begin, configOf, HALL } from "./begin.js";
import { context, effectOf, fakeHomeAssistant, thermostat } from "./fake.js";

const BOTH_WAYS = ["off", "heat", "cool", "heat_cool"];
const CONFIRMED = { status: "sent", confirmedBy: "device" };
const MAY_TURN_OFF = {
  "thermostat.set": { ...thermostatPolicy, hold: "1h", params: { mode: { enum: ["off"] } } },
};

async function unit(state: string, attributes: Record<string, unknown> = {}, units = "°C") {
  const { server, bench } = await begin(HALL, [{ ...thermostat(attributes), state }], units);
  const now = () => server.entities.get("climate.hall");
  /** What it has run towards. */
  const runs = () =>
    server.history.flatMap(({ state, attributes }) =>
      state === "off" ? [] : `${state} ${attributes.temperature}`,
    );
  return { server, bench, now, runs };
}

describe("a mode with a setpoint", () => {
  test("never heats towards the old setpoint", async () => {
    const { bench, runs } = await unit("off", { temperature: 23 });
    expect(await bench.send({ mode: "heat", setpoint: 19 })).toEqual(CONFIRMED);
    expect(runs()).toEqual(["heat 19"]);
  });

  test("neither cools to the heating setpoint nor heats to the cooling one", async () => {
    const { bench, runs } = await unit("heat", { hvac_modes: BOTH_WAYS });
    expect(await bench.send({ mode: "cool", setpoint: 26 })).toEqual(CONFIRMED);
    expect(await bench.send({ mode: "heat", setpoint: 19 })).toEqual(CONFIRMED);
    expect(runs()).toEqual(["cool 26", "heat 19"]);
    expect(bench.reports.map(({ state }) => state.mode)).not.toContain("off");
  });

  test("does not switch off a valve that only heats", async () => {
    const { server, bench } = await unit("auto", { hvac_modes: ["off", "heat", "auto"] });
    expect(await bench.send({ mode: "heat", setpoint: 21 })).toEqual(CONFIRMED);
    expect(server.history.map(({ state }) => state)).not.toContain("off");
  });

  test("reaches a unit that has no temperature while off, and refuses one", async () => {
    const { server, bench, now } = await unit("off", { temperature: null, supported_features: 384 });
    server.treat = ({ service }) =>
      service === "set_temperature" && now()?.state === "off" ? "service_validation_error" : undefined;
    expect(bench.reports[0]?.unknown).toContain("setpoint");
    expect(bench.abilities.offers).toHaveProperty("setpoint");
    expect(await bench.send({ mode: "heat", setpoint: 21 })).toEqual(CONFIRMED);
  });

  test("leaves the other mode's setpoint alone in a unit that keeps one for each", async () => {
    const { server, bench, now } = await unit("heat", { hvac_modes: BOTH_WAYS });
    const kept: Record<string, unknown> = { heat: 19, cool: 24 };
    server.effectOf = ({ service, data }) => {
      const mode = String(service === "set_hvac_mode" ? data.hvac_mode : now()?.state);
      if (service === "set_temperature" && mode !== "off") kept[mode] = data.temperature;
      return [mode, { temperature: kept[mode] ?? null }];
    };
    expect(await bench.send({ mode: "cool", setpoint: 26 })).toEqual(CONFIRMED);
    expect(kept).toEqual({ heat: 19, cool: 26 });
  });

  test.each(["service_validation_error", "hang"])("is taken back if the new mode meets %s", async (fate) => {
    const { server, bench, now } = await unit("heat", { hvac_modes: BOTH_WAYS });
    server.treat = ({ service, data }) =>
      service === "set_hvac_mode" && data.hvac_mode === "cool" ? fate : undefined;
    expect(await bench.send({ mode: "cool", setpoint: 26 })).toMatchObject({ status: "unknown" });
    expect(now()).toMatchObject({ state: "heat", attributes: { temperature: 19 } });
  });

  test("ends off, whether the setpoint is refused or starts the unit", async () => {
    const { server, bench, now } = await unit("heat", { hvac_modes: BOTH_WAYS });
    server.effectOf = (call) => (call.service === "set_temperature" ? ["heat", call.data] : effectOf(call));
    expect(await bench.send({ mode: "off", setpoint: 17 })).toEqual(CONFIRMED);
    await bench.send({ mode: "heat" });
    server.treat = ({ service }) => (service === "set_temperature" ? "service_validation_error" : undefined);
    expect(await bench.send({ mode: "off", setpoint: 16 })).toMatchObject({ status: "unknown" });
    expect(now()?.state).toBe("off");
  });
});

describe("a range", () => {
  const ranged = { hvac_modes: BOTH_WAYS, supported_features: 3, target_temp_low: 20, target_temp_high: 25 };

  test("is never replaced by one value, and one end keeps the other", async () => {
    const { server, bench } = await unit("heat_cool", { ...ranged, temperature: 22 });
    expect(bench.state).toEqual({ mode: "auto", setpoint_low: 20, setpoint_high: 25, temperature: 18.5 });
    const impossible: State[] = [{ setpoint: 12 }, { mode: "auto", setpoint: 12 }, { setpoint_low: 26 }];
    for (const params of impossible) expect(await bench.send(params)).toMatchObject({ status: "not_sent" });
    expect(await bench.send({ setpoint_low: 18 })).toEqual(CONFIRMED);
    expect(server.calls.map(({ data }) => data)).toEqual([{ target_temp_low: 18, target_temp_high: 25 }]);
  });

  test("is unknown while the unit keeps none, and is set with its mode", async () => {
    const { bench } = await unit("heat", { ...ranged, target_temp_low: null, target_temp_high: null });
    expect(bench.reports[0]?.unknown).toEqual(expect.arrayContaining(["setpoint_low", "setpoint_high"]));
    expect(await bench.send({ setpoint_low: 18, setpoint_high: 24 })).toMatchObject({ status: "not_sent" });
    expect(await bench.send({ mode: "auto", setpoint_low: 18 })).toMatchObject({ status: "not_sent" });
    expect(await bench.send({ mode: "auto", setpoint_low: 18, setpoint_high: 24 })).toEqual(CONFIRMED);
  });

  test("gives its high end as the setpoint for cooling, in a unit that has nothing else", async () => {
    const { server, bench } = await unit("cool", {
      ...ranged,
      supported_features: 2,
      temperature: undefined,
    });
    expect(bench.state.setpoint).toBe(25);
    expect(await bench.send({ setpoint: 27 })).toEqual(CONFIRMED);
    expect(server.calls[0]?.data).toEqual({ target_temp_low: 20, target_temp_high: 27 });
  });
});

test("every mode is read and set, and beside the entity's own auto, heat_cool keeps its name", async () => {
  const hvac_modes = [...BOTH_WAYS, "auto", "dry", "fan_only"];
  const { bench, now } = await unit("heat", { hvac_modes });
  expect(bench.abilities.offers?.mode?.values).toEqual(["off", "heat", "cool", "auto", "dry", "fan_only"]);
  for (const mode of hvac_modes)
    expect([await bench.send({ mode }), now()?.state]).toEqual([CONFIRMED, mode]);
});

test.each([
  ...["heating", "preheating", "defrosting"].map((action) => [action, true] as const),
  ...["cooling", "drying", "fan", "idle", "off"].map((action) => [action, false] as const),
])("the action %s is heating: %s", async (hvac_action, heating) => {
  const { bench } = await unit("heat", { hvac_action });
  expect([bench.state.heating, bench.abilities.reports]).toEqual([heating, ["temperature", "heating"]]);
});

test("a running valve that names no action is known never to report heating, and may be a minute late", async () => {
  const { bench } = await unit("heat");
  expect(bench.abilities).toMatchObject({ reports: ["temperature"], pollMs: 65_000 });
});

test("a setpoint that follows our off a poll later starts no hold, unless a named user set it", async () => {
  const server = await fakeHomeAssistant(thermostat());
  const house = await liveHouse(configOf(server.settings, HALL), { actions: MAY_TURN_OFF });
  expect(await house.set({ mode: "off" })).toMatchObject({ outcome: "executed" });
  await house.pass(45_000, 1000);
  server.set("climate.hall", undefined, { temperature: 7 });
  await house.until(() => house.subject().state.setpoint === 7, 1);
  expect(house.holds()).toEqual([]);
  server.set("climate.hall", undefined, { temperature: 18 }, context("guest"));
  await house.until(() => house.subject().state.setpoint === 18, 1);
  expect(house.holds()).toMatchObject([{ property: "setpoint" }]);
});

test("an undo returns to the heat_cool that has no name of ours", async () => {
  const climate = { ...thermostat({ hvac_modes: [...BOTH_WAYS, "auto"] }), state: "heat_cool" };
  const server = await fakeHomeAssistant(climate);
  const house = await liveHouse(configOf(server.settings, HALL), { actions: MAY_TURN_OFF });
  expect(await house.undo(await house.set({ mode: "off" }))).toMatchObject({ outcome: "executed" });
  expect(server.history.map(({ state }) => state)).toEqual(["off", "heat_cool"]);
});

test("limits that differ by mode are offered at their widest", async () => {
  const { server, bench } = await unit("heat", { hvac_modes: BOTH_WAYS, min_temp: 7, max_temp: 28 });
  server.set("climate.hall", "cool", { min_temp: 16, max_temp: 32 });
  await bench.until(() => bench.state.mode === "cool");
  expect(bench.abilities.offers?.setpoint).toMatchObject({ min: 7, max: 32 });
});

test.each([
  { temperature: 68, target_temp_step: 0.1, step: 1, sent: 71 },
  { temperature: 69.8, target_temp_step: 0.5, step: 1, sent: 71 },
  { temperature: 68.5, target_temp_step: 0.5, step: 0.5, sent: 70.5 },
])("in °F, a unit that shows $temperature is set in steps of $step", async ({ step, sent, ...shown }) => {
  const { server, bench } = await unit("heat", { ...shown, min_temp: 45, max_temp: 95 }, "°F");
  expect(bench.abilities.offers?.setpoint?.fahrenheit_step).toBe(step);
  await bench.send({ setpoint: 21.4 });
  expect(server.calls[0]?.data).toEqual({ temperature: sent });
});
