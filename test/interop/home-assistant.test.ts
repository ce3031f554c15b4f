import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { withEntries } from "../../src/config/additions.js";
import { withValue } from "../../src/config/edits.js";
import { connected } from "../connectors/bench.js";
import { scratchFolder, setpoint, verdict } from "../support/house.js";
import { examplesIn } from "../support/manual.js";
import { openListener, startMosquitto } from "../support/mosquitto.mjs";
import { freePort, hearthgate, ProcessHome } from "../support/process.js";
import { installHomeAssistant, startHomeAssistant } from "./home-assistant/server.js";

/** Of an entity of ours. The test's own thermostats always warn that they have no saved temperature. */
const COMPLAINT =
  /(WARNING|ERROR)(?!.*generic_thermostat).*(mqtt|template|sensor|climate|number|water_heater)/;
const timeout = 400_000;

beforeAll(installHomeAssistant, 1_200_000);

/** A home that `init` and `discover` made for a real Home Assistant, with the manual's battery, running. */
async function homeBeside(units: "metric" | "us_customary", sections: Record<string, unknown> = {}) {
  const brokerPort = await freePort();
  const startBroker = () => startMosquitto(scratchFolder(), openListener(brokerPort));
  let killBroker = await startBroker();
  onTestFinished(() => killBroker());
  const server = await startHomeAssistant(units, brokerPort);
  // These have no state until they are first set.
  for (const entity_id of ["switch.kettle", "light.lamp"])
    await server.call("homeassistant.turn_off", { entity_id });
  await server.call("cover.set_cover_position", { entity_id: "cover.blinds", position: 100 });
  const home = new ProcessHome(await freePort());
  const environment = { HOME_ASSISTANT_TOKEN: server.token };
  const cli = async (...words: string[]) => {
    const { code, stdout, stderr } = await hearthgate([...words, "--home", home.directory], environment);
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  };
  const links = ["--home-assistant", server.url, "--mqtt", `mqtt://127.0.0.1:${brokerPort}`];
  await cli("init", "--yes", "--timezone", "Europe/Berlin", "--port", String(home.port), ...links);
  expect(await cli("discover")).toMatch(/living_room +new +thermostat +home_assistant +Living room/);
  await cli("discover", "--all");

  const config = join(home.directory, "config/hearthgate.yaml");
  const { devices } = parse(
    examplesIn("home-assistant.md", "yaml").find((text) => text.includes("kind: battery")) ?? "",
  );
  const edit = (change: (text: string) => string | undefined) =>
    home.write("config/hearthgate.yaml", change(readFileSync(config, "utf8")));
  const set = (path: string[], value: unknown) => edit((text) => withValue(text, path, value));
  edit((text) => withEntries(text, ["devices"], devices));
  for (const [key, section] of Object.entries({ ...sections, show_in_home_assistant: true }))
    set([key], section);
  const owner = (await cli("token", "create", "test", "--role", "owner")).trim();
  await home.start(environment);
  const call = async (method: string, path: string, body?: object) =>
    (await home.call(owner, method, path, body)).body;
  const states = async () =>
    Object.fromEntries((await call("GET", "/v1/devices")).devices.map(({ id, state }: never) => [id, state]));
  await expect.poll(states).toMatchObject({ living_room: { mode: "heat" }, battery: { mode: "auto" } });
  const target = async () => (await server.entity("climate.living_room")).attributes.temperature;
  return {
    server,
    home,
    set,
    restartBroker: async () => {
      await killBroker();
      killBroker = await startBroker();
    },
    call,
    states,
    target,
    cli,
    ask: (request: object) => call("POST", "/v1/actions", request),
  };
}

