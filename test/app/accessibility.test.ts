import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { needsChromium, newPhone } from "./support/browser.js";
import { DESKTOP, PHONE } from "./support/chromium.mjs";
import { SCENES, visit } from "./support/scenes.mjs";
import { startShowHouse } from "./support/show-house.mjs";

needsChromium();

/** What axe finds, and besides that a page wider than the screen or a control under 44 px high. */
function faultsOf(page: Page) {
  return page.evaluate(async () => {
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
      resultTypes: ["violations"],
    });
    const controls = [...document.querySelectorAll<HTMLElement>("a, button, input, select, summary")];
    return [
      ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      ...controls.flatMap((one) =>
        one.checkVisibility() && one.offsetHeight < 44 ? `small: ${one.outerHTML}` : [],
      ),
      ...(document.documentElement.scrollWidth > screen.width ? ["too wide"] : []),
    ];
  });
}

test("every screen and sheet passes axe, light on a phone and dark on a desktop", {
  timeout: 300_000,
}, async () => {
  const house = await startShowHouse();
  onTestFinished(() => house.stop());
  const page = await newPhone();
  await page.addInitScript(axe.source);
  await page.goto(house.link);

  const faults = [];
  for (const [name, scene] of Object.entries(SCENES)) {
    await visit(page, scene);
    for (const [{ viewport }, colorScheme] of [
      [DESKTOP, "dark"],
      [PHONE, "light"],
    ] as const) {
      await page.setViewportSize(viewport);
      await page.emulateMedia({ colorScheme });
      faults.push(...(await faultsOf(page)).map((fault) => `${name}, ${colorScheme}: ${fault}`));
    }
  }
  expect(faults).toEqual([]);
});
