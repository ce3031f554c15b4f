import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** Reaches this machine, but is no secure context: what a phone gets over a LAN. */
export const LAN_NAME = "house.test";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export const chromiumPath =
  process.env.CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export const NO_CHROMIUM = "No Chromium was found. Put it on PATH, or name it in the variable CHROMIUM.";

const ANY_SCREEN = { locale: "en-GB", reducedMotion: "reduce" };
export const PHONE = { ...ANY_SCREEN, viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
export const DESKTOP = {
  ...ANY_SCREEN,
  viewport: { width: 1280, height: 800 },
  isMobile: false,
  hasTouch: false,
};

export function launchChromium() {
  if (!chromiumPath) throw new Error(NO_CHROMIUM);
  return chromium.launch({
    executablePath: chromiumPath,
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--no-first-run",
      "--no-proxy-server",
      `--host-resolver-rules=MAP ${LAN_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1`,
    ],
  });
}
