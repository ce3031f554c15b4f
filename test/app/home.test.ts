import { expect, test } from "vitest";
import { plug, plugPolicy, setpoint, thermostatPolicy } from "../support/house.js";
import { button, dockOf, goTo, needsChromium, shows } from "./support/browser.js";
import { appHome } from "./support/home.js";

needsChromium();

test("quick taps are one request, which holds the thermostat until it is handed back", async () => {
  const home = await appHome({ actions: { "thermostat.set": { ...thermostatPolicy, hold: "1h" } } });
  const phone = await home.phone();
  await button(phone, "Raise Living room target").evaluate(async (raise: HTMLElement) => {
    for (const _tap of [1, 2, 3]) await Promise.resolve(raise.click());
  });
  await shows(dockOf(phone), /Living room: 20.5 °C Done · by you Undo 1[45]:\d\d/);
  await shows(phone, /Set by you. Rules wait until (tomorrow )?\d\d:\d\d/);
  expect(home.peers.commands).toEqual([["living_room", { setpoint: 20.5 }]]);

  await button(phone, "Hand back").click();
  await expect.poll(() => home.daemon.core.view.holds()).toEqual([]);
});

test("a person's own change stays under their thumb when a rule acts just after it", async () => {
  const home = await appHome();
  const phone = await home.phone();
  await phone.getByRole("switch", { name: "Heater" }).click();
  await shows(dockOf(phone), /Heater: on Done.* left/);
  const own = button(dockOf(phone), /^Undo/).last();
  const place = await own.boundingBox();
  await home.rule(setpoint(21));
  await shows(dockOf(phone), /Living room: 21 °C .* Heater: on/);
  expect((await own.boundingBox())?.y).toBe(place?.y);
  await own.click();
  await expect
    .poll(() => home.peers.states)
    .toMatchObject({ heater: { on: false }, living_room: { setpoint: 21 } });
});

test("a tap on a device shows its day, and who set it", async () => {
  const home = await appHome();
  await home.rule(setpoint(21));
  const phone = await home.phone();
  await button(phone, /^Living room 18/).click();
  const sheet = phone.getByRole("dialog", { name: "Living room" });
  await sheet.locator("canvas").waitFor();
  await shows(sheet, /Now Target 21 °C Temperature 18.5 °C.* Set by the rule “evening”/);
  await button(sheet, "Lower Living room target").click();
  await shows(sheet, /Now Target 20.5 °C.* Set by you/);
});

test("the readings of a device that has gone are not given as present ones", async () => {
  const attic = { kind: "sensor", poll: "1s", state: { temperature: 12 } };
  const home = await appHome({ devices: { attic } });
  const phone = await home.phone();
  await shows(phone, "Attic 12 °C");
  home.peers.gone.add("attic");
  await button(phone, /^Attic Not reachable$/).tap();
  await shows(phone.getByRole("dialog"), /These are the last known values.* Temperature 12 °C/);
});

test("a sensor that reports only its cells shows them", async () => {
  const home = await appHome({ devices: { remote: { kind: "sensor", state: { battery_level: 80 } } } });
  await shows(button(await home.phone(), /^Remote/), /80 %/);
});

test("times are the home's and countdowns the daemon's, whatever the phone believes", async () => {
  const home = await appHome();
  const { id } = await home.rule(setpoint(20));
  const phone = await home.phone("Anna", "owner", { timezoneId: "Pacific/Auckland" });
  await phone.clock.setSystemTime("2001-01-01");
  await phone.reload();
  await shows(dockOf(phone), /Undo 1[34]:\d\d/);

  await goTo(phone, "Settings");
  await button(phone, "°F").click();
  await goTo(phone, "Activity");
  const at = new Date(home.daemon.core.view.action(id)?.at ?? "");
  await shows(phone, at.toLocaleTimeString("en-GB", { timeZone: "Europe/Berlin", timeStyle: "short" }));
  await shows(phone, "Living room: 68 °F");
  await goTo(phone, "Home");
  await button(phone, "Raise Living room target").click();
  await shows(dockOf(phone), "Living room: 69 °F Done");
  expect(home.peers.states.living_room.setpoint).toBe(20.5);
});

test("a rule's run is undone as one, and a conflict explains itself before anything is undone", async () => {
  const home = await appHome();
  await home.rule(setpoint(21, { reason: "It is getting dark" }), { group: "run" });
  await home.rule(plug("heater", true), { group: "run" });
  await home.rule(setpoint(22));
  const phone = await home.phone();
  await goTo(phone, "Activity");
  await shows(phone, /It is getting dark Living room: 21 °C .* Heater: on/);

  await button(phone, /^Undo all/).click();
  const sheet = phone.getByRole("dialog", { name: "It has changed since" });
  await shows(sheet, /Living room: 21 °C.* 22 °C to 19 °C/);
  expect(home.peers.states).toMatchObject({ heater: { on: true }, living_room: { setpoint: 22 } });
  await button(sheet, "Undo all anyway").click();
  await expect
    .poll(() => home.peers.states)
    .toMatchObject({ heater: { on: false }, living_room: { setpoint: 19 } });
});

