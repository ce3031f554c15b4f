import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { ROOM_POLICY } from "../climate/support.js";
import { context, entity, fakeHomeAssistant, thermostat } from "../connectors/home-assistant/fake.js";
import { type DeviceSpec, plug } from "../support/house.js";
import { button, dockOf, goTo, needsChromium, shows } from "./support/browser.js";
import { doubleTap, pacedPhone, withClockHeld } from "./support/finger.js";
import { appHome } from "./support/home.js";
import { flawsOf } from "./support/looks.js";

needsChromium();

const valve = { kind: "thermostat", state: { setpoint: 19, mode: "heat", temperature: 18.5 } };
/** The same all day, so that no test depends on the time at which it runs. */
const first_week = { daily: { "06:00": 20, "22:00": 20 } };

function roomsHome({ devices = {}, rooms = {}, actions = {} }: Record<string, Record<string, object>> = {}) {
  return appHome({
    devices: {
      second: valve,
      boiler: { kind: "plug", safe: { on: false }, state: { on: false } },
      phone: { kind: "sensor", name: "Ben’s phone", state: { present: true } },
      ...(devices as Record<string, DeviceSpec>),
    },
    actions: { ...ROOM_POLICY, ...actions },
    config: {
      rooms: { lounge: { thermostats: ["living_room", "second"], first_week }, ...rooms },
      climate: { heat_source: { device: "boiler" }, presence: { devices: ["phone"] } },
    },
  });
}

type Home = Awaited<ReturnType<typeof roomsHome>>;

const lounge = (home: Home) => home.daemon.services.climate.status().rooms[0];
const rooms = (phone: Page) => phone.getByRole("list", { name: "Rooms" });
const sheet = (phone: Page) => phone.getByRole("dialog");

async function valvesReach(home: Home, setpoint: number) {
  const read = (id: string) => home.daemon.core.home.device(id)?.state.setpoint;
  await expect.poll(() => ["living_room", "second"].map(read)).toEqual([setpoint, setpoint]);
}

test("three calm taps on a room are one change, which another phone sees by name, and one Undo takes back", async () => {
  const home = await roomsHome();
  const [anna, ben] = await Promise.all([pacedPhone(home), home.phone("Ben", "member")]);
  await shows(rooms(anna), /Lounge 18.5 °C now · Heating 20 °C By its week/);
  await withClockHeld(anna, async () => {
    for (const degrees of [20.5, 21, 21.5]) {
      await button(anna, "Raise Lounge target").tap();
      await anna.clock.runFor(1000);
      await shows(dockOf(anna), `Lounge: ${degrees} °C Done`);
    }
  });
  await valvesReach(home, 21.5);
  await shows(rooms(ben), /21.5 °C Set by Anna · 20 °C .*at \d/);
  await goTo(ben, "Activity");
  await shows(ben, "Lounge: 21.5 °C");
  expect(await ben.getByRole("main").getByText("The room controller").count()).toBe(0);
  await shows(ben, "Was 20 °C.");
  expect(await flawsOf(anna)).toEqual([]);
  await doubleTap(button(dockOf(anna), /^Undo/), () => shows(rooms(anna), "By its week"));
  await valvesReach(home, 20);
  await dockOf(anna).waitFor({ state: "detached" });

  // A tap after the undo is a change of its own, however soon it comes.
  await withClockHeld(anna, async () => {
    await anna.clock.runFor(1000);
    await button(anna, "Lower Lounge target").tap();
    await anna.clock.runFor(1000);
  });
  await shows(ben, /Lounge: 19.5 °C Done .* An undo .* Lounge: 21.5 °C Undone/);
});

test("a room does not claim to be heating while the boiler is off", async () => {
  const home = await roomsHome();
  const phone = await home.phone();
  await shows(rooms(phone), "Heating");
  await phone.getByRole("switch", { name: "Boiler", checked: true }).tap();
  await shows(rooms(phone), "Waiting for the boiler");
  await button(rooms(phone), /^Lounge/).tap();
  await shows(sheet(phone), /Waiting for the boiler .* Boiler (is asked for heat, but is off|rests until)/);
});

test("in large text, the dock shows one change and leaves the rooms in reach", async () => {
  const home = await roomsHome();
  const phone = await home.phone();
  await button(phone, "Raise Lounge target").tap();
  await shows(dockOf(phone), "Lounge: 20.5 °C Done");
  await home.rule(plug("heater", true));
  await shows(dockOf(phone), /Heater: on .* Lounge/);
  await phone.evaluate(() => document.documentElement.style.setProperty("font-size", "200%"));
  expect(await dockOf(phone).innerText()).toMatch(/^Lounge/);
});