test("a real Home Assistant's devices are found, set and put back, and a change made there holds", {
  timeout,
}, async () => {
  const { server, call, ask, states, target, cli } = await homeBeside("metric");
  expect(await states()).toMatchObject({
    living_room: { setpoint: 19, temperature: 19.5 },
    window: { open: false },
    battery: { soc: 64, flow_w: 1200, reserve: 10 },
  });
  const change = await ask(setpoint(21.5));
  expect([verdict(change), await target()]).toEqual(["executed/ok", 21.5]);
  expect([verdict(await call("POST", `/v1/actions/${change.id}/undo`, {})), await target()]).toEqual([
    "executed/ok",
    19,
  ]);

  await call("DELETE", "/v1/holds/living_room");
  await server.call("climate.set_temperature", { entity_id: "climate.living_room", temperature: 22 });
  await expect
    .poll(async () => (await call("GET", "/v1/holds")).holds)
    .toContainEqual(expect.objectContaining({ device: "living_room", property: "setpoint" }));

  for (const [action, device, params] of [
    ["plug.set", "kettle", { on: true }],
    ["light.set", "lamp", { on: true, brightness: 40 }],
    ["cover.set", "blinds", { position: 30 }],
  ] as const)
    expect([device, verdict(await ask({ action, device, params }))]).toEqual([device, "executed/ok"]);

  const inverter = async () => [
    (await server.entity("input_select.inverter_mode")).state,
    (await server.entity("input_number.charge_power")).state,
  ];
  await ask({
    action: "battery.set",
    device: "battery",
    params: { mode: "charge", power_w: 2500 },
    for: "30m",
  });
  expect(await inverter()).toEqual(["Force Charge", "2.5"]);
  // A person whose phone has never been seen has no value, which is a fault to `doctor`.
  await server.write("device_tracker.phone", "home", { source_type: "router" });
  expect(await cli("doctor")).toMatch(/ok +home_assistant/);

  await expect.poll(async () => (await server.entity("sensor.hearthgate_status")).state).toBe("running");
  await server.call("button.press", { entity_id: "button.hearthgate_engage_kill_switch" });
  await expect
    .poll(async () => (await server.entity("binary_sensor.hearthgate_kill_switch")).state)
    .toBe("on");
  await expect.poll(inverter).toEqual(["Self Use", "0.0"]);
});

test("a real Home Assistant says who is home, and who made a change", { timeout }, async () => {
  const { server, call, states, cli } = await homeBeside("metric");
  expect((await states()).resident).toEqual({});
  for (const [zone, present] of [
    ["home", true],
    ["not_home", false],
  ] as const) {
    await server.write("device_tracker.phone", zone, { source_type: "router" });
    await expect.poll(states).toMatchObject({ resident: { present } });
  }

  const outcomeOf = async (setpoint: number) => {
    await expect.poll(states).toMatchObject({ living_room: { setpoint } });
    const { holds } = await call("GET", "/v1/holds");
    return [
      holds.filter(({ device }: never) => device === "living_room").length,
      await cli("why", "living_room"),
    ];
  };
  const byAutomation = [0, expect.stringContaining("by an automation in Home Assistant")];
  await server.call("input_boolean.turn_on", { entity_id: "input_boolean.by_event" });
  expect(await outcomeOf(17)).toEqual(byAutomation);
  await server.call("input_boolean.turn_on", { entity_id: "input_boolean.by_time" });
  expect(await outcomeOf(18)).toEqual(byAutomation);
  await server.call("script.warm", { degrees: 22 });
  expect(await outcomeOf(22)).toEqual([1, expect.stringContaining("by Resident in Home Assistant")]);
});

test.for([
  ["metric", 50, 55],
  ["us_customary", 122, 131],
] as const)(
  "a real water heater is found, set and put back in %s units",
  { timeout },
  async ([units, before, after]) => {
    const { server, call, ask, states } = await homeBeside(units);
    const entity_id = "water_heater.tank";
    const shown = async () => {
      const { state, attributes } = await server.entity(entity_id);
      return [state, attributes.temperature];
    };
    await server.call("water_heater.set_temperature", { entity_id, temperature: before });
    await expect.poll(states).toMatchObject({ tank: { mode: "off", setpoint: 50 } });
    const change = await ask({
      action: "water_heater.set",
      device: "tank",
      params: { mode: "eco", setpoint: 55 },
    });
    expect([verdict(change), await shown()]).toEqual(["executed/ok", ["eco", after]]);
    expect(verdict(await call("POST", `/v1/actions/${change.id}/undo`, {}))).toBe("executed/ok");
    expect(await shown()).toEqual(["off", before]);
  },
);

