import { EventEmitter, once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { CLOSE_RELOADING } from "../../src/model/api.js";
import { sourceOf } from "../../src/model/source.js";
import { startPeers } from "../app/support/peers.mjs";
import { battery, OWNER, plug, writeInto } from "../support/house.js";
import { freePort, processHome } from "../support/process.js";
import { CONFIG, mqttHome } from "./mqtt-home.js";

const CHANGE = { variables: { guests: { initial: false } } };

async function takePort(port: number) {
  const server = createServer().listen(port, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return port;
}

test("a new config takes over, and the boiler, a heater, a forced battery and a boost carry on", async () => {
  const home = await mqttHome();
  const { daemon } = home;
  const boost = await home.ask(plug("fan", true, { for: "1h" }));
  await home.ask(battery({ mode: "charge", power_w: 1000 }, { for: "1h" }));
  const agent = daemon.core.bind(sourceOf({ name: "agent", role: "agent" }));
  const card = await agent.submit({ action: "mail.send", params: {} });
  // Too warm for either to start, and too cold for either to stop.
  home.report("desk", { temperature: 19.9 });
  home.report("valve", { temperature: 19.9 });
  await expect.poll(() => daemon.core.home.device("valve")?.state.temperature).toBe(19.9);
  const claims = () => {
    const { view, home: live } = daemon.core;
    const leases = view.leases().map(({ action_id, property }) => `${action_id} ${property}`);
    const away = live.devices().filter(({ available }) => !available);
    return [leases.sort(), view.holds().length, view.approvals().map(({ id }) => id), away];
  };
  const before = claims();
  expect(before[2]).toEqual([card.approval_id]);
  home.commands.length = 0;

  expect(await home.reloadWith(CHANGE)).toBe(true);
  expect(daemon.core.home.device("guests")?.state.value).toBe(false);
  expect(await home.commandsSoFar()).toEqual([]);
  expect(claims()).toEqual([...before.slice(0, 3), []]);
  expect(home.warnings).toEqual([]);
  expect(home.client.connected).toBe(true);

  expect((await daemon.core.controls.undo(OWNER, boost.id)).outcome).toBe("executed");
  home.report("desk", { temperature: 20 });
  await expect.poll(() => home.states.heater?.on).toBe(false);
});

test("the kill switch stays engaged", async () => {
  const home = await mqttHome();
  await home.daemon.core.controls.engage(OWNER, {});
  await home.reloadWith(CHANGE);
  expect(home.daemon.core.view.killSwitch().engaged).toBe(true);
});

test("a device, a room and a heat source that the config no longer has are put back first", async () => {
  const home = await mqttHome();
  await home.ask(plug("fan", true, { for: "1h" }));
  const { fan: _, ...devices } = home.config.devices;
  expect(await home.reloadWith({ devices, rooms: {}, climate: {} })).toBe(true);
  expect(home.states).toMatchObject({
    fan: { on: false },
    heater: { on: false },
    boiler: { on: false },
    valve: { setpoint: 20 },
  });
  expect([home.daemon.core.view.leases(), home.warnings]).toEqual([[], []]);
});

test.each([
  ["an open window's setpoint", { windows: ["desk"], window_delay: "0s" }, { open: true }, 10],
  ["a shift", { sensor: "desk" }, { temperature: 15 }, 23],
])("a valve that leaves its room does not keep %s", async (_name, keys, report, setpoint) => {
  const home = await mqttHome();
  const { lounge, study } = home.config.rooms;
  home.report("desk", report);
  await expect.poll(() => home.daemon.core.home.device("desk")?.state).toMatchObject(report);
  await home.reloadWith({ rooms: { study, lounge: { ...lounge, ...keys } } });
  await expect.poll(() => home.states.valve?.setpoint).toBe(setpoint);
  await home.reloadWith({ rooms: { study }, climate: {} });
  expect(home.states.valve?.setpoint).toBe(20);
});

test("a device that only has a new id is not switched", async () => {
  const home = await mqttHome();
  await home.ask(plug("fan", true, { for: "1h" }));
  const { fan, boiler, ...others } = home.config.devices;
  const devices = { ...others, blower: fan, furnace: boiler };
  home.commands.length = 0;
  await home.reloadWith({ devices, climate: { heat_source: { device: "furnace" } } });
  expect(await home.commandsSoFar()).toEqual([]);
  const leased = home.daemon.core.view.leases().map(({ device }) => device);
  expect(leased.sort()).toEqual(["blower", "furnace", "heater"]);
});

test("a running boiler stays on when it is to rest on from now", async () => {
  const home = await mqttHome();
  const { devices } = home.config;
  await home.reloadWith({ devices: { ...devices, boiler: { ...devices.boiler, safe: { on: true } } } });
  expect(await home.commandsSoFar()).toEqual(['boiler {"on":true}']);
  expect(home.daemon.core.view.leases("boiler")).toEqual([]);
});

test("a request in flight gets its answer, and so does every call during the handover", async () => {
  const home = await mqttHome();
  const confirming = new EventEmitter();
  home.slow.set("fan", once(confirming, "done"));
  const socket = new WebSocket(`ws://127.0.0.1:${home.port}/v1/ws`);
  const closed = once(socket, "close");
  const answer = home.http("POST", "/v1/actions", plug("fan", true));
  await expect.poll(() => home.commands).toHaveLength(1);
  let isOver = false;
  const reloaded = home.reloadWith(CHANGE).finally(() => {
    isOver = true;
  });
  expect((await home.http("GET", "/v1/rooms")).status).toBe(200);
  confirming.emit("done");
  const outcomes = new Set<string>();
  for (let on = false; !isOver; on = !on)
    outcomes.add((await home.http("POST", "/v1/actions", plug("fan", on))).body.outcome);
  expect([(await answer).body.outcome, ...outcomes]).toEqual(["executed", "executed"]);
  expect([await reloaded, (await closed)[0]]).toEqual([true, CLOSE_RELOADING]);
});

test("a turn of the agent is let finish, but not at a stop", async () => {
  const peers = await startPeers();
  onTestFinished(() => peers.stop());
  const home = await mqttHome({ agent: { model: peers.model } });
  const begin = async (after: Promise<unknown>) => {
    peers.script.push({ say: "It is warm.", after });
    const turn = home.daemon.services.agent.send("owner", { text: "How warm is it?" });
    await expect.poll(() => peers.script).toEqual([]);
    return { turn };
  };
  const thinking = new EventEmitter();
  const first = await begin(once(thinking, "done"));
  const reloaded = home.reloadWith(CHANGE);
  await home.commandsSoFar();
  thinking.emit("done");
  expect([(await first.turn).ending, await reloaded]).toEqual(["answered", true]);

  const second = await begin(new Promise(() => {}));
  const givenUp = home.reloadWith({});
  await home.commandsSoFar();
  await home.daemon.stop();
  expect([(await second.turn).ending, await givenUp]).toEqual(["interrupted", false]);
  expect(home.states.heater?.on).toBe(false);
});

test("a broken config changes nothing and says why, and one that says the same starts nothing anew", async () => {
  const home = await mqttHome();
  const { core } = home.daemon;
  expect(await home.reloadWith({ timezone: "Mars/Olympus" })).toBe(false);
  expect(home.warnings.join()).toMatch(/Nothing was reloaded.*hearthgate.yaml:\d+:\d+: timezone/s);
  writeInto(home.directory, CONFIG, `# A comment.\n${JSON.stringify(home.config)}`);
  expect(await home.daemon.reload()).toBe(true);
  expect(home.daemon.core).toBe(core);
  expect((await home.http("GET", "/v1/status")).body.files).toEqual([]);
});

test("a changed mapping takes effect too", async () => {
  const home = await mqttHome();
  const mapping = (from: string) => ({ connector: "mqtt", properties: { temperature: { path: from } } });
  writeInto(home.directory, "mappings/probe.yaml", mapping("inside"));
  const { devices } = home.config;
  expect(
    await home.reloadWith({ devices: { ...devices, desk: { ...devices.desk, mapping: "probe" } } }),
  ).toBe(true);
  writeInto(home.directory, "mappings/probe.yaml", mapping("outside"));
  await home.daemon.reload();
  await home.commandsSoFar();
  home.report("desk", { inside: 19, outside: 12 });
  await expect.poll(() => home.daemon.core.home.device("desk")?.state.temperature).toBe(12);
});

test("with a port that is in use, the config from before takes over again", async () => {
  const home = await mqttHome();
  const port = await takePort(await freePort());
  expect(await home.reloadWith({ ...CHANGE, http: { port } })).toBe(false);
  const { files } = (await home.http("GET", "/v1/status")).body;
  expect(files.join(" ")).toContain(`The new config cannot start. Cannot listen on 127.0.0.1:${port}`);
  expect(home.daemon.core.home.device("guests")).toBeUndefined();
  expect(await home.commandsSoFar()).toEqual([]);

  const free = await freePort();
  expect(await home.reloadWith({ http: { port: free } })).toBe(true);
  expect((await fetch(`http://127.0.0.1:${free}/healthz`)).status).toBe(200);
  await expect(home.http("GET", "/v1/status")).rejects.toThrow();
});

test("SIGHUP loads an edited config", async () => {
  const home = await processHome();
  const token = await home.token();
  await home.start();
  home.write(CONFIG, { timezone: "UTC", http: { port: home.port }, ...CHANGE });
  home.daemon?.kill("SIGHUP");
  const devices = async () => (await home.call(token, "GET", "/v1/devices")).body.devices;
  await expect.poll(devices).toMatchObject([{ id: "guests" }]);
  expect((await home.cli("status")).code).toBe(0);
  expect(await home.stop()).toBe(0);
});