test("a member edits a day, copies it, takes a step back, reloads, saves, and undoes that", async () => {
  const home = await roomsHome();
  const phone = await home.phone("Ben", "member");
  await button(rooms(phone), /^Lounge/).tap();
  await phone.getByRole("link", { name: "Edit week" }).tap();
  await button(phone, /^Saturday:/).tap();
  await phone.getByLabel("Time 1").fill("22:00");
  await shows(phone, "Saturday has 22:00 twice.");
  await phone.getByLabel("Time 1").fill("08:30");
  await button(phone, "Raise the temperature from 08:30").tap();
  await button(phone, "Copy to Every day").tap();
  await button(phone, "Undo the last step").tap();
  await button(phone, "Copy to Sun").tap();
  const stepBack = await button(phone, "Undo the last step").evaluate((one) => {
    const { color, backgroundColor } = getComputedStyle(one);
    return [color, backgroundColor].map((rgb) => Number.parseInt(rgb.slice("rgb(".length), 10) > 128);
  });
  expect(stepBack, "a light icon on a dark button").toEqual([true, false]);
  await phone.reload();

  // Somebody else changes another day meanwhile, and that must not be lost.
  const monday = { "05:00": 20 };
  const week = { "tue-sun": first_week.daily, mon: monday };
  await home.rule({ action: "week.set", device: "lounge", params: { week } });
  await button(phone, /^Monday: 05:00/).waitFor();
  await button(phone, "Save").tap();
  await shows(dockOf(phone), "New week: Lounge Done");
  const weekend = { "08:30": 20.5, "22:00": 20 };
  expect(lounge(home)?.week).toMatchObject({
    mon: monday,
    fri: first_week.daily,
    sat: weekend,
    sun: weekend,
  });
  await button(dockOf(phone), /^Undo/).last().tap();
  await button(phone, /^Sunday: 06:00/).waitFor();
  expect(lounge(home)?.week.sat).toEqual(first_week.daily);
});

test("a holiday is set with dates in the home's zone, survives a reload while typed, and is called off", async () => {
  const home = await roomsHome();
  const phone = await home.phone("Ben", "member", { timezoneId: "Pacific/Auckland" });
  const nextMonth = new Date(Date.now() + 30 * 86_400_000).toISOString().slice(0, 10);
  await phone.getByRole("link", { name: "At home" }).tap();
  await shows(phone, "Ben’s phone At home");
  await button(phone, "Plan a holiday").tap();
  await phone.getByLabel("Heat again on").fill(nextMonth);
  await phone.reload();
  await button(phone, "Lower the holiday’s temperature").tap();
  await button(phone, "Set holiday").tap();
  await shows(phone, /On holiday 15.5 °C until .* 12:00.*Set by you/);
  await valvesReach(home, 15.5);
  await button(phone, "End it now").tap();
  await valvesReach(home, 20);
  await button(phone, "We are out").tap();
  await shows(phone, "Nobody is home Said by you, until somebody arrives.");
  await valvesReach(home, 16);
});

test("a room offers only what its valves allow, and can be switched off and on", async () => {
  const thermostats = {
    ...ROOM_POLICY["thermostat.set"],
    devices: { second: { params: { setpoint: { min: 18, max: 20 } } } },
  };
  const home = await roomsHome({ actions: { "thermostat.set": thermostats } });
  const phone = await home.phone();
  expect(await button(phone, "Raise Lounge target").isDisabled()).toBe(true);
  await button(rooms(phone), /^Lounge/).tap();
  const modes = sheet(phone).getByRole("group", { name: "Lounge mode" });
  expect(await modes.getByRole("button").allInnerTexts()).toEqual(["Heat", "Off"]);
  await button(modes, "Off").tap();
  await shows(sheet(phone), /Off Switched off by you/);
  await button(sheet(phone), /^Undo/).tap();
  await shows(sheet(phone), "By its week");
});

test("an agent's week is shown as before and after", async () => {
  const home = await roomsHome({ actions: { "week.set": { ...ROOM_POLICY["week.set"], tier: 3 } } });
  const week = { "sat,sun": { "09:00": 21 } };
  await home.daemon.core
    .bind({ kind: "agent", name: "assistant" })
    .submit({ action: "week.set", device: "lounge", params: { week } });
  const phone = await home.phone();
  await goTo(phone, "Approvals");
  await shows(phone, "Week now Mon–Sun: 06:00 20 °C, 22:00 20 °C New week Sat–Sun: 09:00 21 °C");
});

test("Stop offers the assistant's pause first, and says what stopping everything does to the heating", async () => {
  const home = await roomsHome();
  const [anna, ben] = await Promise.all([home.phone(), home.phone("Ben", "member")]);
  await button(ben, "Stop").tap();
  await shows(
    sheet(ben),
    /Pause the assistant.*Boiler goes off, so the house will get cold.*Stop everything/,
  );
  await button(ben, "Pause the assistant").tap();
  const chip = anna.getByRole("link", { name: "Assistant paused" });
  expect(await chip.evaluate((one) => one.getBoundingClientRect().right < screen.width)).toBe(true);
  await chip.tap();
  await shows(anna, "The assistant is paused By Ben");
  expect(home.daemon.core.view.killSwitch().engaged).toBe(false);
  await goTo(anna, "Chat");
  await shows(anna, "The assistant is paused By Ben");
  await button(anna, "Resume the assistant").tap();
  await expect.poll(() => home.daemon.core.view.agentPause().paused).toBe(false);
});