test("a real Home Assistant cools and keeps a range, and each is put back", { timeout }, async () => {
  const { server, call, ask, states } = await homeBeside("metric");
  const set = (device: string, params: object) => ask({ action: "thermostat.set", device, params });
  const undo = ({ id }: { id: string }) => call("POST", `/v1/actions/${id}/undo`, {});
  const shown = async (id: string) => {
    const { state, attributes } = await server.entity(`climate.${id}`);
    return { state, ...attributes };
  };
  const byHand = (id: string, service: string, data: object) =>
    server.call(`climate.${service}`, { entity_id: `climate.${id}`, ...data });

  await byHand("bedroom", "set_temperature", { temperature: 18 });
  await expect.poll(states).toMatchObject({ bedroom: { mode: "off", setpoint: 18 } });
  const cooling = await set("bedroom", { mode: "cool", setpoint: 24 });
  expect(verdict(cooling)).toBe("executed/ok");
  expect(await shown("bedroom")).toMatchObject({ state: "cool", temperature: 24, hvac_action: "idle" });
  expect(verdict(await undo(cooling))).toBe("executed/ok");
  expect(await shown("bedroom")).toMatchObject({ state: "off", temperature: 18 });

  await byHand("heat_pump", "set_hvac_mode", { hvac_mode: "heat_cool" });
  await byHand("heat_pump", "set_temperature", { target_temp_low: 20, target_temp_high: 25 });
  await expect
    .poll(states)
    .toMatchObject({ heat_pump: { mode: "auto", setpoint_low: 20, setpoint_high: 25 } });
  const owners = { state: "heat_cool", target_temp_low: 20, target_temp_high: 25 };
  expect((await set("heat_pump", { setpoint: 18 })).outcome).not.toBe("executed");
  expect(await shown("heat_pump")).toMatchObject(owners);

  const lower = await set("heat_pump", { setpoint_low: 18 });
  expect(verdict(lower)).toBe("executed/ok");
  expect(await shown("heat_pump")).toMatchObject({ ...owners, target_temp_low: 18 });
  expect(verdict(await undo(lower))).toBe("executed/ok");
  expect(await shown("heat_pump")).toMatchObject(owners);

  const onlyCooling = await set("heat_pump", { mode: "cool", setpoint: 23 });
  expect(verdict(onlyCooling)).toBe("executed/ok");
  expect(await shown("heat_pump")).toMatchObject({ state: "cool", temperature: 23 });
  expect(verdict(await undo(onlyCooling))).toBe("executed/ok");
  expect(await shown("heat_pump")).toMatchObject(owners);
});

test("a real Home Assistant tells a steady sensor from a dead one", { timeout }, async () => {
  const brokerPort = await freePort();
  onTestFinished(await startMosquitto(scratchFolder(), openListener(brokerPort)));
  const { url, token, write } = await startHomeAssistant("metric", brokerPort);
  await write("sensor.steady", "19");
  await write("sensor.dead", "19");
  const entities = { steady: "sensor.steady", dead: "sensor.dead", gone: "sensor.gone" };
  const subject = { kind: "sensor", connector: "home_assistant", entities };
  const bench = await connected({ home_assistant: { url, token }, devices: { subject } });
  await write("sensor.steady", "19");
  const fresh = () => bench.reports.flatMap(({ state, retained }) => (retained ? [] : Object.keys(state)));
  await bench.until(() => fresh().length > 1);
  expect(new Set(fresh())).toEqual(new Set(["steady"]));
});

