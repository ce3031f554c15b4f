import { describe, expect, test } from "vitest";
import { connect, lease, loadConfig } from "../bench.js";
import { liveHouse } from "../live-house.js";
import { begin, configOf, HALL } from "./begin.js";
import { context, entity, fakeHomeAssistant, thermostat } from "./fake.js";

describe("a thermostat", () => {
  test("takes its limits and modes from the entity", async () => {
    const climate = thermostat({ hvac_modes: ["off", "heat", "heat_cool", "dry"], target_temp_step: 0.1 });
    const { server, bench } = await begin(HALL, [climate]);
    expect(bench.abilities.offers).toEqual({
      setpoint: { min: 7, max: 35, step: 0.1 },
      mode: { values: ["off", "heat", "auto", "dry"] },
    });
    expect(await bench.send({ setpoint: 20.3, mode: "auto" })).toMatchObject({ confirmedBy: "device" });
    expect(server.history.at(-1)).toMatchObject({ state: "heat_cool", attributes: { temperature: 20.3 } });
    expect(await bench.send({ mode: "cool" })).toMatchObject({ status: "not_sent" });
  });

  test("in a °F home is read in °C and commanded in whole °F", async () => {
    const climate = thermostat({ temperature: 68, current_temperature: 59, min_temp: 50, max_temp: 95 });
    const { server, bench } = await begin(HALL, [climate], "°F");
    expect(bench.state).toMatchObject({ setpoint: 20, temperature: 15 });
    expect(bench.abilities.offers?.setpoint).toEqual({ min: 10, max: 35, fahrenheit_step: 1 });
    expect(await bench.send({ setpoint: 25 })).toMatchObject({ confirmedBy: "device" });
    expect(server.calls[0]?.data).toEqual({ temperature: 77 });
  });

  test("is read afresh when the home changes its units", async () => {
    const { server, bench } = await begin(HALL, [thermostat({ temperature: 20 })]);
    server.unit = "°F";
    server.fire("core_config_updated", {});
    server.set("climate.hall", undefined, { temperature: 68, current_temperature: 59 });
    await bench.until(() => bench.state.temperature === 15);
    expect(new Set(bench.reports.map(({ state }) => state.setpoint))).toEqual(new Set([20]));
  });

  test("says who changed it: a user is a person, and our own call is not", async () => {
    const { server, bench } = await begin(HALL, [thermostat()]);
    const originOf = async (setpoint: number) => {
      await bench.until(() => bench.state.setpoint === setpoint);
      return bench.reports.find(({ state }) => state.setpoint === setpoint)?.origin;
    };
    await bench.send({ setpoint: 21 });
    expect(await originOf(21)).toBe("device");
    server.set("climate.hall", undefined, { temperature: 22 }, context("owner"));
    expect(await originOf(22)).toBe("person");
    server.set("climate.hall", undefined, { temperature: 23 });
    expect(await originOf(23)).toBeUndefined();
  });

  test("takes another user's change for a person's, even while our call is unanswered", async () => {
    const { server, bench } = await begin(HALL, [thermostat()]);
    server.treat = () => {
      server.set("climate.hall", "off", {}, context("guest"));
      return "hang";
    };
    await bench.send({ setpoint: 21 });
    expect(bench.reports.find(({ state }) => state.mode === "off")?.origin).toBe("person");
  });

  test("is not confirmed by a call that succeeds and changes nothing", async () => {
    const { server, bench } = await begin(HALL, [thermostat()]);
    server.treat = () => "deaf";
    expect(await bench.send({ setpoint: 21 })).toEqual({ status: "sent", confirmedBy: undefined });
  });

  test("may have acted if the error comes from its integration", async () => {
    const { server, bench } = await begin(HALL, [thermostat()]);
    server.treat = () => "home_assistant_error";
    expect(await bench.send({ setpoint: 21 })).toMatchObject({ status: "unknown" });
  });

  test("gets no call while its entity is unavailable", async () => {
    const { server, bench } = await begin(HALL, [thermostat()]);
    server.set("climate.hall", "unavailable");
    await bench.until(() => !bench.available);
    expect(await bench.send({ setpoint: 21 })).toMatchObject({ status: "not_sent" });
    expect(server.calls).toEqual([]);
    expect(bench.warnings()).toEqual([expect.stringContaining("climate.hall is unavailable")]);
  });
});