test("Stop says what becomes of the hot water, and takes no tank for a room", async () => {
  const home = await appHome({
    devices: {
      probe: { kind: "sensor", state: { temperature: 50 } },
      cylinder: { kind: "water_heater", state: { setpoint: 50 } },
    },
    actions: ROOM_POLICY,
    config: {
      hot_water: {
        tank: { plug: "heater", sensor: "probe" },
        annex: { name: "Annex", water_heater: "cylinder" },
      },
    },
  });
  const phone = await home.phone();
  await button(phone, "Stop").tap();
  await shows(
    sheet(phone),
    /still work\. Thermostats keep .* move them\. Hot water is no longer heated, .* Annex stays at its week’s/,
  );
});

test("a room that was set at a dial, or by a user of Home Assistant, says so on Home and in Activity", async () => {
  const ben = entity("person.ben", "home", { user_id: "u1", friendly_name: "Ben" });
  const server = await fakeHomeAssistant(thermostat({ temperature: 20 }), ben);
  const trv = { connector: "home_assistant", kind: "thermostat", entity: "climate.hall", name: "Hall valve" };
  const home = await appHome({
    actions: ROOM_POLICY,
    config: {
      home_assistant: server.settings,
      devices: { trv },
      rooms: { hall: { thermostats: ["trv"], first_week } },
    },
  });
  const phone = await home.phone();
  server.set("climate.hall", undefined, { temperature: 22 });
  await shows(rooms(phone), "22 °C Set by somebody at a dial");
  server.set("climate.hall", undefined, { temperature: 17 }, context("u1"));
  await shows(rooms(phone), "17 °C Set by Ben in Home Assistant");
  await goTo(phone, "Activity");
  await shows(phone, /Ben in Home Assistant .* Hall: 17 °C Done .* Somebody at a dial .* Hall: 22 °C Done/);
});

test("a house of 35 devices fits in about two screens, and each device is a tap deeper", async () => {
  const names = ["kitchen", "bedroom", "nursery", "bathroom", "study", "hall"];
  const lamp = (room: string) => ({ kind: "plug", room, state: { on: false } });
  const devices = Object.fromEntries([
    ...names.flatMap((name) => [
      [`${name}_valve`, valve],
      [`${name}_wall`, { kind: "sensor", state: { temperature: 20.5 } }],
      [`${name}_window`, { kind: "sensor", state: { open: false } }],
      [`${name}_lamp`, lamp(name)],
    ]),
    ...[1, 2, 3].flatMap((number) =>
      ["garden", "garage"].map((place) => [`${place}_${number}`, lamp(place)]),
    ),
  ]);
  const settingsOf = (name: string) => ({
    thermostats: [`${name}_valve`],
    sensor: `${name}_wall`,
    windows: [`${name}_window`],
    first_week,
  });
  const home = await roomsHome({
    devices,
    rooms: Object.fromEntries(names.map((name) => [name, settingsOf(name)])),
  });
  expect(home.daemon.core.home.devices().filter(({ kind }) => kind !== "room")).toHaveLength(35);
  const phone = await home.phone();
  await shows(phone, "Garden 3 devices");
  expect(await phone.evaluate(() => document.documentElement.scrollHeight / innerHeight)).toBeLessThan(2.2);
  await button(phone, /^Garden/).tap();
  expect(await flawsOf(phone)).toEqual([]);
  await button(sheet(phone), "Close").tap();
  await button(rooms(phone), /^Study/).tap();
  await sheet(phone).getByRole("switch", { name: "Study lamp" }).tap();
  await expect.poll(() => home.daemon.core.home.device("study_lamp")?.state.on).toBe(true);
});

test("a narrow US phone has its own clock in a week, and air around a target", async () => {
  const home = await roomsHome({
    rooms: { lounge: { thermostats: ["second"], first_week: { daily: { "18:30": 22.5 } } } },
  });
  const phone = await home.phone("Anna", "owner", { locale: "en-US", viewport: { width: 360, height: 740 } });
  const airIn = (within: Locator) =>
    within
      .locator(".stepper output")
      .first()
      .evaluate((output) => {
        const text = document.createRange();
        text.selectNodeContents(output);
        return (output.getBoundingClientRect().width - text.getBoundingClientRect().width) / 2;
      });
  expect(await airIn(rooms(phone))).toBeGreaterThan(8);
  await button(rooms(phone), /^Lounge/).tap();
  await shows(sheet(phone), "Mon–Sun: 6:30 PM 22.5 °C");
  expect(await airIn(sheet(phone))).toBeGreaterThan(8);
  await sheet(phone).getByText("Edit week").tap();
  const slot = phone.locator(".slot");
  expect(await airIn(slot)).toBeGreaterThan(8);
  expect((await slot.boundingBox())?.height, "one line").toBeLessThan(70);
  await shows(phone, "12 AM 6 AM 12 PM 6 PM");
  expect(await flawsOf(phone)).toEqual([]);
});
