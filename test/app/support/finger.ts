import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import type { Role } from "../../../src/model/source.js";
import { newPhone } from "./browser.js";
import type { appHome } from "./home.js";

interface Point {
  x: number;
  y: number;
}

/** The gap between the two halves of a double tap. */
const DOUBLE_TAP_MS = 200;

/** A phone whose clock the test can hold, so that a gesture has a person's pace however busy the machine is. */
export async function pacedPhone(home: Awaited<ReturnType<typeof appHome>>, name = "Anna", role?: Role) {
  const phone = await newPhone();
  await phone.clock.install();
  await phone.goto(home.pairingLink(name, role));
  await phone.getByRole("heading", { level: 1, name: "Home", exact: true }).waitFor();
  return phone;
}

/** Meanwhile the phone's time passes only by `clock.runFor`. */
export async function withClockHeld(phone: Page, gesture: () => Promise<unknown>) {
  // The clock runs on while it is asked, and cannot be held at a time that has passed.
  const hold = async () => phone.clock.pauseAt((await phone.evaluate(() => Date.now())) + 1000);
  await expect.poll(() => hold().then(() => true)).toBe(true);
  await gesture();
  await phone.clock.resume();
}

/** The middle of a control, once it takes taps. */
export async function aimAt(control: Locator): Promise<Point> {
  await control.tap({ trial: true });
  const box = await control.boundingBox();
  if (!box) throw new Error("The control is not on the screen.");
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Taps one place twice. The second tap lands once `between` has seen what the first one did to the screen. */
export async function doubleTap(control: Locator, between: () => Promise<unknown>) {
  const phone = control.page();
  const { x, y } = await aimAt(control);
  await withClockHeld(phone, async () => {
    await phone.touchscreen.tap(x, y);
    await phone.clock.runFor(DOUBLE_TAP_MS / 2);
    await between();
    await phone.clock.runFor(DOUBLE_TAP_MS / 2);
    await phone.touchscreen.tap(x, y);
  });
}

/** Puts a finger down, moves it by so much, and lifts it. */
export async function swipe(phone: Page, from: Point, by: Point) {
  const session = await phone.context().newCDPSession(phone);
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [from] });
  for (let step = 1; step <= 8; step++) {
    const touchPoints = [{ x: from.x + (by.x * step) / 8, y: from.y + (by.y * step) / 8 }];
    await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await session.detach();
}
