import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { connectAsync } from "mqtt";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { startDaemon } from "../../src/daemon.js";
import { isRecord } from "../../src/model/json.js";
import type { State } from "../../src/model/kinds.js";
import { silentLog } from "../../src/wiring/log.js";
import { type Settings, settings } from "../../src/wiring/settings.js";
import { startPeers } from "../app/support/peers.mjs";
import { notesHouse } from "../gateways/desktop.js";
import { example, gatewayHouse } from "../gateways/house.js";
import { scratchFolder, writeInto } from "../support/house.js";
import { examplesIn } from "../support/manual.js";
import { freePort } from "../support/process.js";

// The files of 0.1.0, never to be edited: what its `demo` and `init` wrote, and its manual's examples.
const RELEASE = fileURLToPath(new URL("../fixtures/release-0.1.0", import.meta.url));
const GATEWAYS = join(RELEASE, "gateways");

function copyOf(name: string) {
  const home = scratchFolder();
  cpSync(join(RELEASE, name), home, { recursive: true });
  return home;
}

/** Runs a home as it is written, but with its addresses on loopback, and MQTT devices that do as they are told. */
async function run(directory: string, change = (written: Settings) => written) {
  const peers = await startPeers({ battery: { mode: "auto", soc: 50 }, water_heater: { on: false } });
  const port = await freePort();
  const { mqtt, http } = settings.parse({
    timezone: "UTC",
    mqtt: { embedded: true, port },
    http: { port: 0 },
  });
  const adjust = (written: Settings) => {
    const devices = JSON.parse(
      JSON.stringify(written.devices).replaceAll("http://127.0.0.1:8471", peers.url),
    );
    return change({ ...written, mqtt, http, devices });
  };
  const daemon = await startDaemon({ directory, log: silentLog, adjust });
  const client = await connectAsync(`mqtt://127.0.0.1:${port}`);
  onTestFinished(async () => {
    await daemon.stop();
    await client.endAsync(true);
    peers.stop();
  });
  const states: Record<string, State> = {};
  const report = (device: string, values: State) => {
    states[device] = { ...states[device], ...values };
    client.publish(`home/${device}`, JSON.stringify(states[device]), { retain: true });
  };
  client.on("message", (topic, payload) => report(topic.split("/")[1] ?? "", JSON.parse(String(payload))));
  await client.subscribeAsync("home/+/set");
  const done = (rule: string) => () =>
    daemon.core.view
      .activity({})
      .find(({ source, outcome }) => source.name === rule && outcome === "executed")?.params;
  return { core: daemon.core, report, done };
}

const FREEZING = { mode: "heat", setpoint: 10, temperature: 5 };

test("the demo's home guards against frost, and reaches its polled devices", async () => {
  const { core, report, done } = await run(copyOf("demo"));
  report("bedroom", FREEZING);
  await expect.poll(done("frost")).toMatchObject({ setpoint: 19 });
  await expect.poll(() => core.home.device("battery")?.state.soc).toBe(50);
});

test("the home that init wrote runs, and so do its examples once it has their devices", async () => {
  const bare = await run(copyOf("init"));
  expect(bare.core.view.policy("plug.set", "agent")?.tier).toBe(3);

  const home = copyOf("init");
  cpSync(join(RELEASE, "demo/config"), join(home, "config"), { recursive: true });
  const examples = readFileSync(join(home, "rules/heating.yaml"), "utf8");
  writeInto(home, "rules/heating.yaml", examples.replace(/^# (?=- | {2})/gm, ""));
  const { report, done } = await run(home);
  report("bedroom", FREEZING);
  await expect.poll(done("frost")).toMatchObject({ setpoint: 19 });
});

test("the changelog's lines mend the policy that init wrote, and loosen nothing for an agent's plugs", async () => {
  const home = copyOf("init");
  const merged = (old: unknown, added: unknown): unknown =>
    isRecord(old) && isRecord(added)
      ? {
          ...old,
          ...Object.fromEntries(Object.entries(added).map(([key, item]) => [key, merged(old[key], item)])),
        }
      : added;
  const written = parse(readFileSync(join(home, "policies/devices.yaml"), "utf8"));
  writeInto(
    home,
    "policies/devices.yaml",
    merged(written, parse(examplesIn("../CHANGELOG.md", "yaml")[0] ?? "")),
  );
  const { view } = (await run(home)).core;
  const tiers = [
    view.policy("thermostat.set", "agent"),
    view.policy("plug.set", "agent"),
    view.policy("plug.set", "person"),
  ];
  expect(tiers.map((entry) => entry?.tier)).toEqual([2, 3, 1]);
});

test("the example rules heat a cold room, and start the boiler for it", async () => {
  const { report, done } = await run(copyOf("rules"));
  report("boiler", { on: false });
  report("bathroom", { ...FREEZING, heating: true });
  await expect.poll(done("frost")).toEqual({ setpoint: 18 });
  await expect.poll(done("boiler")).toEqual({ on: true });
});

test("the energy example uses power while the price is below zero", async () => {
  const paid = settings.parse({
    timezone: "UTC",
    energy: { import_price: { source: "fixed", price: -0.1 } },
  }).energy;
  const { report, done } = await run(copyOf("energy"), (written) => ({
    ...written,
    energy: written.energy &&
      paid && { ...written.energy, import_price: paid.import_price, solar: undefined },
  }));
  report("battery", { mode: "auto", soc: 50 });
  report("heater", { on: false });
  await expect.poll(done("paid_to_use")).toBeDefined();
});

test("the desktop host's config and policy guard a folder", async () => {
  const { notes, client } = await notesHouse(GATEWAYS);
  const [source, destination] = [join(notes, "a"), join(notes, "b")];
  writeFileSync(source, "Milk");
  await client.callTool({ name: "move_file", arguments: { source, destination } });
  expect(existsSync(destination)).toBe(true);
});

test("the program that guards a payment runs under LiteLLM's policy", async () => {
  const house = await gatewayHouse(example("litellm-policy.yaml", {}, GATEWAYS));
  const env = { HEARTHGATE_URL: house.url, HEARTHGATE_TOKEN: house.as("gateway").token };
  const running = promisify(execFile)(process.execPath, [join(GATEWAYS, "guard.mjs")], { env });
  await house.approve();
  expect((await running).stdout).toContain("Paying 49.99");
});
