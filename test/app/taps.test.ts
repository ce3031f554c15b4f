import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { OWNER, plug, plugPolicy, setpoint, thermostatPolicy } from "../support/house.js";
import { button, dockOf, goTo, needsChromium, shows } from "./support/browser.js";
import { aimAt, doubleTap, pacedPhone, swipe, withClockHeld } from "./support/finger.js";
import { appHome, heldBack } from "./support/home.js";

needsChromium();

const HOLDING = { actions: { "thermostat.set": { ...thermostatPolicy, hold: "1h" } } };

const raise = (phone: Page) => button(phone, "Raise Living room target");
const lower = (phone: Page) => button(phone, "Lower Living room target");

/** Everything that the phone sent before this has been answered. */
async function roundTrip(phone: Page) {
  await goTo(phone, "Settings");
  await shows(phone, "Owner since");
}

test("three calm taps are one change, and a double tap on its Undo takes back that and no more", async () => {
  const home = await appHome(HOLDING);
  await home.rule(plug("heater", true));
  const [anna, ben] = await Promise.all([pacedPhone(home), home.phone("Ben", "member")]);
  await withClockHeld(anna, async () => {
    for (const degrees of [19.5, 20, 20.5]) {
      await raise(anna).tap();
      await anna.clock.runFor(1000);
      await shows(dockOf(anna), `Living room: ${degrees} °C Done`);
    }
  });
  await anna.reload();
  await goTo(ben, "Activity");
  await shows(
    ben.getByRole("main").getByRole("listitem").first(),
    /^Anna \S+ (Undo.* left )?Living room: 20.5 °C/,
  );
  expect(await button(ben, /^Undo/).count()).toBe(2);

  await doubleTap(button(dockOf(anna), /^Undo/), () => shows(dockOf(anna), "Heater: on"));
  await roundTrip(anna);
  expect(home.peers.commands.slice(3)).toEqual([
    ["living_room", { setpoint: 20.5 }],
    ["living_room", { setpoint: 19 }],
  ]);
  expect(home.daemon.core.view.holds()).toEqual([]);
});

test("plus then minus sends nothing if it is quick, and leaves no hold if it is slow", async () => {
  const home = await appHome(HOLDING);
  const phone = await pacedPhone(home);
  await withClockHeld(phone, async () => {
    for (const [control, pauseMs] of [
      [lower, 300],
      [raise, 1000],
      [raise, 1000],
    ] as const) {
      await control(phone).tap();
      await phone.clock.runFor(pauseMs);
    }
    await shows(phone, /Rules wait until.* Living room: 19.5 °C Done/);
  });
  await lower(phone).tap();
  await dockOf(phone).waitFor({ state: "detached" });
  expect(home.peers.commands.map(([, sent]) => sent)).toEqual([{ setpoint: 19.5 }, { setpoint: 19 }]);
  expect(home.daemon.core.view.holds()).toEqual([]);
});

test("a tap during a boost keeps its end, and an early end leaves no Undo and no hold, and says by whom", async () => {
  const home = await appHome(HOLDING);
  const [anna, ben] = await Promise.all([home.phone(), home.phone("Ben", "member")]);
  await button(anna, /^Boost 30 min: Living room/).tap();
  await shows(anna, /Set by you until (tomorrow )?\d\d:\d\d, then back to 19 °C/);
  await raise(anna).tap();
  await shows(dockOf(anna), /Living room: 21.5 °C for \d+ minutes Done/);
  await shows(ben, /Set by Anna until (tomorrow )?\d\d:\d\d, then back to 19 °C/);

  await button(ben, "End now").tap();
  await shows(anna.getByRole("group", { name: "Living room target" }), "19 °C");
  await dockOf(anna).waitFor({ state: "detached" });
  expect(home.daemon.core.view.holds()).toEqual([]);
  await goTo(anna, "Activity");
  await shows(anna, "Ended early by Ben");
  expect(await button(anna, /^Undo/).count()).toBe(0);
});

test("ending a timed change of two values gives both back in one command", async () => {
  const home = await appHome({
    devices: { living_room: { kind: "thermostat", state: { setpoint: 19, mode: "auto" } } },
  });
  await home.rule({ ...setpoint(22), params: { setpoint: 22, mode: "heat" }, for: "1h" });
  const phone = await home.phone();
  await button(phone, "End now").tap();
  await expect
    .poll(() => home.peers.commands.slice(1))
    .toEqual([["living_room", { setpoint: 19, mode: "auto" }]]);
  await button(phone, "End now").waitFor({ state: "detached" });
  expect(await phone.locator(".claim").count()).toBe(0);
});

