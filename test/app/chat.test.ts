import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { button, goTo, needsChromium, shows } from "./support/browser.js";
import { appHome } from "./support/home.js";

needsChromium();

const setTo = (setpoint: number) => ({ calls: [["thermostat_set", { device: "living_room", setpoint }]] });

async function say(phone: Page, text: string) {
  await phone.getByLabel("Message").fill(text);
  await button(phone, "Send").click();
}

test("a turn shows its progress, then the door's account with an undo, and is kept", async () => {
  const home = await appHome();
  let release = () => {};
  const after = new Promise<void>((resolve) => {
    release = resolve;
  });
  home.peers.script.push(setTo(21), { say: "It is <b>warmer</b> now.", after });
  const phone = await home.phone();
  await goTo(phone, "Chat");
  await say(phone, "Make it warmer");
  const log = phone.getByRole("log");
  await shows(log, "Make it warmer Asking to change a thermostat Thinking");
  release();
  await shows(log, "It is <b>warmer</b> now. What really happened Living room: 21 °C Done");
  await button(log, /^Undo/).click();
  await shows(log, "Living room: 21 °C Undone");
  expect(home.peers.states.living_room.setpoint).toBe(19);

  home.peers.script.push({ say: "I have turned everything off." });
  await say(phone, "Good night");
  await shows(log, "turned everything off. What really happened Nothing was changed");

  await phone.reload();
  await button(phone, "Earlier").click();
  await button(phone, /^Make it warmer/).click();
  await shows(log, /Make it warmer.* Good night/);
});

test("a turn can be cancelled", async () => {
  const home = await appHome();
  home.peers.script.push({ say: "Too late.", after: new Promise(() => {}) });
  const phone = await home.phone();
  await goTo(phone, "Chat");
  await say(phone, "Think hard");
  await shows(phone, "Thinking");
  await button(phone, "Cancel this request").click();
  await shows(phone.getByRole("log"), "Nothing was changed");
});

test("an agent that has lost its standing says why, and an owner restores it", async () => {
  const home = await appHome();
  const phone = await home.phone();
  await goTo(phone, "Chat");
  for (const turn of [1, 2, 3]) {
    home.peers.script.push(setTo(30 + turn), { say: `Try ${turn} is over.` });
    await say(phone, "Hotter");
    await shows(phone, `Try ${turn} is over. What really happened Living room: 3${turn} °C Refused`);
  }
  await shows(phone, /Has to ask first until .* Asked for more than your limits allow/);
  await goTo(phone, "Agents");
  await button(phone, "Restore trust").click();
  await button(phone.getByRole("dialog"), "Restore trust").click();
  await shows(phone, "All in good standing");
  expect(home.daemon.core.view.standings()).toEqual([]);
});

test("with no model, the chat says how to connect one", async () => {
  const phone = await (await appHome({ config: { agent: {} } })).phone();
  await goTo(phone, "Chat");
  await shows(phone, /No assistant yet.* base_url/);
});
