import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { BUILT_IN_AGENT } from "../../src/model/source.js";
import { plugPolicy, setpoint } from "../support/house.js";
import { button, goTo, needsChromium, shows } from "./support/browser.js";
import { appHome } from "./support/home.js";
import { lineOf } from "./support/line.js";

needsChromium();

const setTo = (setpoint: number) => ({ calls: [["thermostat_set", { device: "living_room", setpoint }]] });

async function say(phone: Page, text: string) {
  await phone.getByLabel("Message").fill(text);
  await button(phone, "Send").tap();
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
  await button(phone, "New conversation").tap();
  await button(phone, "Earlier").tap();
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
  await shows(phone, "3 mistakes");
  await home.daemon.core.bind(BUILT_IN_AGENT).submit(setpoint(40));
  await shows(phone, "4 mistakes");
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

test("an account shows the door's present record however old its turn is, with the values of a one-off and a goal", async () => {
  const later = { tier: 1, undo: "restore", dry_run: false, params: { at: {}, request: {} } };
  const home = await appHome({
    devices: { freezer: { kind: "plug", state: { on: true } } },
    actions: {
      "plug.set": { ...plugPolicy, sources: { agent: { tier: 3 } } },
      "schedule.add": later,
      "goal.plug": { ...later, tier: 3, params: { device: {}, duration: {}, by: {} } },
    },
    config: { energy: { import_price: { source: "fixed", price: 0.3 } } },
  });
  const calls = [
    ["plug_set", { device: "freezer", on: false }],
    ["schedule_add", { at: "tomorrow 08:00", device: "living_room", params: { setpoint: 22 } }],
    ["goal_plug", { device: "heater", duration: "2h", by: "06:00" }],
  ];
  home.peers.script.push({ calls }, { say: "The freezer needs a yes." });
  const [anna, ben] = await Promise.all([home.phone(), home.phone("Ben", "member")]);
  await Promise.all([goTo(anna, "Chat"), goTo(ben, "Approvals")]);
  await say(anna, "Defrost");
  const log = anna.getByRole("log");
  await shows(log, /Freezer: off Waiting .*Living room, 22 °C, at tomorrow 08:00 Done/);
  await button(ben, "Approve the plan").tap();
  await shows(log, "Freezer: off Done");

  for (let count = 0; count < 55; count++) await home.rule(setpoint(20 + (count % 2)));
  await anna.reload();
  await shows(log, /Freezer: off Done .*22 °C.*Heater.* on for 2 hours.* 06:00/);
  expect(await log.innerText()).not.toMatch(/Nothing was changed|living_room|[{}]/);
});

test("a running turn and typed text outlive a reload, and a restart says what it was", async () => {
  const home = await appHome();
  home.peers.script.push(setTo(21), { say: "Too late.", after: new Promise(() => {}) });
  const phone = await home.phone();
  await goTo(phone, "Chat");
  await say(phone, "Make it warmer");
  await shows(phone, "Living room: 21 °C Done");
  await phone.getByLabel("Message").fill("And the hall");
  await phone.reload();
  const log = phone.getByRole("log");
  await shows(log, /Make it warmer .*Thinking What has happened so far Living room: 21 °C Done/);
  expect(await phone.getByLabel("Message").inputValue()).toBe("And the hall");
  await button(phone, "Cancel this request").waitFor();

  await home.daemon.stop();
  await home.start();
  await shows(
    log,
    /stopped or restarted before I had finished\. What really happened Living room: 21 °C Done/,
  );
  await button(log, "Try again").waitFor();
});

test("a message that a dead link swallowed comes back, and one that arrived is not sent twice", async () => {
  const home = await appHome();
  const phone = await home.phone();
  const line = await lineOf(phone);
  await phone.reload();
  await goTo(phone, "Chat");
  const [log, box] = [phone.getByRole("log"), phone.getByLabel("Message")];
  await box.waitFor();

  line.loses = "sent";
  await say(phone, "Make it warmer");
  await line.cut();
  await shows(log, "Make it warmer It is not known yet whether this arrived");
  await line.mend();
  await shows(phone, "Your message did not arrive");
  expect(await box.inputValue()).toBe("Make it warmer");

  home.peers.script.push(setTo(21), { say: "It is warmer." });
  line.loses = "received";
  await button(phone, "Send").tap();
  await expect.poll(() => home.peers.script).toEqual([]);
  await line.cut();
  await line.mend();
  await shows(log, "It is warmer. What really happened Living room: 21 °C Done");
  expect([await box.inputValue(), await log.getByRole("article").count()]).toEqual(["", 1]);
});

test("a model that fails can be tried again, and its Markdown is laid out with nothing to tap", async () => {
  const home = await appHome();
  const reply =
    "## Rooms\n- **Hall**: `19`\n- See [this](https://example.com)\n\n| A | B |\n|---|---|\n| 1 | 2 |";
  home.peers.script.push({ status: 400 }, { say: reply });
  const phone = await home.phone();
  await goTo(phone, "Chat");
  await say(phone, "How warm is it?");
  const log = phone.getByRole("log");
  await shows(log, "The model did not answer");
  await button(log, "Try again").tap();
  await shows(log, "Rooms Hall: 19 See this (https://example.com) A B 1 2");
  expect(await log.getByRole("cell").count()).toBe(2);
  expect(await log.getByRole("link").count()).toBe(0);
  expect(await button(log, "Try again").count()).toBe(0);
});