test("a light that is off has a brightness of 0, and every percentage survives the trip through 255", async () => {
  const lamp = entity("light.lamp", "off", { supported_color_modes: ["brightness"] });
  const { bench } = await begin({ kind: "light", entity: "light.lamp" }, [lamp]);
  expect(bench.state).toEqual({ on: false, brightness: 0 });
  for (const brightness of [1, 33, 50, 99, 100, 0]) {
    expect(await bench.send({ brightness })).toMatchObject({ confirmedBy: "device" });
  }
  expect(bench.state.on).toBe(false);
  expect(await bench.send({ on: false, brightness: 40 })).toMatchObject({ status: "not_sent" });
});

test("a cover with no position only opens and closes, and reports none while it moves", async () => {
  const gate = entity("cover.gate", "closed", { supported_features: 3 });
  const { server, bench } = await begin({ kind: "cover", entity: "cover.gate" }, [gate]);
  expect(bench.abilities.offers).toEqual({ position: { step: 100 } });
  expect(await bench.send({ position: 100 })).toMatchObject({ confirmedBy: "device" });
  server.set("cover.gate", "closing", { current_position: 0 });
  await bench.until(() => bench.reports.some(({ state }) => !("position" in state)));
  expect(bench.state.position).toBe(100);
});

test("a cover that is open by an unknown amount has no position, and one that only tilts takes none", async () => {
  const blind = entity("cover.blind", "open", { supported_features: 7, current_position: 40 });
  const { server, bench } = await begin({ kind: "cover", entity: "cover.blind" }, [blind]);
  server.set("cover.blind", "open", { current_position: null, supported_features: 7 });
  await bench.until(() => bench.reports.at(-1)?.unknown?.includes("position"));
  server.set("cover.blind", "open", { supported_features: 48 });
  await bench.until(() => !bench.abilities.offers?.position);
});

test("a switch that has no state yet is available", async () => {
  const server = await fakeHomeAssistant(entity("switch.new", "unknown"));
  const house = await liveHouse(configOf(server.settings, { kind: "plug", entity: "switch.new" }));
  expect(house.subject()).toMatchObject({ available: true, state: {} });
});

describe("a reading is fresh", () => {
  const entities = { temperature: "sensor.room", humidity: "sensor.damp" };
  async function room() {
    const { server, bench } = await begin({ kind: "sensor", entities }, [
      entity("sensor.room", "19", { unit_of_measurement: "°C" }),
      entity("sensor.damp", "50", { unit_of_measurement: "%" }),
    ]);
    const fresh = () => bench.reports.flatMap(({ state, retained }) => (retained ? [] : Object.keys(state)));
    return { server, bench, fresh };
  }

  test("while its integration keeps writing the same value", async () => {
    const { server, bench, fresh } = await room();
    server.steady.add("sensor.room");
    await bench.until(() => fresh().length >= 2, 500);
    expect(new Set(fresh())).toEqual(new Set(["temperature"]));
  });

  test("not by an attribute, a neighbour, a return from unavailable, or a reconnect", async () => {
    const { server, bench, fresh } = await room();
    server.set("sensor.room", undefined, { linkquality: 80 });
    server.set("sensor.room", "unavailable");
    server.set("sensor.room", "19");
    server.set("sensor.damp", "51");
    await bench.until(() => bench.state.humidity === 51);
    expect(bench.reports).toContainEqual({ state: { temperature: 19 }, retained: true });
    server.fire("core_config_updated", {});
    await bench.until(() => server.logins === 2 && bench.available);
    expect(fresh()).toEqual(["humidity"]);
  });

  test("not by a thermostat's new setpoint", async () => {
    const { bench } = await begin(HALL, [thermostat()]);
    await bench.send({ setpoint: 21 });
    expect(bench.reports.filter(({ state, retained }) => !retained && "temperature" in state)).toEqual([]);
  });
});

test("a switch whose state is assumed is confirmed only by the bridge", async () => {
  const { bench } = await begin({ kind: "plug", entity: "switch.radio" }, [
    entity("switch.radio", "off", { assumed_state: true }),
  ]);
  expect(await bench.send({ on: true })).toMatchObject({ confirmedBy: "bridge" });
});

test("a sensor converts units, and says when a reading is no longer known", async () => {
  const entities = { temperature: "sensor.out", load_w: "sensor.load" };
  const { server, bench } = await begin({ kind: "sensor", entities }, [
    entity("sensor.out", "50", { unit_of_measurement: "°F" }),
    entity("sensor.load", "1.234", { unit_of_measurement: "kW" }),
  ]);
  expect(bench.state).toEqual({ temperature: 10, load_w: 1234 });
  server.set("sensor.out", "unknown");
  await bench.until(() => bench.reports.at(-1)?.unknown?.includes("temperature"));
  expect(bench.available).toBe(true);
});