test("while a slow device has not answered, Undo is for the tap and not for the change before it", async () => {
  const home = await appHome();
  await home.rule(plug("heater", true));
  const answer = heldBack();
  home.peers.slow.set("living_room", answer.released);
  const [anna, ben] = await Promise.all([home.phone(), home.phone("Ben", "member")]);
  await raise(anna).tap();
  for (const phone of [anna, ben]) await shows(dockOf(phone), /^Living room: 19.5 °C On its way/);
  await button(dockOf(anna), /^Undo/).tap();
  answer.release();
  await expect.poll(() => home.peers.commands).toHaveLength(3);
  expect(home.peers.states).toMatchObject({ heater: { on: true }, living_room: { setpoint: 19 } });
});

test("an undo that was lost is not called done, and can be tried again", async () => {
  const home = await appHome({ devices: { heater: { kind: "plug", state: { on: false }, timeout: "3s" } } });
  await home.rule(plug("heater", true));
  const phone = await home.phone();
  await shows(dockOf(phone), "Heater: on Done");
  await goTo(phone, "Activity");
  home.peers.deaf.add("heater");
  await button(phone, /^Undo/).tap();
  await shows(phone.getByRole("status"), "Not confirmed");
  const [toast, main] = await Promise.all([
    phone.locator(".toast").boundingBox(),
    phone.getByRole("main").boundingBox(),
  ]);
  expect((toast?.y ?? 0) + (toast?.height ?? Infinity), "The news covers no control").toBeLessThanOrEqual(
    main?.y ?? 0,
  );
  await shows(phone.getByRole("main"), /Heater: off Not confirmed.* Heater: on Done/);

  home.peers.deaf.clear();
  await button(phone, /^Undo/).tap();
  await shows(phone.getByRole("main"), "Heater: on Undone");
  expect(home.peers.states.heater.on).toBe(false);
});

test("a conflict's sheet promises what will be set, and asks again if things change while it is open", async () => {
  const home = await appHome();
  const boost = await home.rule(setpoint(23, { for: "2s" }));
  await home.rule(setpoint(21));
  const later = await home.rule(setpoint(22));
  const phone = await home.phone();
  await goTo(phone, "Activity");
  await expect.poll(() => Date.now()).toBeGreaterThan(Date.parse(boost.lease_until ?? ""));
  await button(phone, /^Undo/).last().tap();
  const sheet = phone.getByRole("dialog", { name: "It has changed since" });
  await shows(sheet, "22 °C to 19 °C");

  await home.daemon.core.controls.undo(OWNER, later.id);
  await button(sheet, "Undo anyway").tap();
  await shows(sheet, "Please look again");
  expect(home.peers.states.living_room.setpoint).toBe(21);
});

test("a scroll that starts on a slider sets nothing, and a sideways drag does", async () => {
  // As many as are listed unfolded, so that the screen can scroll.
  const valves = [..."abcde"].map((id) => [
    id,
    { kind: "thermostat", state: { setpoint: 19, mode: "heat" } },
  ]);
  const home = await appHome({
    devices: {
      blinds: { kind: "cover", room: "Attic", state: { position: 100 } },
      ...Object.fromEntries(valves),
    },
    actions: { "cover.set": { ...plugPolicy, params: { position: { min: 0, max: 100 } } } },
  });
  const phone = await pacedPhone(home);
  const track = phone.locator(".slider .track");
  await swipe(phone, await aimAt(track), { x: -25, y: -90 });
  await phone.waitForFunction(() => scrollY > 0);
  await phone.clock.runFor(1000);
  await roundTrip(phone);
  expect(home.peers.commands).toEqual([]);

  await goTo(phone, "Home");
  await swipe(phone, await aimAt(track), { x: -140, y: 6 });
  await expect.poll(() => home.peers.commands).toEqual([["blinds", { position: 0 }]]);
});

test("a tap does not land on a row that has just taken another's place", async () => {
  const home = await appHome();
  await home.rule(plug("heater", true));
  const phone = await pacedPhone(home);
  await goTo(phone, "Activity");
  const { x, y } = await aimAt(button(phone, /^Undo/));
  await withClockHeld(phone, async () => {
    await home.rule(setpoint(21));
    await shows(phone, /Living room: 21 °C Done.* Heater: on/);
    await phone.clock.runFor(200);
    await phone.touchscreen.tap(x, y);
  });
  expect(await aimAt(button(phone, /^Undo/).first())).toEqual({ x, y });
  await roundTrip(phone);
  expect(home.daemon.core.view.activity({})).toHaveLength(2);
});