test("a home in °F is read and commanded in °C, and an undo gives the very degree back", {
  timeout,
}, async () => {
  const { call, ask, states, target } = await homeBeside("us_customary");
  expect((await states()).living_room.setpoint).toBeCloseTo(18.9, 1);
  const change = await ask(setpoint(21));
  expect([verdict(change), await target()]).toEqual(["executed/ok", 70]);
  expect([verdict(await call("POST", `/v1/actions/${change.id}/undo`, {})), await target()]).toEqual([
    "executed/ok",
    66,
  ]);
});

const first_week = { daily: { "00:00": 20 } };
const ROOMS = {
  rooms: {
    lounge: { name: "Ann's {{ lounge }} #1/+", thermostats: ["living_room"], first_week },
    spare: { thermostats: ["bedroom"], first_week },
  },
  hot_water: { water: { water_heater: "tank" } },
};

/** A home with rooms, once Home Assistant shows them. */
async function homeInside(units: "metric" | "us_customary", sections = {}) {
  const beside = await homeBeside(units, { ...ROOMS, ...sections });
  const { server } = beside;
  const shown = (id: string) =>
    expect.poll(
      async () => {
        const { state, attributes } = await server.entity(id);
        return { state, ...attributes };
      },
      { timeout: 60_000 },
    );
  const entity_id = "climate.hearthgate_lounge";
  await shown(entity_id).toMatchObject({ state: "heat" });
  return {
    ...beside,
    shown,
    lounge: () => shown(entity_id),
    dial: (temperature: number) => server.call("climate.set_temperature", { entity_id, temperature }),
  };
}

