import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { newHomeFiles } from "../../src/cli/setup/new-home.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { controllerWarnings, roomPolicyNeeds } from "../../src/wiring/room-policy.js";
import { ROOM_POLICY } from "../climate/support.js";
import { fakeZigbee2mqtt } from "../connectors/fakes/zigbee2mqtt.js";
import { writeInto } from "../support/house.js";
import { button, goTo, needsChromium, shows } from "./support/browser.js";
import { doubleTap, pacedPhone } from "./support/finger.js";
import { appHome } from "./support/home.js";
import { flawsOf } from "./support/looks.js";

needsChromium();

const CONFIG = "config/hearthgate.yaml";
const toggle = (phone: Page, name: string) => phone.getByRole("checkbox", { name });
const link = (phone: Page, name: RegExp) => phone.getByRole("main").getByRole("link", { name });
const yes = (phone: Page, name: string) => button(phone.getByRole("dialog"), name).tap();

test("a home that init has just written gets from nothing to a room with a week, with no terminal", async () => {
  const bridge = await fakeZigbee2mqtt();
  const { url, username, password } = bridge.config.mqtt;
  const answers = { timezone: "UTC", mqtt: url, mqttUsername: username, mqttPassword: password };
  const home = await appHome({ instead: (port) => newHomeFiles({ ...answers, port }) });
  const written = readFileSync(join(home.directory, CONFIG), "utf8");
  const phone = await pacedPhone(home);
  await shows(phone, "1. Find your devices");
  expect(await flawsOf(phone)).toEqual([]);
  await link(phone, /^Find devices/).tap();
  await doubleTap(toggle(phone, "upstairs/Guest room"), () => shows(phone, "Call it"));
  await phone.getByLabel("Call it").fill("Study valve");
  await phone.reload();
  expect(await phone.getByLabel("Call it").inputValue()).toBe("Study valve");
  await doubleTap(button(phone, "Add 1 device"), async () => {});

  await shows(phone, /1 device added\..* Study valve 18 °C/);
  expect([await phone.getByLabel("Name").inputValue(), bridge.commands]).toEqual(["Study", []]);
  expect(await flawsOf(phone)).toEqual([]);
  await button(phone, "Make the room").tap();
  await button(phone, /^Monday: 08:00 20\s°C, 18:00 16\s°C/).tap();
  await button(phone, "Copy to Every day").tap();
  await button(phone, "Save").tap();
  await expect.poll(() => home.daemon.services.climate.status().rooms[0]?.week.sun).toBeDefined();
  await expect.poll(() => [16, 20].includes(Number(bridge.truth.occupied_heating_setpoint))).toBe(true);

  const files = loadHome(home.directory);
  expect([roomPolicyNeeds(files), controllerWarnings(files)]).toEqual([[], []]);
  expect(files.config.text.match(/#.*/g)).toEqual(written.match(/#.*/g));
  await goTo(phone, "Set up");
  await shows(phone, /Changes Made the room Study [^·]+· by you Added Study valve [^·]+· by you$/);
});

test("two owners change one room, and the later is told; a boiler is set up; removing asks first", async () => {
  const home = await appHome({
    devices: { second: { kind: "thermostat", state: { setpoint: 19, mode: "heat" } } },
    actions: ROOM_POLICY,
    config: { rooms: { lounge: { thermostats: ["living_room"] }, den: { thermostats: ["second"] } } },
  });
  const [anna, ben] = await Promise.all([home.phone(), home.phone("Ben")]);
  for (const [phone, name] of [
    [anna, "Snug"],
    [ben, "Parlour"],
  ] as const) {
    await button(phone, /^Lounge/).tap();
    await phone.getByRole("link", { name: "Change this room" }).tap();
    await phone.getByLabel("Name").fill(name);
  }
  expect(await toggle(ben, "Second").count()).toBe(0);
  await toggle(ben, "Heater").tap();
  await shows(ben, "A heater needs a thermometer");
  await toggle(ben, "Heater").tap();
  await button(anna, "Save").tap();
  await shows(ben, "Someone else has changed this since you began");
  expect(await button(ben, "Save").isEnabled()).toBe(false);
  await button(ben, "Start again from theirs").tap();
  expect(await ben.getByLabel("Name").inputValue()).toBe("Snug");

  await ben.getByLabel("Name").fill("Den");
  await button(ben, "Save").tap();
  await shows(ben.getByRole("alert"), "There is a room called Den already");
  await button(ben, "Remove this room").tap();
  await yes(ben, "Remove it");
  await shows(anna, /Removed the room Snug [^·]+· by Ben Changed the room Snug [^·]+· by you/);
  expect(home.peers.commands).toEqual([]);

  await link(anna, /^Boiler/).tap();
  await toggle(anna, "Heater").tap();
  expect(await button(anna, "Save").isEnabled()).toBe(false);
  await button(anna, "It is off").tap();
  await button(anna, "Save").tap();
  await shows(ben, "Boiler On the plug “Heater”");
  await link(anna, /^Boiler/).tap();
  await toggle(anna, "Heater").tap();
  await button(anna, "Save").tap();
  await shows(anna.getByRole("dialog"), "It is switched off and stays so");
  await yes(anna, "Let go of it");
  await shows(ben, "Boiler It looks after itself");
});

test("a tariff is typed, outlives a reload, is warned of cents, and reaches the Energy screen", async () => {
  const home = await appHome();
  const phone = await home.phone();
  await goTo(phone, "Energy");
  await link(phone, /^Choose a tariff/).tap();
  const pay = phone.getByRole("group", { name: "What you pay" });
  await phone.getByLabel("Currency").selectOption("GBP");
  await pay.getByLabel("Kind of price").selectOption("Time of day");
  await pay.getByLabel("Usual price of a kWh (GBP)").fill("27.5");
  await shows(pay, "That is £27.50 for one kWh. For £0.275, type 0.275.");
  await pay.getByLabel("Usual price of a kWh (GBP)").fill("0.275");
  await pay.getByLabel("To", { exact: true }).fill("05:30");
  await pay.getByLabel("On", { exact: true }).selectOption("Weekend");
  await pay.getByLabel("Price (GBP)").fill("0.07");
  await phone.reload();
  await button(phone, "Save").tap();
  await shows(phone, "Tariff £0.07 to £0.275 a kWh");
  expect(home.daemon.core.settings.energy?.import_price).toMatchObject({
    price: 0.275,
    periods: [{ from: "00:00", to: "05:30", price: 0.07, days: ["sat", "sun"] }],
  });
  await goTo(phone, "Energy");
  await shows(phone, /Per kWh £0\.(07|2[78])/);
});

test("what only the home server can mend is said plainly, and a member is offered none of this", async () => {
  const home = await appHome();
  const [anna, ben] = await Promise.all([home.phone(), home.phone("Ben", "member")]);
  await goTo(ben, "More");
  expect(await ben.getByRole("link", { name: /^Set up/ }).count()).toBe(0);
  await ben.goto(`${home.url}/#/setup/tariff`);
  await shows(ben, "For owners");

  await link(anna, /^Make a room/).tap();
  await anna.getByLabel("Name").fill("Snug");
  await anna.getByText("What to do").tap();
  await shows(
    anna,
    /Your policy lacks lines that rooms need.* # In policies\/rooms.yaml: actions: room.set:/,
  );
  const path = join(home.directory, CONFIG);
  const sound = readFileSync(path, "utf8");
  appendFileSync(path, "\nrooms: [");
  await button(anna, "Make the room").tap();
  await shows(anna, /Nothing was changed\..* Nothing can be changed here .* config\/hearthgate.yaml:\d+/);
  expect(await flawsOf(anna)).toEqual([]);

  writeFileSync(path, sound);
  writeInto(home.directory, "policies/all.yaml", { actions: ROOM_POLICY });
  await button(anna, "Load the files").tap();
  await yes(anna, "Load them");
  await shows(anna, "The files are in force.");
  await button(anna, "Make the room").tap();
  await shows(anna, /The room follows this week now\..* Snug/);
});

test("the offer of a first room can be declined for good", async () => {
  const home = await appHome();
  const phone = await home.phone();
  await button(phone, "Not now").tap();
  await phone.reload();
  await shows(phone, "Heater");
  expect(await link(phone, /^Make a room/).count()).toBe(0);
});
