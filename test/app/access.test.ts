import jsQR from "jsqr";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { setpoint } from "../support/house.js";
import { button, goTo, needsChromium, newPhone, shows } from "./support/browser.js";
import { LAN_NAME } from "./support/chromium.mjs";
import { appHome } from "./support/home.js";

needsChromium();

/** Reads the code from the pixels on the screen, as another phone's camera would. */
async function scanQrCode(page: Page) {
  const picture = await page.getByRole("img", { name: "Pairing code" }).screenshot();
  const { pixels, width, height } = await page.evaluate(
    async (bytes) => {
      const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const { width, height } = bitmap;
      const pen = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
      pen.drawImage(bitmap, 0, 0);
      return { pixels: pen.getImageData(0, 0, width, height).data, width, height };
    },
    [...picture],
  );
  return jsQR(pixels, width, height)?.data ?? "";
}

test("an owner's QR code pairs one phone, once, and removing it signs that phone out", async () => {
  const home = await appHome();
  const anna = await home.phone("Anna", "owner", { colorScheme: "dark" });
  await goTo(anna, "Settings");
  await button(anna, "Pair a phone").click();
  await anna.getByLabel("Whose phone is it?").fill("Ben");
  await button(anna, "Show the code").click();
  const link = await scanQrCode(anna);

  const ben = await newPhone();
  await ben.goto(link);
  await shows(ben, "Living room");
  expect(ben.url()).not.toContain("pair=");
  await ben.reload();
  await goTo(ben, "Settings");
  await shows(ben, "Ben · Member");
  expect(await button(ben, "Pair a phone").count()).toBe(0);

  await button(anna, "Close").click();
  await button(anna, "Remove Ben").click();
  await button(anna, "Remove").click();
  await shows(ben, "This phone is no longer paired");
  expect(await ben.evaluate(() => localStorage.length)).toBe(0);
  await ben.goto(link);
  await shows(ben, "This pairing link has been used or has expired");
});

test("on plain HTTP a pasted link pairs, taps work, and the app says what does not", async () => {
  const home = await appHome();
  const address = home.url.replace("localhost", LAN_NAME);
  const phone = await newPhone();
  await phone.goto(address);
  const field = phone.getByLabel("Or paste a pairing link");
  await field.fill("hello");
  await button(phone, "Pair").click();
  await shows(phone, "That is not a pairing link");
  await field.fill(` ${home.pairingLink("Anna", "owner", address)} `);
  await button(phone, "Pair").click();

  await phone.getByRole("switch", { name: "Heater" }).click();
  await shows(phone.getByRole("region", { name: "Latest change" }), "Heater: on");
  await goTo(phone, "Settings");
  await shows(phone, "plain HTTP, so passkeys, notifications and installing the app are not available");
});

test("a viewer sees the home, and has nothing to change it with", async () => {
  const home = await appHome();
  await home.rule(setpoint(21));
  const phone = await home.phone("Guest", "viewer");
  await shows(phone, "21 °C");
  expect(await phone.getByRole("switch").count()).toBe(0);
  expect(await button(phone, /Raise|Boost|Undo|Stop/).count()).toBe(0);
  await goTo(phone, "Activity");
  await shows(phone, "Living room: 21 °C");
  expect(await button(phone, /Undo/).count()).toBe(0);
});

test("the first load is under 120 kB on the wire, with a chart too", async () => {
  const home = await appHome();
  const phone = await home.phone("Anna", "owner", { serviceWorkers: "block" });
  await button(phone, /^Living room 18/).click();
  await phone.locator("canvas").waitFor();
  const sizes = await phone.evaluate(() =>
    (performance.getEntries() as PerformanceResourceTiming[]).flatMap(
      ({ transferSize }) => transferSize ?? [],
    ),
  );
  const bytes = sizes.reduce((sum, size) => sum + size);
  expect(bytes).toBeGreaterThan(30_000);
  expect(bytes).toBeLessThan(120_000);
});

test("open settings follow a new phone and newly enrolled codes", async () => {
  const home = await appHome();
  const phone = await home.phone();
  await goTo(phone, "Settings");
  await shows(phone, /hearthgate token totp .* Owner since/);
  home.daemon.services.server.access.tokens.create({ name: "Ben", role: "member" });
  await shows(phone, "Ben Member since");
  await home.authenticator("Anna");
  await shows(phone, "One-time codes Set up");
});
