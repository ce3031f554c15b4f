import { expect, test } from "vitest";
import { plug } from "../support/house.js";
import { button, needsChromium, newPhone, shows } from "./support/browser.js";
import { pacedPhone, withClockHeld } from "./support/finger.js";
import { appHome, heldBack } from "./support/home.js";
import { lineOf } from "./support/line.js";

needsChromium();

test("across a restart it says that it is out of date, catches up by itself, and can still undo", async () => {
  const home = await appHome();
  await home.rule(plug("heater", true));
  const phone = await home.phone();
  await home.daemon.stop();
  await shows(phone.getByRole("alert"), /Out of date since \d\d:\d\d/);
  expect(await phone.getByRole("switch", { name: "Heater" }).isEnabled()).toBe(false);
  expect(await button(phone, /^Undo/).isEnabled()).toBe(false);

  home.peers.states.living_room.temperature = 16;
  await home.start();
  await shows(phone, "16 °C now");
  await button(phone, /^Undo/).click();
  await expect.poll(() => home.peers.states.heater.on).toBe(false);
  expect(await phone.getByRole("alert").count()).toBe(0);
});

test("a socket that dies in silence is noticed on waking, and the tap that it swallowed is not sent again", async () => {
  const home = await appHome();
  const phone = await newPhone();
  await phone.clock.install();
  const lines: { isDead: boolean }[] = [];
  await phone.routeWebSocket(/\/v1\/ws$/, (socket) => {
    const line = { isDead: false };
    const daemon = socket.connectToServer();
    socket.onMessage((message) => line.isDead || daemon.send(message));
    lines.push(line);
  });
  await phone.goto(home.pairingLink());
  await shows(phone, "Heater");

  for (const line of lines) line.isDead = true;
  await phone.getByRole("switch", { name: "Heater" }).click();
  await phone.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await phone.clock.runFor(4000);
  await shows(phone, "The connection dropped before your home answered");

  await button(phone, /^Boost/).click();
  await expect.poll(() => home.peers.commands).toEqual([["living_room", { setpoint: 21 }]]);
});

test("a tap that was still being gathered when the phone fell asleep is dropped", async () => {
  const home = await appHome();
  const phone = await newPhone();
  await phone.clock.install();
  await phone.goto(home.pairingLink());
  await shows(phone, "Heater");
  await phone.clock.pauseAt(Date.now() + 3000);
  await button(phone, "Raise Living room target").tap();
  await phone.clock.fastForward("10:00");
  await shows(phone, "Your last tap could not be sent in time");
  expect(home.peers.commands).toEqual([]);
});

test("opened away from home, the installed app says so in its own words", async () => {
  const home = await appHome();
  const phone = await home.phone();
  await phone.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await home.daemon.stop();
  await phone.reload();
  await shows(phone, "Your home is out of reach");
  await home.start();
  await shows(phone, "Living room");
});

test("a tap during a reload of the config is sent once, and only a long one is called out of date", async () => {
  const home = await appHome();
  const phone = await pacedPhone(home);
  const line = await lineOf(phone);
  await phone.reload();
  const heater = phone.getByRole("switch", { name: "Heater" });
  await heater.tap({ trial: true });
  const [short, long] = [heldBack(), heldBack()];
  await withClockHeld(phone, async () => {
    await line.reload(short.released);
    await heater.tap();
    await phone.clock.runFor(2000);
    expect([await phone.getByRole("alert").count(), home.peers.commands]).toEqual([0, []]);
    short.release();
    await shows(phone, "Heater: on Done");
  });

  await heater.tap({ trial: true });
  await withClockHeld(phone, async () => {
    await line.reload(long.released);
    await heater.tap();
    await phone.clock.runFor(6000);
    await shows(phone, /Out of date since .* nothing was sent/);
  });
  long.release();
  await phone.getByRole("alert").waitFor({ state: "detached" });
  expect(home.peers.commands).toEqual([["heater", { on: true }]]);
});
