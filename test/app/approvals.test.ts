import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { GATEWAY, OWNER, plug, plugPolicy, setpoint, thermostatPolicy } from "../support/house.js";
import { button, goTo, needsChromium, shows } from "./support/browser.js";
import { appHome } from "./support/home.js";

needsChromium();

const guardedPlug = { "plug.set": { ...plugPolicy, tier: 3, step_up: true } };

async function addVirtualPasskeyStore(phone: Page) {
  const session = await phone.context().newCDPSession(phone);
  await session.send("WebAuthn.enable");
  await session.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
}

test("a card says from what to what and why, and ignores taps while it is new or has just changed", async () => {
  const capped = { ...thermostatPolicy, tier: 2, caps: [{ count: 1, per: "hour" }] };
  const home = await appHome({ actions: { "thermostat.set": capped } });
  const phone = await home.phone();
  await phone.clock.install();
  await phone.reload();
  await goTo(phone, "Approvals");
  await home.rule(setpoint(20));
  await phone.clock.pauseAt(Date.now() + 3000);

  const approve = button(phone, "Approve");
  const isReadyLater = async () => {
    await phone.clock.runFor(500);
    return approve.isEnabled();
  };
  await home.rule(setpoint(21, { reason: "Guests are coming", for: "2h" }));
  const card = phone.getByRole("article", { name: "Living room" });
  await shows(card, /Guests are coming Target 20 °C to 21 °C Lasts 2 hours Left this hour 0 of 1 times/);
  await shows(card, /This goes over an allowance.* Expires in (59:\d\d|60 min)/);
  await approve.tap({ force: true });
  await expect.poll(isReadyLater).toBe(true);

  await home.rule(setpoint(23));
  await shows(card, "20 °C to 23 °C");
  await approve.tap({ force: true });
  await expect.poll(isReadyLater).toBe(true);
  expect(home.peers.commands).toHaveLength(1);
  await approve.tap();
  await expect.poll(() => home.peers.states.living_room.setpoint).toBe(23);
});

test("a person's own tier 3 tap confirms on the spot, with a one-time code", async () => {
  const home = await appHome({ actions: guardedPlug });
  const phone = await home.phone();
  const authenticator = await home.authenticator("Anna");
  await phone.reload();
  await phone.getByRole("switch", { name: "Heater" }).click();
  const sheet = phone.getByRole("dialog", { name: "Please confirm" });
  await shows(sheet, "Off to On");

  await sheet.getByLabel("One-time code").fill(authenticator.generate({ timestamp: 0 }));
  await button(sheet, "Approve").click();
  await shows(sheet, "That code is wrong");
  expect(home.peers.commands).toEqual([]);
  await sheet.getByLabel("One-time code").fill(authenticator.generate());
  await button(sheet, "Approve").click();
  await sheet.waitFor({ state: "detached" });
  await expect.poll(() => home.peers.states.heater.on).toBe(true);
});

test("a passkey, enrolled just after pairing and a reload, approves a card", async () => {
  const home = await appHome({ actions: guardedPlug });
  const phone = await home.phone();
  await phone.reload();
  await addVirtualPasskeyStore(phone);
  await button(phone, "Add a passkey").click();
  await button(phone, "Create the passkey").click();
  await shows(phone, "Your passkey is ready");

  await home.rule(plug("heater", true));
  await goTo(phone, "Approvals");
  await button(phone, "Approve with passkey").click();
  await shows(phone, "Approved and done");
  expect(home.peers.states.heater.on).toBe(true);
});

test("money takes an owner who types the amount, and a member can only reject it", async () => {
  const params = { amount_eur: { min: 0, max: 500 }, payee: { type: "string" } };
  const payment = { tier: 3, money: true, params, cost: "amount_eur", caps: [{ amount: 800, per: "month" }] };
  const home = await appHome({ actions: { "mcp.send_payment": payment } });
  const pay = (amount_eur: number, payee: string) =>
    home.daemon.core.permits.decide(GATEWAY, { action: "mcp.send_payment", params: { amount_eur, payee } });
  const outcomeOf = ({ id }: { id: string }) => home.daemon.core.view.action(id)?.outcome;
  const [plumber, stranger] = [await pay(120.5, "Plumber"), await pay(7, "Stranger\u202e")];
  const [anna, ben] = await Promise.all([home.phone(), home.phone("Ben", "member")]);
  await Promise.all([goTo(anna, "Approvals"), goTo(ben, "Approvals")]);
  expect(await button(anna, /all/i).count()).toBe(0);

  const strangersCard = ben.getByRole("article").last();
  await shows(strangersCard, /Stranger\\u\{202e\}.* Only an owner can approve this/);
  await button(strangersCard, "Reject").click();
  await expect.poll(() => outcomeOf(stranger)).toBe("denied");

  const card = anna.getByRole("article").first();
  await shows(card, "Left this month 800.00 of 800.00");
  await button(card, "Reject").click({ trial: true });
  await card.getByLabel("Type the amount").fill("120");
  expect(await button(card, "Approve").isEnabled()).toBe(false);
  await card.getByLabel("Type the amount").fill("120,50");
  await button(card, "Approve").click();
  await expect.poll(() => outcomeOf(plumber)).toBe("permitted");
});

