import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { check } from "../../src/cli/home/check.js";
import { type DiscoverFlags, discover } from "../../src/cli/setup/discover.js";
import { init } from "../../src/cli/setup/init.js";
import { firstWeekFor, heatSourceChoices, proposeRooms } from "../../src/climate/proposals.js";
import { withEntries } from "../../src/config/additions.js";
import { systemClock } from "../../src/model/clock.js";
import { addDevices } from "../../src/wiring/home-edits.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { settings } from "../../src/wiring/settings.js";
import { atHome, CANCEL, holiday, lounge, RESUME, roomHouse, week } from "../climate/support.js";
import { entity, fakeHomeAssistant, thermostat } from "../connectors/home-assistant/fake.js";
import { filesOf } from "../rules/support.js";
import { plugPolicy, scratchFolder, thermostatPolicy, verdict, writeInto } from "../support/house.js";
import { lacks } from "../support/programs.mjs";
import { converse, printed } from "./terminal.js";

const CONFIG = "config/hearthgate.yaml";
const linked = (kind: string, name: string, rest = {}) => ({
  ...{ kind, name, connector: "mqtt", state_topic: `home/${name}` },
  ...(kind !== "sensor" && { command_topic: `home/${name}/set` }),
  ...rest,
});
const valve = (name: string, room?: string) => linked("thermostat", name, { room });
const thermometer = (name: string, room?: string) =>
  linked("sensor", name, { room, readings: { temperature: "number" } });
const contact = (name: string, room?: string) =>
  linked("sensor", name, { room, readings: { open: "boolean" } });

const DEVICES = {
  left: valve("Lounge TRV left"),
  right: valve("Lounge TRV right"),
  wall: thermometer("Lounge temperature"),
  window: contact("Lounge window"),
  boiler: linked("plug", "Boiler"),
};

function proposed(devices: Record<string, object>, rest = {}) {
  const proposals = proposeRooms(settings.parse({ timezone: "UTC", devices, ...rest }));
  return proposals.map(({ first_week: _week, ...room }) => room);
}

describe("proposals", () => {
  test("take neither a tank's id for a room, nor its plug for the boiler", () => {
    const devices = {
      trv: valve("Attic TRV"),
      immersion: linked("plug", "Immersion"),
      pump: linked("plug", "Pump"),
    };
    const home = settings.parse({ timezone: "UTC", devices, hot_water: { attic: { plug: "immersion" } } });
    expect([proposeRooms(home)[0]?.id, heatSourceChoices(home)]).toEqual(["attic_room", ["pump"]]);
  });

  test("go by the area, and take only what measures the room's air or is a window", () => {
    expect(
      proposed({
        kitchen: valve("By the stove", "Kitchen"),
        fridge: thermometer("Fridge temperature", "Kitchen"),
        own: thermometer("Stove TRV temperature", "Kitchen"),
        shelf: thermometer("Shelf", "Kitchen"),
        pantry: contact("Pantry door", "Kitchen"),
        sash: contact("Sash window", "Kitchen"),
        cooler: valve("Kitchen AC", "Kitchen"),
        shed: thermometer("Shed", "Garden"),
      }),
    ).toEqual([
      { id: "kitchen_room", name: "Kitchen", thermostats: ["kitchen"], sensor: "shelf", windows: ["sash"] },
    ]);
  });

  test("go by the name where there is no area", () => {
    expect(
      proposed({
        a: valve("Living room/TRV 1"),
        b: valve("livingroom_valve_2"),
        c: valve("Bedroom 2 radiator"),
        d: valve("Heizung Küche"),
        e: valve("0x00158d0001a2b3c4"),
        f: valve("Thermostat"),
        g: thermometer("Bedroom temperature"),
        h: thermometer("Living room sensor"),
        i: contact("Küche Fenster"),
      }),
    ).toEqual([
      { id: "living_room", name: "Living room", thermostats: ["a", "b"], sensor: "h" },
      { id: "bedroom_2", name: "Bedroom 2", thermostats: ["c"] },
      { id: "kuche", name: "Küche", thermostats: ["d"], windows: ["i"] },
    ]);
  });

  test("leave out a room that is there, and its members", () => {
    const devices = { a: valve("Den valve"), b: valve("Snug valve") };
    expect(proposed(devices, { rooms: { snug: { thermostats: ["a"] } } })).toEqual([]);
  });

  test("give each kind of room its own week", () => {
    const warmest = (name: string) => Math.max(...Object.values(firstWeekFor(name)).flatMap(Object.values));
    const names = [
      "Living room",
      "Main bedroom",
      "Badezimmer",
      "Guest bedroom",
      "Nursery",
      "Badminton court",
    ];
    expect(names.map(warmest)).toEqual([21, 19, 22, 17, 20, 21]);
  });
});