describe("a battery of entities", () => {
  const battery = {
    kind: "battery",
    entities: { soc: "sensor.level", flow_w: "sensor.flow", power_w: "number.power" },
    invert: ["flow_w"],
    modes: {
      auto: { "select.mode": "Self Use", "switch.grid": false },
      hold: { "select.mode": "Back Up", "switch.grid": false },
      charge: { "select.mode": "Back Up", "switch.grid": true },
    },
    allow_no_watchdog: true,
  };
  const inverter = () => [
    entity("sensor.level", "64", { unit_of_measurement: "%" }),
    entity("sensor.flow", "1.2", { unit_of_measurement: "kW" }),
    entity("number.power", "0.0", { unit_of_measurement: "kW", min: 0, max: 5, step: 0.1 }),
    entity("select.mode", "Self Use"),
    entity("switch.grid", "off"),
  ];

  test("sets its power before a forced mode, and never reports the mode that it passes through", async () => {
    const { server, bench } = await begin(battery, inverter());
    expect(bench.state).toEqual({ mode: "auto", soc: 64, flow_w: -1200, power_w: 0 });
    expect(bench.abilities).toMatchObject({
      offers: { power_w: { max: 5000, step: 100 } },
      failsSafe: false,
    });
    expect(await bench.send({ mode: "charge", power_w: 2500 })).toMatchObject({ confirmedBy: "device" });
    expect(server.calls.map((call) => call.entity)).toEqual(["number.power", "select.mode", "switch.grid"]);
    expect(server.calls[0]?.data).toEqual({ value: 2.5 });
    expect(bench.reports.map(({ state }) => state.mode)).not.toContain("hold");
  });

  test("is driven by actions and buttons, which carry its power and its lease", async () => {
    const data = { device_id: "abc", power: "$power_w", duration: "$minutes" };
    const modes = {
      auto: {
        write: [{ action: "button.press", entity: "button.stop" }],
        read: { "sensor.forced": "Stopped" },
      },
      charge: {
        write: [{ "switch.grid": true }, { action: "inverter.force_charge", data }],
        read: { "sensor.forced": { starts_with: "Charging" } },
      },
    };
    const extra = [entity("button.stop", "unknown"), entity("sensor.forced", "Stopped")];
    const { server, bench } = await begin(
      { ...battery, entities: { soc: "sensor.level" }, invert: [], modes },
      [...inverter(), ...extra],
    );
    server.treat = (call) => {
      if (call.entity === "switch.grid") return undefined;
      server.set("sensor.forced", call.service === "press" ? "Stopped" : `Charging at ${call.data.power}W`);
      return "deaf";
    };
    const timer = lease({ mode: "charge" }, { mode: "auto" }, 1_799_000);
    expect(await bench.send({ mode: "charge" }, { timer })).toMatchObject({ confirmedBy: "device" });
    expect((await bench.send({ power_w: 900 }, { timer })).confirmedBy).toBeDefined();
    expect(await bench.send({ mode: "auto" })).toMatchObject({ confirmedBy: "device" });
    expect(server.calls.filter((call) => call.entity !== "switch.grid")).toEqual([
      {
        entity: "inverter.force_charge",
        service: "force_charge",
        data: { ...data, power: 3000, duration: 30 },
      },
      {
        entity: "inverter.force_charge",
        service: "force_charge",
        data: { ...data, power: 900, duration: 30 },
      },
      { entity: "button.stop", service: "press", data: {} },
    ]);
  });

  test("fills in a variable at any depth of an action's data", async () => {
    const data = { variables: { power: "$power_w", phases: ["-$power_w"] } };
    const charge = { write: [{ action: "script.turn_on", data }], read: { "switch.grid": true } };
    const modes = { auto: { "switch.grid": false }, charge };
    const { server, bench } = await begin(
      { ...battery, entities: { soc: "sensor.level" }, invert: [], modes },
      inverter(),
    );
    server.treat = () => {
      server.set("switch.grid", "on");
      return "deaf";
    };
    await bench.send({ mode: "charge", power_w: 900 });
    expect(server.calls[0]?.data).toEqual({ variables: { power: 900, phases: [-900] } });
  });

  test("is not read from an entity that takes a variable", async () => {
    const modes = {
      auto: { "switch.grid": false },
      charge: { "number.watts": "$power_w", "switch.grid": true },
    };
    const { server, bench } = await begin(
      { ...battery, entities: { soc: "sensor.level" }, invert: [], modes },
      [...inverter(), entity("number.watts", "0")],
    );
    expect(await bench.send({ mode: "charge", power_w: 900 })).toMatchObject({ confirmedBy: "device" });
    expect(server.calls[0]?.data).toEqual({ value: 900 });
  });

  test("is left in doubt when a later step is refused", async () => {
    const { server, bench } = await begin(battery, inverter());
    server.treat = (call) => (call.entity === "switch.grid" ? "not_found" : undefined);
    expect(await bench.send({ mode: "charge" })).toMatchObject({ status: "unknown", confirmedBy: undefined });
    expect(bench.state.mode).toBe("hold");
  });

  test("neither sets nor believes a power that counts in amperes", async () => {
    const limit = entity("number.power", "40", { unit_of_measurement: "A", min: 0, max: 185 });
    const { server, bench } = await begin(battery, [...inverter(), limit]);
    const sentence = 'number.power counts in "A", and power_w is in W.';
    expect(await bench.send({ mode: "charge", power_w: 150 })).toEqual({
      status: "not_sent",
      detail: sentence,
    });
    expect([server.calls, bench.state.power_w, bench.abilities.offers?.power_w]).toEqual([
      [],
      undefined,
      undefined,
    ]);
    expect(bench.warnings()).toEqual([expect.stringContaining(sentence)]);
  });

  test("loses only the value of an entity that is unavailable, and still returns to auto", async () => {
    const { server, bench } = await begin(battery, inverter());
    await bench.send({ mode: "charge", power_w: 2500 });
    server.set("number.power", "unavailable");
    await bench.until(() => bench.reports.at(-1)?.unknown?.includes("power_w"));
    expect(await bench.send({ mode: "hold", power_w: 100 })).toMatchObject({ status: "not_sent" });
    expect(await bench.send({ mode: "auto", power_w: 0 })).toMatchObject({ status: "unknown" });
    expect([bench.available, bench.state.mode]).toEqual([true, "auto"]);
  });

  test("has no mode while an entity that decides it is unknown", async () => {
    const { server, bench } = await begin(battery, inverter());
    server.set("switch.grid", "unknown");
    await bench.until(() => bench.reports.at(-1)?.unknown?.includes("mode"));
  });

  test("can leave a mode that the config does not name, and be put back in it", async () => {
    const { server, bench } = await begin(battery, [...inverter(), entity("select.mode", "Feed In")]);
    const mode = String(bench.state.mode);
    expect(await bench.send({ mode: "charge" })).toMatchObject({ confirmedBy: "device" });
    expect(await bench.send({ mode })).toMatchObject({ confirmedBy: "device" });
    expect(["select.mode", "switch.grid"].map((id) => server.entities.get(id)?.state)).toEqual([
      "Feed In",
      "off",
    ]);
  });

  test("has no forced mode without the owner's word", () => {
    const config = configOf(
      { url: "http://127.0.0.1:1", token: "x" },
      { ...battery, allow_no_watchdog: false },
    );
    expect(() => loadConfig(config)).toThrow(/modes has forced modes.*allow_no_watchdog: true/);
  });
});

