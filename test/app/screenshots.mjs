// Takes the pictures in docs/images from the built app and the demo house: `npm run screenshots`.
// With a folder, it takes every screen and sheet instead, on a phone and a desktop, light and dark.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DESKTOP, launchChromium, PHONE } from "./support/chromium.mjs";
import { SCENES, visit } from "./support/scenes.mjs";
import { startShowHouse } from "./support/show-house.mjs";

const [gallery] = process.argv.slice(2);
const IMAGES = fileURLToPath(new URL("../../docs/images", import.meta.url));
const IN_THE_DOCS = ["home", "approvals", "energy"];

async function takeForDocs(page) {
  // A phone that has just been paired is offered a passkey. The pictures show an ordinary day.
  await page.getByRole("navigation").waitFor();
  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  for (const name of IN_THE_DOCS) {
    await visit(page, SCENES[name]);
    // A card's buttons, and a new Undo, rest for a moment.
    await page.waitForFunction(() => !document.querySelector(":is(.approval, .dock) :disabled"));
    await page.screenshot({ path: join(IMAGES, `${name}.png`) });
  }
}

async function takeAll(page) {
  for (const [name, scene] of Object.entries(SCENES)) {
    await visit(page, scene);
    for (const [size, { viewport }] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
      await page.setViewportSize(viewport);
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: join(gallery, `${name}-${size}-${colorScheme}.png`) });
      }
    }
  }
}

const browser = await launchChromium();
const house = await startShowHouse();
try {
  const page = await browser.newPage({ ...PHONE, deviceScaleFactor: gallery ? 1 : 1.5 });
  await page.goto(house.link);
  await (gallery ? takeAll(page) : takeForDocs(page));
} finally {
  await browser.close();
  await house.stop();
}
