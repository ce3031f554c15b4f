import { expect, test } from "vitest";
import { batteryPolicy, plug } from "../support/house.js";
import { button, goTo, needsChromium, shows } from "./support/browser.js";
import { appHome } from "./support/home.js";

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

test("the Energy screen shows the price, and a goal gets a plan, a reason and a cost", async () => {
  const anything = { tier: 1, undo: "restore", dry_run: false };
  const home = await appHome({
    devices: {
      battery: { kind: "battery", state: { mode: "auto", power_w: 0, reserve: 10, soc: 40, flow_w: 0 } },
      meter: { kind: "sensor", readings: { load_w: "number" }, state: { load_w: 400 } },
    },
    actions: {
      "battery.set": batteryPolicy,
      "goal.plug": { ...anything, params: { device: {}, duration: {}, by: {} } },
      "goal.cancel": { ...anything, params: { device: {} } },
    },
    config: {
      energy: {
        import_price: { source: "fixed", price: 0.25 },
        battery: { device: "battery", capacity_kwh: 10, max_charge_w: 5000 },
        load: { device: "meter", property: "load_w" },
        rated_w: { heater: 2000 },
      },
    },
  });
  const phone = await home.phone();
  await goTo(phone, "Energy");
  await phone.locator("canvas").waitFor();
  await shows(phone, /Per kWh €0.25.* No goals/);

  const inHalfADay = new Date(Date.now() + 12 * 3_600_000);
  await button(phone, "Add a goal").click();
  await phone.getByLabel("Device").selectOption("Heater");
  await phone.getByLabel("Hours to run").fill("1.5");
  await phone
    .getByLabel(/^By/)
    .fill(inHalfADay.toLocaleTimeString("en-GB", { timeZone: "Europe/Berlin", timeStyle: "short" }));
  await button(phone, "Set the goal").click();
  await shows(
    phone,
    /The plan .*Heater: on .* €0\.25 .* Heater: on for 1 hour 30 minutes by .* Adds about €0.75 to the bill/,
  );
  await button(phone, "Cancel the goal for Heater").click();
  await shows(phone, "No goals");
});
