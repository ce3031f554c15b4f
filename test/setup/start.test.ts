import { join } from "node:path";
import { connectAsync } from "mqtt";
import { describe, expect, onTestFinished, test } from "vitest";
import { startDaemon } from "../../src/daemon.js";
import { silentLog } from "../../src/wiring/log.js";
import { fakeZigbee2mqtt } from "../connectors/fakes/zigbee2mqtt.js";
import { receiver } from "../notify/receiver.js";
import { OWNER, scratchFolder } from "../support/house.js";
import { examplesIn } from "../support/manual.js";
import { freePort, hearthgate } from "../support/process.js";
import { lacks } from "../support/programs.mjs";
import { mosquittoAsInTheManual } from "./mosquitto.js";

test("the page's first example leads from an empty folder to an undo", async () => {
  const bridge = await fakeZigbee2mqtt();
  const { url, username, password } = bridge.config.mqtt;
  const directory = join(scratchFolder(), "home");
  const [first = "", second = ""] = examplesIn("start.md", "sh")[0]?.match(/^hearthgate .*/gm) ?? [];
  // Fitted to the test's broker, and kept on loopback.
  const fitted = first
    .replace("--ntfy", `--ntfy ${(await receiver()).url}/home --home ${directory}`)
    .replace("mqtt://localhost:1883", `${url.replace("//", `//${username}:${password}@`)}`)
    .replace("--lan", `--port ${await freePort()}`);
  for (const line of [fitted, `${second} --home ${directory}`]) {
    expect(await hearthgate(line.split(" ").slice(1))).toMatchObject({ code: 0, stderr: "" });
  }

  const { core, services, stop } = await startDaemon({ directory, log: silentLog });
  onTestFinished(stop);
  const room = services.climate
    .status()
    .rooms.find(({ thermostats }) => thermostats.includes("upstairs_guest_room"));
  const shown = () => bridge.truth.occupied_heating_setpoint;
  await expect.poll(shown).toBe(room?.setpoint);
  const owner = core.bind({ kind: "person", ...OWNER });
  const change = await owner.submit({ action: "room.set", device: room?.id, params: { setpoint: 23 } });
  await expect.poll(shown).toBe(23);
  expect((await core.controls.undo(OWNER, change.id)).outcome).toBe("executed");
  await expect.poll(shown).toBe(room?.setpoint);
});

describe.skipIf(lacks("mosquitto"))("the page's access list (needs mosquitto)", () => {
  const commands = [
    ...["home/heater/set", "zigbee2mqtt/Hall/set", "zigbee2mqtt/Hall/set/state", "zigbee2mqtt/up/Hall/set"],
    ...[
      "cmnd/kettle/POWER",
      "cmnd/tasmotas/Backlog",
      "W/portal/settings/0/Mode",
      "shellies/plug/relay/0/command",
    ],
  ];
  const reports = [
    ...["home/heater", "zigbee2mqtt/Hall", "zigbee2mqtt/Hall/availability", "zigbee2mqtt/bridge/devices"],
    ...["stat/kettle/RESULT", "tele/kettle/LWT", "tasmota/discovery/AABBCC/config"],
    ...[
      "homeassistant/status",
      "hearthgate/engage",
      "hearthgate/room/hall/setpoint",
      "hearthgate/holiday/days",
    ],
  ];

  test("lets devices report and only the door command", async () => {
    const { url } = await mosquittoAsInTheManual();
    const signIn = async (username?: string) => {
      const client = await connectAsync(url, { username, password: username, reconnectPeriod: 0 });
      onTestFinished(() => client.endAsync(true));
      const heard: string[] = [];
      client.on("message", (topic) => heard.push(topic));
      await client.subscribeAsync("#");
      return { client, heard };
    };
    await expect(signIn()).rejects.toThrow("Not authorized");
    const [door, devices] = [await signIn("hearthgate"), await signIn("devices")];
    for (const topic of [...commands, ...reports]) await devices.client.publishAsync(topic, "x", { qos: 1 });
    for (const topic of commands) await door.client.publishAsync(topic, "x", { qos: 1 });
    for (const { heard } of [door, devices])
      await expect.poll(() => heard).toEqual([...reports, ...commands]);
  });
});
