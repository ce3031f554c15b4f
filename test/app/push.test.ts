import { expect, test } from "vitest";
import type { PushMessage } from "../../src/model/api.js";
import { plug } from "../support/house.js";
import { needsChromium } from "./support/browser.js";
import { appHome } from "./support/home.js";

needsChromium();

declare const self: ServiceWorkerGlobalScope;

test("a push shows with its Undo button, which works once and says what came of it", async () => {
  const home = await appHome();
  const phone = await home.phone("Anna", "owner", { permissions: ["notifications"] });
  await phone.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await expect.poll(() => phone.context().serviceWorkers()).toHaveLength(1);
  const [worker] = phone.context().serviceWorkers();

  // No push service is on loopback, so the button's secret comes by ntfy, and DevTools delivers the push.
  await home.rule(plug("heater", true));
  await expect.poll(() => home.peers.notices).toHaveLength(1);
  const [{ title, message, actions }] = home.peers.notices;
  const button = { label: "Undo", ...JSON.parse(actions[0].body) };
  const push: PushMessage = { event: "action", title, message, tag: "heater", url: "./#/activity", button };
  const devTools = await phone.context().newCDPSession(phone);
  const deliver = { origin: home.url, registrationId: "0", data: JSON.stringify(push) };
  await devTools.send("ServiceWorker.enable");

  const shown = () =>
    worker.evaluate(async () =>
      (await self.registration.getNotifications()).map(({ title, actions }) => [
        title,
        ...actions.map((action) => action.title),
      ]),
    );
  const press = () =>
    worker.evaluate(async () => {
      const [notification] = await self.registration.getNotifications();
      const event = new NotificationEvent("notificationclick", { notification, action: "press" });
      await new Promise((waitUntil) => self.dispatchEvent(Object.assign(event, { waitUntil })));
    });
  // DevTools does not say whether a push arrived, so it is sent until it shows. Its tag makes a repeat replace it.
  const delivered = async () => {
    await devTools.send("ServiceWorker.deliverPushMessage", deliver);
    await phone.waitForTimeout(500);
    return shown();
  };
  await expect.poll(delivered).toEqual([[title, "Undo"]]);
  const isLoud = async () => Reflect.get((await self.registration.getNotifications())[0] ?? {}, "renotify");
  expect(await worker.evaluate(isLoud)).toBe(true);
  await press();
  await expect.poll(shown).toEqual([["Undone"]]);
  expect(home.peers.states.heater.on).toBe(false);
  await press();
  await expect.poll(shown).toEqual([["Undo is not confirmed"]]);
});
