import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withDaemon } from "../../src/cli/local-client.js";
import { judgeDisk } from "../../src/cli/setup/checks/machine.js";
import { doctor } from "../../src/cli/setup/doctor.js";
import { startDaemon } from "../../src/daemon.js";
import { SimulatedClock } from "../../src/model/simulated-clock.js";
import { silentLog } from "../../src/wiring/log.js";
import { SECRET } from "../connectors/conformance.js";
import { fakeBroker, fakeServer, listen } from "../connectors/fakes/network.js";
import { entity, fakeHomeAssistant, thermostat } from "../connectors/home-assistant/fake.js";
import { receiver } from "../notify/receiver.js";
import { scratchFolder, writeInto } from "../support/house.js";
import { ableAnswer } from "./able-model.js";
import { paced } from "./paced.js";
import { printed } from "./terminal.js";

const plug = (id: string) => ({
  kind: "plug",
  connector: "mqtt",
  state_topic: id,
  command_topic: `${id}/set`,
});
const hall = { kind: "thermostat", connector: "home_assistant", entity: "climate.hall" };

function homeWith(config: object, directory = scratchFolder()) {
  writeInto(directory, "config/hearthgate.yaml", { timezone: "UTC", http: { port: 0 }, ...config });
  return directory;
}

async function examine(directory: string) {
  const output = printed();
  const well = await paced((clock) => doctor(directory, undefined, clock));
  return { well, report: output.out };
}

async function modelServing(...names: string[]) {
  const asked: string[] = [];
  const { host } = await fakeServer(({ method, url, headers, body }) => {
    asked.push(`${method} ${url.pathname}`);
    if (headers.authorization !== `Bearer ${SECRET}`) return [401, {}];
    return [200, method === "GET" ? { data: names.map((id) => ({ id })) } : ableAnswer(JSON.parse(body))];
  });
  return {
    asked,
    model: { provider: "openai-compatible", base_url: `http://${host}/v1`, name: "qwen3", api_key: SECRET },
  };
}

test("a sound home passes, and nothing is commanded", async () => {
  const [broker, server] = [await fakeBroker(), await fakeHomeAssistant(thermostat())];
  const { model, asked } = await modelServing("qwen3:latest");
  broker.publish("fan", { on: true }, true);
  const config = { mqtt: broker.config, home_assistant: server.settings, agent: { model } };
  const { well, report } = await examine(homeWith({ ...config, devices: { fan: plug("fan"), hall } }));
  for (const subject of ["files", "mqtt", "home_assistant", "devices.hall", "model", "database"]) {
    expect(report).toContain(`ok      ${subject}:`);
  }
  expect(report).toMatch(/devices.fan: It reports on true\..*clock: .*disk: /s);
  expect([well, broker.heard, server.calls, asked]).toEqual([
    true,
    [],
    [],
    ["GET /v1/models", ...Array(3).fill("POST /v1/chat/completions")],
  ]);
});

test("each faulty device is told apart, with its own mend", async () => {
  const [broker, server] = [await fakeBroker(), await fakeHomeAssistant()];
  broker.publish("odd", { on: "ON" }, true);
  const devices = { silent: plug("silent"), odd: plug("odd"), hall };
  const { well, report } = await examine(
    homeWith({ mqtt: broker.config, home_assistant: server.settings, devices }),
  );
  expect(well).toBe(false);
  expect(report).toMatch(/fault +devices.silent: It said nothing within 10s.\n +→ Check its state_topic/);
  expect(report).toMatch(/fault +devices.odd: What it reports as on is not.*\n +→ Correct its mapping/);
  expect(report).toMatch(
    /fault +devices.hall: .*climate.hall is not in Home Assistant.\n +→ Look its entities up/,
  );
});

test("an entity whose unit does not fit its property is a fault", async () => {
  const server = await fakeHomeAssistant(
    entity("sensor.level", "50", { unit_of_measurement: "%" }),
    entity("number.limit", "40", { unit_of_measurement: "A" }),
  );
  const entities = { soc: "sensor.level", power_w: "number.limit" };
  const devices = { battery: { kind: "battery", connector: "home_assistant", entities } };
  const { well, report } = await examine(homeWith({ home_assistant: server.settings, devices }));
  expect(well).toBe(false);
  expect(report).toMatch(/fault +devices.battery: number.limit counts in "A", and power_w is in W/);
  expect(report).not.toMatch(/ok +devices.battery/);
});

test("wrong passwords are named once, are tried once, and are not shown", async () => {
  const [broker, server, { model }] = [await fakeBroker(), await fakeHomeAssistant(), await modelServing()];
  const { report } = await examine(
    homeWith({
      mqtt: { ...broker.config, password: "wrong-one" },
      home_assistant: { ...server.settings, token: "wrong-one" },
      agent: { model: { ...model, api_key: "wrong-one" } },
      devices: { fan: plug("fan"), hall },
    }),
  );
  expect(report).toMatch(/fault +mqtt: .*Not authorized.\n +→ Check mqtt.username and mqtt.password/);
  expect(report).toMatch(/fault +home_assistant: .*refused the token/);
  expect(report).toMatch(/fault +model: .*refuses the key.\n +→ Check agent.model.api_key/);
  expect(report).toContain("devices.fan: It is behind mqtt, which is down.");
  expect(report).not.toContain("wrong-one");
  expect(server.logins).toBe(1);
});