test("a double tap pauses a rule, and one on a yes calls off one one-off or restores one agent", async () => {
  const rules = [{ id: "new_year", when: { cron: "0 0 1 1 *" }, then: [plug("heater", false)] }];
  const home = await appHome({
    files: { "rules/all.yaml": rules },
    actions: { "schedule.add": { ...plugPolicy, params: { at: {}, request: {} } } },
  });
  for (const [name, hours] of [
    ["first", 1],
    ["second", 2],
  ] as const) {
    const at = new Date(Date.now() + hours * 3_600_000).toISOString();
    await home.rule({ action: "schedule.add", params: { at, request: setpoint(20 + hours) } });
    const agent = home.daemon.core.bind({ kind: "agent", name, role: "agent" });
    for (const degrees of [31, 32, 33]) await agent.submit(setpoint(degrees));
  }
  const phone = await pacedPhone(home);
  const sheet = phone.getByRole("dialog");
  // These screens read their lists again in an effect, which waits for the next frame.
  const untilOne = (name: string) => () =>
    expect.poll(() => phone.clock.runFor(20).then(() => button(phone, name).count())).toBe(1);

  await goTo(phone, "Rules");
  await doubleTap(button(phone, "Pause"), untilOne("Resume"));
  await button(phone, "Call off").first().tap();
  await doubleTap(button(sheet, "Call it off"), untilOne("Call off"));
  await goTo(phone, "Agents");
  await button(phone, "Restore trust").first().tap();
  await doubleTap(button(sheet, "Restore trust"), untilOne("Restore trust"));
  await shows(phone.getByRole("heading", { level: 1 }), "Agents");
  await goTo(phone, "Rules");
  await shows(phone, "Paused by you");
  expect(await button(phone, "Call off").count()).toBe(1);
  expect(home.daemon.core.view.standings()).toHaveLength(1);
});

test("a double tap on Send does not cancel the message, and one on Delete or Forget only asks", async () => {
  const home = await appHome({ actions: { "note.write": { ...plugPolicy, params: { text: {} } } } });
  await home.rule({ action: "note.write", params: { text: "Ben sleeps late" } });
  const answer = heldBack();
  home.peers.script.push({ say: "Good evening.", after: answer.released });
  const phone = await pacedPhone(home);
  await goTo(phone, "Chat");
  await phone.getByLabel("Message").fill("Hello");
  await doubleTap(button(phone, "Send"), () => button(phone, "Cancel this request").waitFor());
  await aimAt(button(phone, "Cancel this request"));
  answer.release();
  await shows(phone.getByRole("log"), "Good evening.");

  await button(phone, "Earlier").tap();
  const question = phone.getByRole("dialog", { name: "Delete this conversation?" });
  await doubleTap(button(phone, "Delete “Hello”"), () => question.waitFor());
  await button(question, "Delete").tap();
  await shows(phone.getByRole("dialog"), "There are none yet");
  await button(phone, "Close").tap();

  await goTo(phone, "Agents");
  await doubleTap(button(phone, "Forget"), () => shows(phone.getByRole("dialog"), "“Ben sleeps late”"));
  await button(phone.getByRole("dialog"), "Forget").tap();
  await phone.getByText("What it remembers").waitFor({ state: "detached" });
});

test("a guest's link, the last owner's sign-out and pausing a protective rule ask first, and Back says no", async () => {
  const frost = { id: "frost", protective: true, while: "home.living_room.temperature < 19" };
  const home = await appHome({ files: { "rules/all.yaml": [{ ...frost, then: [plug("heater", true)] }] } });
  const phone = await home.phone();
  await shows(phone, "Set by the rule “frost” for as long as needed, then back to");

  await goTo(phone, "Rules");
  await button(phone, "Pause").tap();
  await shows(phone.getByRole("dialog"), "This rule protects your home");
  await phone.goBack();
  await phone.getByRole("dialog").waitFor({ state: "detached" });
  await shows(phone.getByRole("article", { name: "Frost" }), "At work now");

  const link = home.pairingLink("Guest", "viewer");
  await phone.goto(link);
  await button(phone, "Stay signed in as Anna").tap();
  await goTo(phone, "Settings");
  await button(phone, "Sign out").tap();
  await shows(phone.getByRole("dialog"), "You are the only owner");
  await button(phone, "Cancel").tap();
  await phone.waitForFunction(() => history.state === null);

  await phone.goto(link);
  await button(phone, "Replace the sign-in").tap();
  await goTo(phone, "Settings");
  await shows(phone, "Guest · Viewer");
});
