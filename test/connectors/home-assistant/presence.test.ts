import { expect, test } from "vitest";
import { wirePresence } from "../../../src/wiring/presence.js";
import { OWNER, testHouse } from "../../support/house.js";
import { fakeBroker } from "../fakes/network.js";

async function begin(before?: (broker: Awaited<ReturnType<typeof fakeBroker>>) => void) {
  const broker = await fakeBroker();
  before?.(broker);
  const config = { mqtt: broker.config, show_in_home_assistant: true };
  const house = await testHouse({ config, wire: (core) => [wirePresence(core)] });
  const on = (topic: string) => broker.heard.filter((message) => message.topic === topic);
  const latest = (topic: string) => () => on(topic).at(-1)?.text;
  await expect.poll(latest("hearthgate/availability")).toBe("online");
  return { broker, house, on, latest };
}

test("it shows the status and the waiting approvals, and goes offline when it stops", async () => {
  const { house, latest } = await begin();
  await house.agent().submit({ action: "garage.open", params: {} });
  await expect.poll(latest("hearthgate/state")).toBe('{"status":"running","engaged":false,"waiting":1}');
  await house.controls.engage(OWNER);
  await expect.poll(latest("hearthgate/state")).toBe('{"status":"stopped","engaged":true,"waiting":1}');
  await house.stop();
  await expect.poll(latest("hearthgate/availability")).toBe("offline");
});

test("its one control engages the switch, and no message releases it", async () => {
  const { broker, house, on } = await begin();
  const announcements = () => on("homeassistant/device/hearthgate/config");
  const parts = Object.values<{ command_topic?: string }>(
    JSON.parse(announcements()[0]?.text ?? "").components,
  );
  expect(parts.flatMap((part) => part.command_topic ?? [])).toEqual(["hearthgate/engage"]);

  broker.publish("hearthgate/engage", "PRESS");
  await expect.poll(() => house.view.killSwitch().engaged).toBe(true);
  for (const word of ["PRESS", "OFF", "RELEASE", ""]) broker.publish("hearthgate/engage", word);
  // Home Assistant's birth message is answered, and shows that all before it has been read.
  broker.publish("homeassistant/status", "online");
  await expect.poll(announcements).toHaveLength(2);
  expect(house.view.killSwitch().engaged).toBe(true);
});

test("a retained press does not stop the house at each start", async () => {
  const { house } = await begin((broker) => broker.publish("hearthgate/engage", "PRESS", true));
  await house.settle();
  expect(house.view.killSwitch().engaged).toBe(false);
});
