import { EventEmitter, once } from "node:events";
import { chmodSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { stringify } from "yaml";
import type { SetupStatus } from "../../src/model/setup.js";
import { HomeBroker } from "../../src/wiring/broker.js";
import { FilesInForce } from "../../src/wiring/files-in-force.js";
import { CONFIG, mqttHome } from "../config/mqtt-home.js";
import { MODELS } from "../connectors/fakes/zigbee2mqtt.js";
import { plug, writeInto } from "../support/house.js";

const FIXED = { currency: "EUR", import_price: { source: "fixed", price: 0.3 } };

async function editedHome() {
  const home = await mqttHome();
  writeInto(home.directory, CONFIG, stringify(home.config, { aliasDuplicateObjects: false }));
  mkdirSync(join(home.directory, "rules"));
  const status = async (): Promise<SetupStatus> => (await home.http("GET", "/v1/setup")).body;
  async function settled() {
    await expect.poll(async () => (await status()).files).not.toBe("applying");
    return status();
  }
  return {
    ...home,
    status,
    settled,
    path: join(home.directory, CONFIG),
    /** Gives the answer, or the words of a refusal, once the reload is over. */
    async change(method: string, path: string, body?: object) {
      const answer = await home.http(method, `/v1/setup/${path}`, body);
      await settled();
      return answer.status === 200 ? answer.body : `${answer.status} ${answer.body.detail}`;
    },
    async room(id: string) {
      const { room, revision } = (await status()).rooms.find((one) => one.id === id) ?? {};
      return { ...room, revision };
    },
  };
}

test("only an owner may look or change, and no call takes an address or a secret", async () => {
  const home = await editedHome();
  const calls = home.daemon.services.server.table.commands.filter(({ name }) => name.startsWith("setup."));
  expect([...new Set(calls.map(({ roles }) => String(roles)))]).toEqual(["owner"]);
  for (const { name, route } of calls)
    expect(readFileSync("docs/api.md", "utf8")).toContain(
      `| \`${name}\` | \`${route?.method} ${route?.path}\` |`,
    );
  expect((await home.http("PUT", "/v1/setup/tariff", FIXED, "member")).status).toBe(403);
  const before = home.text();
  for (const import_price of [
    { source: "awattar", url: "http://127.0.0.1" },
    { source: "tibber", token: "secret" },
    { source: "nordpool", area: `\${HOME}` },
  ])
    expect(await home.change("PUT", "tariff", { currency: "EUR", import_price })).toMatch(/^400 /);
  expect(await home.change("POST", "devices", { devices: [{ key: "made up" }] })).toMatch(/^404 .* Search/);
  expect(home.text()).toBe(before);
});

test("a new name and a tariff take effect with no device switched, and the log says by whom", async () => {
  const home = await editedHome();
  const boost = await home.ask(plug("fan", true, { for: "1h" }));
  home.commands.length = 0;
  await home.change("PUT", "rooms/lounge", { ...(await home.room("lounge")), name: `Den \${HOME}\n# 1` });
  await home.change("PUT", "tariff", FIXED);

  const { core } = home.daemon;
  expect(core.home.device("lounge")?.name).toBe("Den $ {HOME} # 1");
  await expect.poll(() => home.daemon.services.planner.energy.facts().price).toBe(0.3);
  expect(await home.commandsSoFar()).toEqual([]);
  expect(core.view.leases("fan")).toMatchObject([{ action_id: boost.id }]);
  expect((await home.status()).changes).toMatchObject([
    { change: "tariff_set", by: { name: "owner" } },
    { change: "room_changed", by: { name: "owner" } },
  ]);
  expect(home.warnings).toEqual([]);
});

test("a device that a search finds is added once, under the name that is chosen", async () => {
  const home = await editedHome();
  const { exposes } = MODELS.valve;
  const list = [
    { ieee_address: "0x00000000000000a1", friendly_name: "0xa1", definition: { model: "Z1", exposes } },
    { ieee_address: "0x00000000000000a2", friendly_name: "Unpaired" },
  ];
  await home.client.publishAsync("zigbee2mqtt/bridge/devices", JSON.stringify(list), {
    retain: true,
    qos: 1,
  });
  const { devices, unusable } = await home.change("POST", "search", {});
  expect([devices, unusable]).toMatchObject([[{ kind: "thermostat", added: false }], [{ name: "Unpaired" }]]);

  const chosen = { key: devices[0].key, name: "Attic valve" };
  await home.change("POST", "devices", { devices: [chosen, chosen] });
  const text = home.text();
  await home.change("POST", "devices", { devices: [{ ...chosen, name: "Again" }] });
  expect(home.text()).toBe(text);
  expect(await home.status()).toMatchObject({
    search: { devices: [{ added: true }] },
    proposals: [{ name: "Attic", thermostats: ["attic_valve"] }],
    changes: [{ change: "devices_added", names: ["Attic valve"] }],
  });
  expect(await home.commandsSoFar()).toEqual([]);
});

test("a room is removed, which puts its heater back, and made again", async () => {
  const home = await editedHome();
  expect(await home.change("DELETE", "rooms/study")).toEqual({});
  expect([home.states.heater?.on, home.daemon.core.home.device("study")]).toEqual([false, undefined]);
  expect(await home.change("DELETE", "rooms/study")).toMatch(/^404/);
  expect(await home.change("DELETE", "rooms/constructor")).toMatch(/^404/);

  const room = { name: "Desk", heaters: ["heater"], sensor: "desk" };
  expect(await home.change("POST", "rooms", room)).toEqual({ id: "desk_room" });
  expect(home.daemon.services.climate.status().rooms[1]?.week.mon).toEqual({ "06:30": 21, "22:00": 17 });
});

test("a room that is made again under its old name has its old week", async () => {
  const home = await editedHome();
  await home.ask({ action: "week.set", device: "study", params: { week: { daily: { "05:15": 19 } } } });
  const { revision: _, ...room } = await home.room("study");
  await home.change("DELETE", "rooms/study");
  await home.change("POST", "rooms", room);
  expect(home.daemon.services.climate.status().rooms[1]?.week.mon).toEqual({ "05:15": 19 });
});

test("the boiler is let go, and set up again to rest on", async () => {
  const home = await editedHome();
  expect(await home.change("DELETE", "rooms/lounge")).toMatch(/^409 .* boiler would have no room left/);
  const toHeater = { choice: { device: "heater", rests_on: false } };
  expect(await home.change("PUT", "heat-source", toHeater)).toMatch(/^409 .* no plug that is free/);
  await home.change("PUT", "heat-source", {});
  expect(home.daemon.services.climate.status().heat_source).toBeUndefined();
  await home.change("PUT", "heat-source", { choice: { device: "boiler", rests_on: true } });
  expect(home.daemon.services.climate.status().heat_source).toMatchObject({ rests_on: true });
});

test("what would not load is refused with its cause, and nothing is written", async () => {
  const home = await editedHome();
  const rule = { id: "cold", while: "home.study.temperature < 5", then: [plug("fan", true)] };
  writeInto(home.directory, "rules/cold.yaml", [rule]);
  await home.daemon.reload();
  const before = home.text();
  const refusals = [
    await home.change("DELETE", "rooms/study"),
    await home.change("POST", "rooms", { name: "Den", thermostats: ["valve"] }),
    await home.change("POST", "rooms", { name: "Den", heaters: ["fan"] }),
    await home.change("POST", "rooms", { name: "LOUNGE", heaters: ["fan"], sensor: "desk" }),
    await home.change("PUT", "tariff", {
      currency: "EUR",
      import_price: { source: "time-of-use", price: 1 },
    }),
    await home.change("PUT", "tariff", { currency: "EUR" }),
  ];
  expect(refusals).toEqual(
    [
      /\nrules\/cold.yaml:\d+:\d+: .*study/,
      /\nrooms.den.thermostats names "valve", which the room "lounge" has already/,
      /Give the room a "sensor"/,
      /There is a room called LOUNGE already/,
      /periods/,
      /import_price/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect([home.text(), (await home.status()).changes]).toEqual([before, []]);
});

test("of two owners, the second is refused while the first is applied, and after that only on the same part", async () => {
  const home = await editedHome();
  const [lounge, study] = [await home.room("lounge"), await home.room("study")];
  // A request under way holds the reload up.
  const confirming = new EventEmitter();
  home.slow.set("fan", once(confirming, "done"));
  const asked = home.ask(plug("fan", true));
  await expect.poll(() => home.commands).toHaveLength(1);
  await home.http("PUT", "/v1/setup/rooms/lounge", { ...lounge, name: "Den" });
  const early = await home.http("PUT", "/v1/setup/rooms/study", { ...study, name: "Office" });
  expect(early.body.detail).toContain("Another change is being put in force");
  confirming.emit("done");
  await Promise.all([asked, home.settled()]);

  expect(await home.change("PUT", "rooms/lounge", { ...lounge, name: "Snug" })).toMatch(
    /^409 .* changed Den/,
  );
  expect(await home.change("DELETE", `rooms/lounge?revision=${lounge.revision}`)).toMatch(/changed Den/);
  await home.change("PUT", "rooms/study", { ...study, name: "Office" });
  expect((await home.status()).rooms.map(({ room }) => room.name)).toEqual(["Den", "Office"]);
});

test.each([
  [CONFIG, "\nvariables: { guests: { initial: false } }\n"],
  ["policies/more.yaml", "actions: { mail.send: { tier: 3 } }"],
  ["rules/more.yaml", "- { id: hello, when: { at: '07:00' }, then: [{ notify: Hello }] }"],
])("an edit by hand to %s is neither lost nor slipped in, and an owner can load it", async (name, added) => {
  const home = await editedHome();
  writeFileSync(join(home.directory, name), added, { flag: "a" });
  expect(await home.change("PUT", "tariff", FIXED)).toMatch(/^409 .* edited by hand/);
  await home.change("POST", "load", {});
  expect(await home.change("PUT", "tariff", FIXED)).toEqual({});
  expect(readFileSync(join(home.directory, name), "utf8")).toContain(added);
  expect((await home.status()).changes.map(({ change }) => change)).toEqual(["tariff_set", "files_loaded"]);
});

test("a rule that the daemon has written itself is no edit by hand, and nor is one that SIGHUP has loaded", async () => {
  const home = await editedHome();
  const ruleFile = (id: string) => `- { id: ${id}, when: { at: "07:00" }, then: [{ notify: Hello }] }\n`;
  const inForce = new FilesInForce(home.directory);
  writeInto(home.directory, "rules/hello.yaml", ruleFile("hello"));
  inForce.add(home.daemon.core, "rules/hello.yaml", ruleFile("hello"));
  expect(inForce.has(inForce.onDisk())).toBe(true);

  expect((await home.status()).files).toBe("edited");
  await home.daemon.reload();
  expect((await home.status()).files).toBe("in_force");
});

test("a broken file is named and left alone", async () => {
  const home = await editedHome();
  expect((await home.status()).files).toBe("in_force");
  writeFileSync(home.path, "timezone: [UTC");
  expect(await home.status()).toMatchObject({
    files: "broken",
    problems: [expect.stringMatching(/^config\/hearthgate.yaml:1:/)],
    rooms: [{ id: "lounge" }, { id: "study" }],
  });
  for (const [method, path, body] of [
    ["PUT", "tariff", FIXED],
    ["POST", "load", {}],
  ] as const)
    expect(await home.change(method, path, body)).toMatch(/^409 .* have a problem/);
  expect(home.text()).toBe("timezone: [UTC");
});

test("a file from Windows keeps its mark, its line ends, its mode, and a comment that has just been added", async () => {
  const home = await editedHome();
  const saved = `\uFEFF# Küche first.\n${home.text()}`.replaceAll("\n", "\r\n");
  writeFileSync(home.path, saved);
  chmodSync(home.path, 0o660);
  await home.change("PUT", "tariff", FIXED);
  const added = "\nenergy:\n  currency: EUR\n  import_price:\n    source: fixed\n    price: 0.3\n";
  expect(home.text()).toBe(saved + added.replaceAll("\n", "\r\n"));
  expect(statSync(home.path).mode & 0o777).toBe(0o660);
});

test("a config that checks and then cannot start is taken back", async () => {
  const home = await editedHome();
  const before = home.text();
  const follow = vi.spyOn(HomeBroker.prototype, "follow").mockRejectedValueOnce(new Error("No memory."));
  await home.change("PUT", "tariff", FIXED);
  follow.mockRestore();
  expect(home.text()).toBe(before);
  expect(await home.status()).toMatchObject({
    files: "in_force",
    problems: expect.arrayContaining(["The new config cannot start. No memory."]),
    changes: [{ change: "taken_back" }, { change: "tariff_set" }],
  });
  expect((await home.http("GET", "/v1/status")).body.files).toEqual([]);
  expect(await home.commandsSoFar()).toEqual([]);
});