test("an open card follows its budget, and says which of its reasons have lapsed", async () => {
  const params = { amount_eur: { min: 0, max: 500 } };
  const payment = { tier: 3, money: true, params, cost: "amount_eur", caps: [{ amount: 800, per: "month" }] };
  const home = await appHome({ actions: { "mcp.send_payment": payment }, config: { currency: "GBP" } });
  const { permits, controls } = home.daemon.core;
  for (const amount_eur of [300, 7])
    await permits.decide(GATEWAY, { action: "mcp.send_payment", params: { amount_eur } });
  const phone = await home.phone();
  await goTo(phone, "Approvals");
  const first = phone.getByRole("article").filter({ hasText: "£300.00" });
  await first.getByLabel("Type the amount").fill("300");
  await button(first, "Approve").tap();
  await shows(phone.getByRole("article"), "Amount £7.00 Left this month £500.00 of £800.00");

  await controls.engage(OWNER, {});
  await home.rule(setpoint(21));
  const card = phone.getByRole("article", { name: "Living room" });
  await shows(card, "Everything is stopped");
  await controls.release(OWNER);
  await shows(card, "Everything was stopped when this was asked. That no longer applies.");
});

test("a turn's cards are one plan, with each step's arguments in view, and a step can be left out", async () => {
  const later = { tier: 1, undo: "restore", dry_run: false, params: { at: {}, request: {} } };
  const asksFirst = { sources: { agent: { tier: 3 } } };
  const home = await appHome({
    actions: {
      "plug.set": { ...plugPolicy, ...asksFirst },
      "thermostat.set": { ...thermostatPolicy, ...asksFirst },
      "schedule.add": later,
    },
  });
  const calls = [
    ["thermostat_set", { device: "living_room", setpoint: 21 }],
    ["schedule_add", { at: "tomorrow 02:00", device: "heater", params: { on: true }, for: "2h" }],
    ["plug_set", { device: "heater", on: true }],
  ];
  home.peers.script.push({ calls }, { say: "That needs your yes." });
  const phone = await home.phone();
  await goTo(phone, "Chat");
  await phone.getByLabel("Message").fill("Get ready for the guests");
  await button(phone, "Send").tap();
  await shows(phone.getByRole("log"), "That needs your yes.");
  await goTo(phone, "Approvals");
  const plan = phone.getByRole("article", { name: /^A plan/ });
  await shows(
    plan,
    /3 steps.* 19 °C to 21 °C.* at tomorrow 02:00.* plug\.set.* First needed tomorrow 02:00.* Off to On/,
  );
  expect(await phone.evaluate("document.documentElement.scrollWidth")).toBe(360);

  await button(plan, "Leave out step 3").tap();
  await shows(plan, "A plan in 2 steps");
  await button(plan, "Approve the plan").tap();
  await shows(phone, "Nothing is waiting");
  expect([home.peers.states.living_room.setpoint, home.peers.states.heater.on]).toEqual([21, false]);
  await goTo(phone, "Activity");
  await shows(phone, /Heater, on for 2 hours, at tomorrow 02:00 Done/);
});

test("what only rehearsed is run with one tap", async () => {
  const home = await appHome({ actions: { "plug.set": { ...plugPolicy, dry_run: undefined } } });
  await home.rule(plug("heater", true));
  const phone = await home.phone();
  await goTo(phone, "Activity");
  await shows(phone, "Only rehearsed");
  await button(phone, /^Do it now/).tap();
  await expect.poll(() => home.peers.states.heater.on).toBe(true);
});
