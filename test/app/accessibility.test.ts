import { expect, onTestFinished, test } from "vitest";
import { needsChromium, newPhone } from "./support/browser.js";
import { flawsOf } from "./support/looks.js";
import { SCENES, visit } from "./support/scenes.mjs";
import { startShowHouse } from "./support/show-house.mjs";

needsChromium();

test("every screen and sheet passes axe, light on a phone and dark on a desktop, and has room for large text", {
  timeout: 300_000,
}, async () => {
  const house = await startShowHouse();
  onTestFinished(() => house.stop());
  const page = await newPhone();
  await page.goto(house.link);

  const faults = [];
  for (const [name, scene] of Object.entries(SCENES)) {
    await visit(page, scene);
    faults.push(...(await flawsOf(page)).map((flaw) => `${name}, ${flaw}`));
  }
  expect(faults).toEqual([]);
});
