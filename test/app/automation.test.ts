import { expect, test } from "vitest";
import { OWNER, plug, plugPolicy, setpoint, thermostatPolicy } from "../support/house.js";
import { button, goTo, needsChromium, shows } from "./support/browser.js";
import { appHome } from "./support/home.js";
import { flawsOf } from "./support/looks.js";

needsChromium();

test("a rule shows its next run and its last result, and can be paused", async () => {
  const rules = [
    { id: "new_year", when: { cron: "0 0 1 1 *" }, then: [plug("heater", false)] },
    { id: "keep_warm", while: "home.living_room.temperature < 19", then: [plug("heater", true)] },
  ];
  const home = await appHome({ files: { "rules/all.yaml": rules } });
  const phone = await home.phone();
  await goTo(phone, "Rules");
  await shows(phone.getByRole("article", { name: "New year" }), /Next: .*00:00.* Has not run yet/);
  const card = phone.getByRole("article", { name: "Keep warm" });
  await shows(card, /At work now.* Last run: .* Done/);

  await button(card, "Pause").click();
  await shows(card, "Paused by you");
  await expect.poll(() => home.peers.states.heater.on).toBe(false);
  await button(card, "Resume").click();
  await expect.poll(() => home.peers.states.heater.on).toBe(true);
});

test("a rule that only rehearses, or has no model to ask, does not look at work, and its result stays fresh", async () => {
  const cold = "home.living_room.temperature < 19";
  const rules = [
    { id: "keep_warm", while: cold, then: [plug("heater", true)] },
    { id: "review", when: { condition: "home.away.value" }, then: [{ agent: "Look at the home." }] },
    { id: "setback", when: { condition: "home.away.value" }, then: [setpoint(17)] },
  ];
  const home = await appHome({
    actions: {
      "plug.set": { ...plugPolicy, dry_run: true },
      "thermostat.set": { ...thermostatPolicy, tier: 3 },
      "variable.set": { tier: 1, undo: "restore", dry_run: false, params: { value: {} } },
    },
    config: { agent: {}, variables: { away: { initial: false } } },
    files: { "rules/all.yaml": rules },
  });
  const phone = await home.phone();
  await goTo(phone, "Rules");
  const card = (name: string) => phone.getByRole("article", { name });
  await shows(card("Keep warm"), /^Keep warm Only rehearsing, so it changes nothing/);

  const { bind, controls, view } = home.daemon.core;
  await bind({ kind: "person", ...OWNER }).submit({
    action: "variable.set",
    device: "away",
    params: { value: true },
  });
  await shows(card("Review"), "The assistant has no model, so it was not asked.");
  await shows(card("Setback"), "Waiting");
  await controls.reject(OWNER, view.approvals()[0]?.id ?? "");
  await shows(card("Setback"), "Rejected");
});

test("a rule says why it did not run, with the values of then and of now", async () => {
  const rule = {
    id: "warm_up",
    when: { device: "heater", property: "on", becomes: true },
    if: "home.living_room.temperature < 17 && (!home.guests.value || home.heater.on)",
    then: [setpoint(21)],
  };
  const home = await appHome({
    devices: { living_room: { kind: "thermostat", poll: "1s", state: { setpoint: 19, temperature: 18.5 } } },
    config: { variables: { guests: { initial: false } } },
    files: { "rules/all.yaml": [rule] },
  });
  await home.rule(plug("heater", true));
  const phone = await home.phone("Ben", "viewer");
  await goTo(phone, "Rules");
  await button(phone, "Why not now?").tap();
  const sheet = phone.getByRole("dialog", { name: "Warm up" });
  const then =
    "Did not run .* only if Not true Living room, temperature: 18.5 °C Not true: it looks for under 17 °C and Guests: \\w+ True: it looks for \\w+ or Heater";
  await shows(sheet, new RegExp(then));
  home.peers.states.living_room.temperature = 16;
  await shows(sheet, new RegExp(`${then}.* Now .* only if True Living room, temperature: 16 °C`));
  expect(await sheet.innerText()).not.toContain("home.");
  expect(await flawsOf(phone)).toEqual([]);
});