test("a room is set from a real Home Assistant, and undone as the app does it", { timeout }, async () => {
  const energy = { currency: "EUR", import_price: { source: "fixed", price: 0.3 } };
  const { server, call, cli, home, target, shown, lounge, dial } = await homeInside("metric", { energy });
  await lounge().toMatchObject({
    ...{ temperature: 20, current_temperature: 19.5, hvac_action: "heating", reason: "week" },
    ...{ min_temp: 10, max_temp: 26, target_temp_step: 0.5, friendly_name: ROOMS.rooms.lounge.name },
  });
  await dial(22.5);
  await lounge().toMatchObject({ temperature: 22.5, set_by: "Home Assistant" });
  await expect.poll(target).toBe(22.5);
  const { activity } = await call("GET", "/v1/activity?source_kind=home_assistant");
  const { results } = await call("POST", "/v1/undo", { ids: activity.map(({ id }: never) => id) });
  expect(results.map(verdict)).toEqual(["executed/ok"]);
  await lounge().toMatchObject({ temperature: 20, reason: "week" });
  await expect.poll(target).toBe(20);

  await server.call("climate.turn_off", { entity_id: "climate.hearthgate_lounge" });
  await lounge().toMatchObject({ state: "off", hvac_action: "off" });
  await server.call("climate.set_temperature", {
    ...{ entity_id: "climate.hearthgate_lounge", hvac_mode: "heat", temperature: 19 },
  });
  await lounge().toMatchObject({ state: "heat", temperature: 19 });
  await server.call("button.press", { entity_id: "button.hearthgate_lounge_resume_week" });
  await lounge().toMatchObject({ temperature: 20 });
  await server.call("water_heater.set_temperature", {
    entity_id: "water_heater.hearthgate_water",
    temperature: 55,
  });
  await shown("water_heater.hearthgate_water").toMatchObject({
    state: "auto",
    temperature: 55,
    min_temp: 45,
  });

  await server.call("number.set_value", { entity_id: "number.hearthgate_holiday_days", value: 7 });
  await shown("switch.hearthgate_holiday").toMatchObject({ state: "on" });
  await shown("sensor.hearthgate_holiday_ends").toMatchObject({ state: expect.stringMatching(/^2\d{3}-/) });
  await dial(23);
  await lounge().toMatchObject({ temperature: 16, refused: expect.stringContaining("holiday") });
  await server.call("switch.turn_off", { entity_id: "switch.hearthgate_holiday" });
  await shown("sensor.hearthgate_holiday_ends").toMatchObject({ state: "unknown" });
  await server.call("button.press", { entity_id: "button.hearthgate_pause_agents" });
  await shown("binary_sensor.hearthgate_agents_paused").toMatchObject({ state: "on" });
  await shown("sensor.hearthgate_price").toMatchObject({ state: "0.3", unit_of_measurement: "EUR/kWh" });
  await shown("sensor.hearthgate_plan").toMatchObject({ state: "No change is planned", changes: [] });
  await shown("sensor.hearthgate_saving_today").toMatchObject({ device_class: "monetary" });

  expect(await cli("discover")).not.toMatch(/hearthgate_|Hearthgate [A-Z]|Ann's/);
  expect(server.log()).not.toMatch(COMPLAINT);
  expect(home.log).not.toContain("makes no sense");
});

test("a real Home Assistant in °F follows the rooms through a reload, a new broker and a death", {
  timeout,
}, async () => {
  const { home, set, states, target, restartBroker, shown, lounge, dial } = await homeInside("us_customary", {
    temperature_unit: "fahrenheit",
  });
  await lounge().toMatchObject({ temperature: 68, min_temp: 50, max_temp: 78, target_temp_step: 1 });
  await dial(71);
  await lounge().toMatchObject({ temperature: 71 });
  await expect.poll(target).toBe(71);

  set(["rooms"], { lounge: { ...ROOMS.rooms.lounge, name: "Parlour" } });
  set(["devices", "loop"], {
    kind: "thermostat",
    connector: "home_assistant",
    entity: "climate.hearthgate_lounge",
  });
  home.daemon?.kill("SIGHUP");
  await shown("climate.hearthgate_spare").toEqual({ state: undefined });
  await lounge().toMatchObject({ friendly_name: "Parlour", temperature: 71 });
  await expect.poll(() => home.log).toContain("is Hearthgate's own");
  expect((await states()).loop).toEqual({});

  await restartBroker();
  await lounge().toMatchObject({ state: "unavailable" });
  await lounge().toMatchObject({ state: "heat" });
  await dial(69);
  await lounge().toMatchObject({ temperature: 69 });

  await home.stop("SIGKILL");
  await lounge().toMatchObject({ state: "unavailable" });
});

test("a battery is driven by a real Home Assistant's script and button", { timeout }, async () => {
  const brokerPort = await freePort();
  onTestFinished(await startMosquitto(scratchFolder(), openListener(brokerPort)));
  const server = await startHomeAssistant("metric", brokerPort);
  const shows = (option: string) => ({ "input_select.inverter_mode": option });
  const modes = {
    auto: {
      write: [{ action: "input_button.press", entity: "input_button.stop_charging" }],
      read: shows("Self Use"),
    },
    charge: {
      write: [{ action: "script.force_charge", data: { watts: "$power_w" } }],
      read: shows("Force Charge"),
    },
  };
  const entities = { soc: "sensor.battery_level" };
  const bench = await connected({
    home_assistant: { url: server.url, token: server.token },
    devices: {
      subject: { kind: "battery", connector: "home_assistant", entities, modes, allow_no_watchdog: true },
    },
  });
  // The bench's clock runs fast, and Home Assistant keeps real time.
  const send = (params: Record<string, string | number>) =>
    bench.connector.send("subject", { params }, new AbortController().signal);
  expect(await send({ mode: "charge", power_w: 2500 })).toEqual({ status: "sent" });
  await expect.poll(() => bench.state).toMatchObject({ mode: "charge", power_w: 2500 });
  expect((await server.entity("input_number.charge_power")).state).toBe("2.5");
  expect(await send({ mode: "auto" })).toEqual({ status: "sent" });
  await expect.poll(() => bench.state.mode).toBe("auto");
});