test("activity pages and filters, and what is unconfirmed never looks done", async () => {
  const home = await appHome({
    devices: { heater: { kind: "plug", state: { on: false }, timeout: "200ms" } },
  });
  home.peers.deaf.add("heater");
  await home.rule(plug("heater", true));
  for (let asked = 0; asked < 41; asked++) await home.rule(setpoint(30));
  const phone = await home.phone();
  await shows(dockOf(phone), "Heater: on Not confirmed");
  expect(await phone.getByRole("switch", { name: "Heater" }).isChecked()).toBe(false);

  await goTo(phone, "Activity");
  const entries = phone.getByRole("main").getByRole("listitem");
  await expect.poll(() => entries.count()).toBe(40);
  await button(phone, "Show older").click();
  await expect.poll(() => entries.count()).toBe(42);
  await phone.getByLabel("Device").selectOption("Heater");
  await expect.poll(() => entries.count()).toBe(1);
  await shows(entries, /Not confirmed .*It may or may not have happened/);
  expect(await entries.innerText()).not.toContain("Done");
});

test("the switch, engaged on one phone, takes back a rule's change and is seen on another", async () => {
  const home = await appHome();
  const [anna, ben] = await Promise.all([home.phone(), home.phone("Ben", "member")]);
  await home.rule(setpoint(22));
  await goTo(ben, "Activity");
  await button(ben, "Stop").click();
  await button(ben, "Stop, and take back the last 15 minutes").click();
  await shows(anna.getByRole("alert"), "Everything is stopped By Ben");
  await expect.poll(() => home.peers.states.living_room.setpoint).toBe(19);
  await shows(ben.getByRole("alert"), "An owner can resume");
  expect(await button(ben, "Resume").count()).toBe(0);

  await home.rule(plug("heater", true));
  await goTo(anna, "Approvals");
  await shows(anna, "Nothing can be approved while everything is stopped");
  await button(anna, "Resume").click();
  await button(anna.getByRole("dialog"), "Resume").click();
  await button(ben, "Stop").waitFor();
  expect(home.peers.states.heater.on).toBe(false);
});

test("a rehearsal shows what it would have done, until an owner lets it go live", async () => {
  const home = await appHome({ actions: { "plug.set": { ...plugPolicy, dry_run: undefined } } });
  const phone = await home.phone();
  await phone.getByRole("link", { name: /rehearsing/ }).click();
  await shows(phone, /Goes live in 14 days.* Nothing so far/);
  await home.rule(plug("heater", true));
  await shows(phone, "Would have done Heater: on");
  await button(phone, "Go live").click();
  await button(phone.getByRole("dialog"), "Go live").click();
  await shows(phone, "Everything is live");
  expect(await home.rule(plug("heater", true))).toMatchObject({ outcome: "executed" });
});

test("going live says first which device a waiting rule will move", async () => {
  const rules = [
    { id: "keep_warm", while: "home.living_room.temperature < 19", then: [plug("heater", true)] },
  ];
  const home = await appHome({
    actions: { "plug.set": { ...plugPolicy, dry_run: undefined } },
    files: { "rules/all.yaml": rules },
  });
  const phone = await home.phone();
  await phone.getByRole("link", { name: /rehearsing/ }).tap();
  await button(phone, "Go live").tap();
  await shows(phone.getByRole("dialog"), /This happens at once Heater: on.*, by the rule “keep warm”/);
  expect(home.peers.commands).toEqual([]);
  await button(phone.getByRole("dialog"), "Go live").tap();
  await expect.poll(() => home.peers.commands).toEqual([["heater", { on: true }]]);
});

test("HTML from a device, a room and a request stays text", async () => {
  const html = `<img src=x onerror="document.title='owned'"><b>&amp;</b>`;
  const home = await appHome({
    devices: { heater: { kind: "plug", name: html, room: html, state: { on: false } } },
    actions: { "plug.set": { ...plugPolicy, tier: 3 } },
  });
  await home.rule(plug("heater", true, { reason: html }));
  const phone = await home.phone();
  for (const screen of ["Home", "Approvals", "Activity"]) {
    await goTo(phone, screen);
    await shows(phone.getByRole("main"), html);
    expect(await phone.locator("main img, main b").count()).toBe(0);
    expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
});
