import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, beforeEach, expect, onTestFinished } from "vitest";
import { reportMissing } from "../../support/programs.mjs";
import { chromiumPath, launchChromium, NO_CHROMIUM, PHONE } from "./chromium.mjs";

let browser: Promise<Browser> | undefined;

/** Call once in each test file. With no browser its tests are skipped aloud, but in CI they fail. */
export function needsChromium() {
  if (!chromiumPath && reportMissing("Chromium")) beforeEach(({ skip }) => skip(NO_CHROMIUM));
  afterAll(async () => {
    await (await browser)?.close();
    // The next file in this worker shares this module.
    browser = undefined;
  });
}

/** A phone of its own. Its test fails if the page throws, breaks the content policy, or calls another site. */
export async function newPhone(options: BrowserContextOptions = {}) {
  browser ??= launchChromium();
  const context = await (await browser).newContext({ ...PHONE, ...options });
  const faults: string[] = [];
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  const page = await context.newPage();
  page.setDefaultTimeout(25_000);
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => {
    const isForeign = new URL(request.url()).origin !== new URL(page.url()).origin;
    if (isForeign && !request.isNavigationRequest()) faults.push(`It asked for ${request.url()}`);
  });
  return page;
}

export function button(within: Page | Locator, name: string | RegExp) {
  return within.getByRole("button", { name, exact: true });
}

export function dockOf(phone: Page) {
  return phone.getByRole("region", { name: "Latest change" });
}

/** Waits until the words are there, and otherwise fails with the words that are. */
export async function shows(within: Page | Locator, words: string | RegExp) {
  const element = "goto" in within ? within.locator("body") : within;
  await expect
    .poll(async () => (await element.allInnerTexts()).join(" ").replace(/\s+/g, " "))
    .toMatch(words);
}

/** By the tab bar, and through More for a screen that has no tab. */
export async function goTo(page: Page, screen: string) {
  const link = page.getByRole("link", { name: new RegExp(`^${screen}`) }).first();
  if (!(await link.isVisible())) await page.getByRole("link", { name: "More", exact: true }).click();
  await link.click();
  await page.getByRole("heading", { level: 1, name: screen }).waitFor();
}