test("a broker that never answers and a model that is not there are faults", async () => {
  const [{ host }, gone] = [
    await listen(createServer((socket) => socket.resume())),
    await listen(createServer()),
  ];
  await gone.drop();
  const model = { provider: "openai-compatible", base_url: `http://${gone.host}/v1`, name: "qwen3" };
  const { report } = await examine(homeWith({ mqtt: { url: `mqtt://${host}` }, agent: { model } }));
  expect(report).toMatch(/fault +mqtt: .*\n +→ Start the broker/);
  expect(report).toMatch(/fault +model: .*ECONNREFUSED.*\n +→ Start the model's server/);
});

test("a model that its endpoint does not list is a warning that names those it does", async () => {
  const { well, report } = await examine(
    homeWith({ agent: { model: (await modelServing("llama3")).model } }),
  );
  expect(report).toContain("warning model: Its endpoint does not list qwen3, but: llama3.");
  expect(well).toBe(true);
});

test("an embedded broker's port in use is a fault", async () => {
  const { port } = await listen(createServer());
  expect((await examine(homeWith({ mqtt: { embedded: true, port } }))).report).toMatch(
    /fault +mqtt: .*cannot listen/,
  );
});

test("a running daemon vouches for a device that retains nothing, and is told to restart for a new one", async () => {
  const broker = await fakeBroker();
  const home = homeWith({ mqtt: broker.config, devices: { fan: plug("fan") } });
  const daemon = await startDaemon({ directory: home, log: silentLog });
  onTestFinished(daemon.stop);
  const isHeard = () => {
    broker.publish("fan", { on: false });
    return daemon.core.home.device("fan")?.available;
  };
  await expect.poll(isHeard).toBe(true);
  broker.publish("lamp", { on: true }, true);
  const { report } = await examine(
    homeWith({ mqtt: broker.config, devices: { fan: plug("fan"), lamp: plug("lamp") } }, home),
  );
  expect(report).toMatch(/ok +daemon: .*ok +devices.fan: .*warning devices.lamp: .*→ Reload the daemon/s);
});

test("a notice channel that refuses is a fault, and having none is a warning", async () => {
  const hook = await receiver(403);
  const [told, untold] = [homeWith({ notify: [{ webhook: hook.url }] }), homeWith({})];
  for (const directory of [told, untold])
    onTestFinished((await startDaemon({ directory, log: silentLog })).stop);
  await withDaemon(told, (daemon) => daemon.call("notices.test", {}));
  expect(await examine(told)).toEqual({
    well: false,
    report: expect.stringMatching(/fault +notices: .*it answered 403/),
  });
  expect(await examine(untold)).toEqual({
    well: true,
    report: expect.stringContaining("warning notices: They reach nobody."),
  });
});

test("a clock behind the audit log, and then a damaged database, are faults", async () => {
  const home = homeWith({});
  const clock = new SimulatedClock(Date.now() + 86_400_000);
  await (await startDaemon({ directory: home, log: silentLog, clock })).stop();
  expect((await examine(home)).report).toMatch(/fault +clock: .*well before.*\n +→ .*set-ntp/);
  writeFileSync(join(home, "data/hearthgate.db"), "not a database".repeat(1000));
  expect((await examine(home)).report).toMatch(/fault +database: .*damaged.*\n +→ Bring a backup back/);
});

test("files that do not load are listed, and the machine is still checked", async () => {
  const { well, report } = await examine(homeWith({ timezone: "Mars", mqqt: {} }));
  expect(report).toMatch(/(fault +files: config\/hearthgate.yaml:\d+:\d+: .*){2}disk: /s);
  expect(well).toBe(false);
});

test.each([
  ["fault", 0xef53, 10],
  ["warning", 0xef53, 200],
  ["ok", 0xef53, 5000],
  ["warning", 0x01021994, 5000],
  ["fault", 0x6969, 5000],
])("a disk is judged %s for file system %i with %i MiB", (level, type, bavail) => {
  expect(judgeDisk({ type, bavail, bsize: 2 ** 20 }).level).toBe(level);
});

test("the weather's source is tried", async () => {
  const server = await fakeHomeAssistant(
    entity("weather.daily", "sunny", { temperature: 3, supported_features: 1 }),
    entity("weather.hourly", "sunny", { temperature: 3, supported_features: 2 }),
  );
  server.forecasts.set("weather.hourly", [{ datetime: "2100-01-01T00:00:00Z", temperature: 4 }]);
  const reportOn = async (entity: string) => {
    const weather = { source: "home-assistant", entity };
    const location = { latitude: 52.5, longitude: 13.4 };
    return (await examine(homeWith({ home_assistant: server.settings, location, weather }))).report;
  };
  expect(await reportOn("weather.hourly")).toContain("ok      weather: Its forecast has");
  expect(await reportOn("weather.daily")).toContain("warning weather: Its source has no hourly forecast.");
  expect(await reportOn("weather.typo")).toContain(
    "fault   weather: Its source gave nothing: it has no entity",
  );
});