test.each([
  [{ kind: "thermostat", entity: "switch.hall" }, "entity must be an entity of the domain climate"],
  [{ kind: "battery", modes: { auto: { "number.a": "$minutes" } } }, "an entity with a fixed state"],
  [
    {
      kind: "battery",
      modes: { auto: { write: [{ action: "a.b", data: { c: ["$watts"] } }], read: { "a.b": 1 } } },
    },
    "has $watts",
  ],
  [{ kind: "sensor" }, "entities must name an entity for each property"],
  [{ kind: "plug", entity: "switch.a", entities: { on: "switch.b" } }, 'is set through "entity"'],
  [{ kind: "battery", entities: { reserve: "sensor.reserve" } }, "domain number or input_number"],
  [{ kind: "sensor", entities: { co2: "sensor.a" }, invert: ["co"] }, "must be a reading"],
])("the config %j is refused", (device, words) => {
  expect(() => loadConfig(configOf({ url: "http://127.0.0.1:1", token: "x" }, device))).toThrow(words);
});

test("a refused token is not tried again soon, since Home Assistant may ban the address", async () => {
  const server = await fakeHomeAssistant(thermostat());
  const bench = await connect(configOf({ ...server.settings, token: "a-wrong-token" }, HALL));
  await bench.until(() => bench.warnings().length > 0);
  await bench.pass(600_000, 30_000);
  expect(server.logins).toBe(1);
  expect(bench.warnings()).toEqual([expect.stringContaining("refused the token")]);
});

test("a link that goes silent without closing is noticed, and made again", async () => {
  const { server, bench } = await begin(HALL, [thermostat()]);
  server.frozen = true;
  await bench.until(() => !bench.available, 1000);
  server.frozen = false;
  await bench.until(() => bench.available, 250);
  expect(bench.warnings()).toEqual([expect.stringContaining("does not answer")]);
});
