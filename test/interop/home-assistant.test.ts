import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { withDevices } from "../../src/cli/setup/add-devices.js";
import { scratchFolder, setpoint, verdict } from "../support/house.js";
import { examplesIn } from "../support/manual.js";
import { openListener, startMosquitto } from "../support/mosquitto.mjs";
import { freePort, hearthgate, ProcessHome } from "../support/process.js";
import { installHomeAssistant, startHomeAssistant } from "./home-assistant/server.js";

const timeout = 400_000;

beforeAll(installHomeAssistant, 1_200_000);

/** A home that `init` and `discover` made for a real Home Assistant, with the manual's battery, running. */
async function homeBeside(units: "metric" | "us_customary") {
  const brokerPort = await freePort();
  onTestFinished(await startMosquitto(scratchFolder(), openListener(brokerPort)));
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
  const { devices } = parse(examplesIn("home-assistant.md", "yaml")[1] as string);
  home.write(
    "config/hearthgate.yaml",
    `${withDevices(readFileSync(config, "utf8"), devices)}show_in_home_assistant: true\n`,
  );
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
  expect(await cli("doctor")).toMatch(/ok +home_assistant/);

  await server.call("button.press", { entity_id: "button.hearthgate_engage_kill_switch" });
  await expect
    .poll(async () => (await server.entity("binary_sensor.hearthgate_kill_switch")).state)
    .toBe("on");
  await expect.poll(inverter).toEqual(["Self Use", "0.0"]);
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