/** A home as `init` writes it, with devices and no place to search. */
async function newHome() {
  const [directory, output] = [scratchFolder(), printed()];
  await init(directory, { timezone: "Europe/Berlin", mqtt: "mqtt://127.0.0.1:1" });
  addDevices(directory, DEVICES);
  return { directory, output, discover: (flags: DiscoverFlags) => discover(directory, flags, systemClock) };
}

describe("discover", () => {
  test("lists rooms, adds them only when asked, and leaves nothing for check to warn of", async () => {
    const { directory, output, discover } = await newHome();
    const before = filesOf(directory);
    await discover({});
    expect(output.out).toMatch(/lounge +left, right +wall +window +21 at 06:30, 17 at 22:00/);
    await expect(discover({ rooms: true, heatSource: "boiler" })).rejects.toThrow("can freeze");
    await expect(discover({ rooms: true, heatSource: "boilr", rests: "on" })).rejects.toThrow(
      'Did you mean "boiler"',
    );
    await expect(discover({ heatSource: "boiler", rests: "on" })).rejects.toThrow("would never run");
    expect(filesOf(directory)).toEqual(before);

    await discover({ rooms: true, heatSource: "boiler", rests: "on" });
    expect(loadHome(directory).config.content).toMatchObject({
      rooms: { lounge: { name: "Lounge", thermostats: ["left", "right"] } },
      climate: { heat_source: { device: "boiler" } },
      devices: { boiler: { safe: { on: true } } },
    });
    expect({ ...filesOf(directory), [CONFIG]: "" }).toEqual({ ...before, [CONFIG]: "" });
    expect(filesOf(directory)[CONFIG]?.match(/#.*/g)).toEqual(before[CONFIG]?.match(/#.*/g));
    Object.assign(output, { out: "", err: "" });
    check(directory);
    expect(output.err).toBe("");
    expect(output.out).not.toContain("rooms need");
  });

  test.skipIf(lacks("script", "--version"))(
    "on a terminal, init goes on to rooms and the heat source (needs util-linux's script)",
    async () => {
      const server = await fakeHomeAssistant(thermostat(), entity("switch.relay", "off"));
      server.registries = {
        entity: [{ entity_id: "climate.hall", area_id: "a" }],
        area: [{ area_id: "a", name: "Bathroom" }],
      };
      const home = scratchFolder();
      const flags = ["--owner", "me", "--timezone", "UTC", "--lan", "--home-assistant", server.settings.url];
      const { code, screen } = await converse(
        ["init", "--home", home, ...flags],
        [
          ["long-lived token", `${server.settings.token}\r`],
          ["MQTT devices", "\r"],
          ["Where is the home", "\r"],
          ["house battery", "\r"],
          ["electricity tariff", "\r"],
          ["something needs you", "\r"],
          ["devices and rooms now", "y"],
          ["Which should", "\t\u001b[B\t\r"],
          ["Which rooms", "\r"],
          ["Which plug", "\u001b[B\r"],
          ["Where does it rest", "\r"],
        ],
      );
      expect([code, screen]).toEqual([0, expect.stringContaining("a bypass of its own")]);
      expect(loadHome(home).config.content).toMatchObject({
        rooms: { bathroom: { thermostats: ["climate_hall"], first_week: firstWeekFor("Bathroom") } },
        climate: { heat_source: { device: "switch_relay" } },
        devices: { switch_relay: { safe: { on: false } } },
      });
    },
  );
});

describe("under the policy that init writes", () => {
  async function newHouse(rests: "on" | "off") {
    const { directory, discover } = await newHome();
    await discover({ rooms: true, heatSource: "boiler", rests });
    const warm = { temperature: 19.5 };
    return roomHouse({
      now: "2031-01-14T00:00:00+01:00",
      files: { ...filesOf(directory), "policies/home.yaml": { actions: {} } },
      states: { wall: { temperature: 16.5 }, left: warm, right: { ...warm, mode: "off" } },
    });
  }

  test.each(["on", "off"] as const)(
    "a first day simply works, with a boiler that rests %s",
    async (rests) => {
      const house = await newHouse(rests);
      let air = 16.5;
      /** Valves that read 3 °C too warm, in a room that gains 3 °C an hour and loses 1. */
      const live = async (hours: number) => {
        for (let step = 0; step < hours * 12; step++) {
          const isHeated = house.isOn("boiler") && Number(house.valves()[0]) > air + 3;
          air += isHeated ? 0.25 : -0.08;
          house.device("wall").report({ temperature: air });
          for (const id of ["left", "right"]) house.device(id).report({ temperature: air + 3 });
          await house.advance("5m");
        }
      };
      const done = async (request: Parameters<typeof house.ask>[0], target: string) => {
        expect(verdict(await house.ask(request, house.member))).toBe("executed/ok");
        expect(house.target()).toBe(target);
      };

      await live(10);
      expect([house.valves(), house.device("right").state.mode]).toEqual([[24, 24], "heat"]);
      expect(Math.abs(air - 21)).toBeLessThan(1);
      await house.report("window", { open: true });
      await live(0.5);
      expect([house.valves(), house.isOn("boiler")]).toEqual([[10, 10], false]);
      await house.report("window", { open: false });
      await done(lounge({ setpoint: 28 }), "28 person");
      expect(house.valves()).toEqual([31, 31]);
      await live(1);
      await done(RESUME, "21 week");
      await house.report("left", { setpoint: 22 });
      await live(1);
      expect([house.target(), house.valves()]).toEqual(["19 person", [22, 22]]);
      await done(atHome(false), "16 away");
      await live(3);
      await done(atHome(true), "21 week");
      await done(holiday({ until: "2031-01-20", setpoint: 8 }), "8 holiday");
      await done(CANCEL, "21 week");
      await done(week({ daily: { "06:00": 20, "23:00": 15 } }), "20 week");
      await done(lounge({ mode: "off" }), "20 off");
      air = 6;
      await live(0.5);
      expect([house.target(), house.isOn("boiler")]).toEqual(["10 frost", true]);
      await live(1);
      await done(lounge({ mode: "heat" }), "20 week");
      await live(7);
      expect([house.target(), house.valves()]).toEqual(["15 week", [18, 18]]);

      const verdicts = house.view.activity({ limit: 1000 }).map(verdict);
      expect([new Set(verdicts), house.room().problems]).toEqual([new Set(["executed/ok"]), []]);
    },
  );

  test("an agent rehearses a setpoint, and needs a yes for a holiday, a week or presence", async () => {
    const house = await newHouse("off");
    const asks = [
      lounge({ setpoint: 20 }),
      holiday({ until: "2031-01-20" }),
      week({ daily: { "06:00": 20 } }),
      atHome(false),
      lounge({ mode: "off" }),
    ];
    const verdicts = [];
    for (const ask of asks) verdicts.push(verdict(await house.ask(ask, house.agent())));
    expect(verdicts).toEqual(["dry_run/dry_run", ...Array(3).fill("proposed/tier"), "denied/bounds"]);
  });
});

describe("check, in a home from before rooms", () => {
  function oldHome(actions: object, rules: object[] = []) {
    const directory = scratchFolder();
    writeInto(directory, CONFIG, {
      timezone: "UTC",
      mqtt: { url: "mqtt://127.0.0.1:1" },
      devices: { ...DEVICES, boiler: { ...DEVICES.boiler, safe: { on: false } } },
      rooms: { lounge: { thermostats: ["left", "right"], sensor: "wall", first_week: firstWeekFor("") } },
      climate: { heat_source: { device: "boiler" } },
    });
    writeInto(
      directory,
      "policies/mine.yaml",
      withEntries("# Mine.\nactions:\n", ["actions"], { ...actions }),
    );
    writeInto(directory, "rules/mine.yaml", rules);
    const output = printed();
    check(directory);
    return { directory, output };
  }

  test("prints the lines that are needed, and discover adds just those", async () => {
    const { directory, output } = oldHome({ "thermostat.set": thermostatPolicy });
    expect(output.err).toMatch(
      /hearthgate.yaml:\d+:\d+: For thermostat.set on left, right, the room controller may set no less than 17/,
    );
    expect(output.err).toContain("no more than 23 °C, and the week needs up to 26");
    expect(output.err).toContain("For plug.set on boiler, the room controller must ask a person");
    const blocks = output.out
      .split(/^# In /m)
      .slice(1)
      .map((block) => block.split(/:\n(.*)/s));
    expect(blocks.map(([file]) => file)).toEqual([
      "policies/devices.yaml",
      "policies/mine.yaml",
      "policies/rooms.yaml",
    ]);

    await discover(directory, { rooms: true });
    for (const [file = "", lines = ""] of blocks)
      expect(parse(readFileSync(join(directory, file), "utf8"))).toMatchObject(parse(lines));
    expect(loadHome(directory).policy.resolve("thermostat.set", "agent")?.params).toEqual(
      thermostatPolicy.params,
    );
    Object.assign(output, { out: "", err: "" });
    check(directory);
    expect([output.err, output.out.includes("rooms need")]).toEqual(["", false]);
  });

  test.each([
    [{ tier: 3 }, "tier 3"],
    [{ dry_run: true }, "only rehearses"],
    [{ tier: 2, caps: [{ count: 20, per: "day" }] }, "capped at 20 commands a day, and may need 96"],
    [{ min_interval: "1h" }, "must wait 1h"],
    [{ max_for: "1m" }, "too short to renew"],
    [{ params: { on: { enum: [false] } } }, "both on and off"],
  ])("warns of a heat source under %j", (terms, warning) => {
    expect(oldHome({ "plug.set": { ...plugPolicy, ...terms } }).output.err).toContain(warning);
  });

  test("names a rule that commands a member or the heat source", () => {
    const rule = (id: string, action: string, device: string, params: object) => ({
      id,
      when: { at: "07:00" },
      then: [{ action, device, params }],
    });
    const { err } = oldHome({}, [
      rule("morning", "thermostat.set", "left", { setpoint: 20 }),
      rule("fire", "plug.set", "boiler", { on: true }),
      rule("proper", "room.set", "lounge", { setpoint: 20 }),
    ]).output;
    expect(err.match(/the rule "\w+": It commands \w+/g)).toEqual([
      'the rule "morning": It commands left',
      'the rule "fire": It commands boiler',
    ]);
  });
});

test.each([
  [
    "a block",
    "a:\n  b:\n    c: 1 # Here.\n    # d: 2\n  e: 3\n",
    "a:\n  b:\n    c: 1 # Here.\n    # d: 2\n    safe: { on: true }\n  e: 3\n",
  ],
  ["braces", "a:\n  b: { c: 1 }   # Here.\n", "a:\n  b: { c: 1, safe: { on: true } }   # Here.\n"],
  ["a key that is there", "a:\n  b:\n    safe: { on: false }\n", "a:\n  b:\n    safe:\n      on: true\n"],
])("a setting is added deep in %s", (_name, before, after) => {
  expect(withEntries(before, ["a", "b"], { safe: { on: true } })).toBe(after);
});
