import { expect, test } from "vitest";
import { plug, TestHouse, testHouse } from "../support/house.js";
import { hearthgate } from "../support/process.js";

const rules = [
  { id: "boiler", while: "group.valves.exists(valve, valve.heating)", then: [plug("heater", true)] },
  {
    id: "damp",
    when: { device: "living_room", property: "humidity", above: 70 },
    then: [plug("lamp", true)],
  },
  { id: "wary", while: "group.valves.exists(v, has(v.heating) && v.heating)", then: [plug("heater", true)] },
  { id: "cold", while: "home.living_room.temperature < 7", then: [plug("lamp", true)] },
];

async function expectWarnings({ directory }: TestHouse) {
  const { code, stderr } = await hearthgate(["check", "--home", directory]);
  expect(code).toBe(0);
  expect(stderr.split("\n").filter((line) => line.includes("never reports"))).toEqual([
    expect.stringMatching(
      /^rules\/home.yaml:\d+:\d+: In the rule "boiler": It reads living_room.heating, .* leave living_room out/,
    ),
    expect.stringContaining('"damp": It reads living_room.humidity'),
  ]);
}

test("check names a rule that reads what a mapping leaves out, before the daemon has ever run", async () => {
  const living_room = { groups: ["valves"], properties: { setpoint: {}, temperature: {} } };
  await expectWarnings(new TestHouse({ rules, settings: { living_room } }));
});

test("check names a rule that reads what a connector said its device never reports, and the rule still loads", async () => {
  const house = await testHouse({ rules, settings: { living_room: { groups: ["valves"] } } });
  house.device("living_room").listener?.describe("living_room", { reports: ["temperature"] });
  const { properties = {} } = house.core.home.device("living_room") ?? {};
  expect(Object.keys(properties)).toEqual(["setpoint", "mode", "temperature"]);
  await house.settle();
  await expectWarnings(house);
});
