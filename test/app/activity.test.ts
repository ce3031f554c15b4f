import { expect, test } from "vitest";
import { context, entity, fakeHomeAssistant, thermostat } from "../connectors/home-assistant/fake.js";
import { plug, setpoint } from "../support/house.js";
import { button, goTo, needsChromium, shows } from "./support/browser.js";
import { appHome } from "./support/home.js";
import { lineOf } from "./support/line.js";

needsChromium();

test("a change at the dial, or by a user of Home Assistant, shows as it happens and after a reload", async () => {
  const ben = entity("person.ben", "home", { user_id: "u1", friendly_name: "Ben" });
  const server = await fakeHomeAssistant(thermostat({ temperature: 19 }), ben);
  const hall = { connector: "home_assistant", kind: "thermostat", entity: "climate.hall" };
  const home = await appHome({ config: { home_assistant: server.settings, devices: { hall } } });
  const phone = await home.phone();
  await goTo(phone, "Activity");
  await shows(phone, "Nothing here");

  server.set("climate.hall", undefined, { temperature: 22 });
  server.set("climate.hall", undefined, { temperature: 17 }, context("u1"));
  server.set("climate.hall", undefined, { temperature: 16 }, { ...context(), parent_id: "run" });
  const all =
    /An automation .* Hall: 16 °C .* Ben \S+ · In Home Assistant Hall: 17 °C Was 22 °C\. At the device .* Hall: 22 °C Was 19 °C/;
  await shows(phone, all);
  await phone.reload();
  await shows(phone, all);
  await phone.getByLabel("Who").selectOption("People");
  await shows(phone, /Today Ben /i);
  await phone.getByLabel("Who").selectOption("Rules");
  await shows(phone, "Nothing matches these filters");
});

test("the filters, the older pages and the place outlive a dropped link and a reload", async () => {
  const home = await appHome();
  await home.rule(setpoint(20));
  for (let count = 0; count < 50; count++) await home.rule(plug("heater", count % 2 === 0));
  const phone = await home.phone();
  const line = await lineOf(phone);
  await phone.reload();
  await goTo(phone, "Activity");
  await phone.getByLabel("Device").selectOption("Heater");
  await button(phone, "Show older").tap();
  const rows = phone.getByRole("listitem").filter({ hasText: /Heater:|Living room:/ });
  await expect.poll(() => rows.count()).toBe(50);
  const row = rows.nth(45);
  await row.scrollIntoViewIfNeeded();
  const top = async () => Math.round(Number((await row.boundingBox())?.y));
  const place = await top();

  await line.cut();
  await line.mend();
  await expect.poll(top).toBe(place);
  await phone.reload();
  await expect.poll(top).toBe(place);
  expect(await phone.getByLabel("Device").inputValue()).toBe("heater");

  await line.cut();
  await home.rule(plug("heater", true));
  await line.mend();
  await expect.poll(() => rows.count()).toBe(51);
});
