import fc from "fast-check";
import { expect, test } from "vitest";
import { MINUTE_MS } from "../../src/model/duration.js";
import type { Notice } from "../../src/model/notice.js";
import { shorten } from "../../src/notify/channel.js";
import { lamp, plugPolicy, servedHouse, setpoint } from "../server/served-house.js";
import { receiver } from "./receiver.js";

const notice = (message: string, rest?: Partial<Notice>): Notice => ({
  event: "message",
  title: "Home",
  message,
  ...rest,
});

async function hookedHouse(status?: number | "silent") {
  const hook = await receiver(status);
  const house = await servedHouse({ config: { notify: [{ webhook: hook.url }] } });
  /** Lets time pass in steps, since a retry's timer starts only when the real answer has come. */
  const passTimeUntil = (check: () => boolean) =>
    expect.poll(() => check() || house.clock.advance(5000), { interval: 5 }).toBe(true);
  return { hook, house, notify: house.core.notify, passTimeUntil };
}

test("each channel gets its own kinds, and action only where it is asked for", async () => {
  const [usual, chatty] = [await receiver(), await receiver()];
  const house = await servedHouse({
    config: { notify: [{ webhook: usual.url }, { webhook: chatty.url, events: ["action"] }] },
    actions: { "plug.set": { ...plugPolicy, tier: 3 } },
  });
  const rule = house.core.bind({ kind: "rule", name: "evening" });
  await rule.submit(setpoint(21));
  await rule.submit(lamp(true));
  await Promise.all([usual.gets(1), chatty.gets(1)]);
  expect(usual.bodies()).toEqual([
    { event: "approval", title: expect.any(String), message: expect.stringContaining("evening") },
  ]);
  expect(chatty.bodies()).toMatchObject([{ event: "action" }]);
});

test("two entries for one URL each get their own kinds, under their own token", async () => {
  const hook = await receiver();
  const notify = [
    { webhook: hook.url, token: "first-token", events: ["message"] },
    { webhook: hook.url, token: "second-token", events: ["storage"] },
  ];
  const house = await servedHouse({ config: { notify } });
  house.core.notify(notice("one"));
  await hook.gets(1);
  house.core.notify(notice("two", { event: "storage" }));
  await hook.gets(2);
  expect(hook.requests.map(({ headers }) => headers.authorization)).toEqual([
    "Bearer first-token",
    "Bearer second-token",
  ]);
});

test("a password in the URL is sent as a header, and a secret in a notice is not sent", async () => {
  const hook = await receiver();
  const house = await servedHouse({
    config: { notify: [{ webhook: `${hook.url.replace("//", "//me:p%40ss@")}/in?a=1` }] },
  });
  house.core.notify(notice(`It is ${house.owner.token}`));
  await hook.gets(1);
  expect(hook.requests[0]).toMatchObject({
    path: "/in?a=1",
    headers: { authorization: `Basic ${btoa("me:p@ss")}` },
  });
  expect(hook.messages()[0]).not.toContain(house.owner.token);
});

test("repeats are joined into one later notice, at growing intervals", async () => {
  const { hook, house, notify } = await hookedHouse();
  for (const text of ["first", "second", "third"]) notify(notice(text, { subject: "valve" }));
  notify(notice("other"));
  await hook.gets(2);
  await house.clock.advance(10 * MINUTE_MS);
  await hook.gets(3);
  notify(notice("fourth", { subject: "valve" }));
  await house.clock.advance(19 * MINUTE_MS);
  notify(notice("other"));
  await hook.gets(4);
  await house.clock.advance(MINUTE_MS);
  await expect
    .poll(hook.messages)
    .toEqual([
      "first",
      "other",
      "third (2 times since the last notice) (This was at 2031-01-14 12:00.)",
      "other",
      "fourth (This was at 2031-01-14 12:10.)",
    ]);
});

test.each([false, true])(
  "what waits outlives a restart, and says when it happened (clean: %s)",
  async (clean) => {
    const hook = await receiver(503);
    const notify = [{ webhook: `${hook.url}/secret-path`, events: ["message", "action", "approval"] }];
    const { inner: house } = await servedHouse({ config: { notify } });
    house.core.notify(notice("leak", { subject: "cellar" }));
    house.core.notify(notice("routine", { event: "action" }));
    house.core.notify(
      notice("card", { event: "approval", approvalId: "a", expiresAtMs: house.clock.now() + 1 }),
    );
    house.core.notify(notice("still leaking", { subject: "cellar" }));
    await hook.gets(1);
    await house.settle();
    expect(house.owned.store.database.serialize().includes("secret-path")).toBe(false);
    await house.restart({ clean, after: "2d" });
    hook.status = 200;
    await expect
      .poll(() => hook.messages().length > 3 || house.clock.advance(5000), { interval: 5 })
      .toBe(true);
    await expect
      .poll(() => [...new Set(hook.messages())])
      .toEqual([
        "leak",
        "leak (This was at 2031-01-14 12:00.)",
        "still leaking (This was at 2031-01-14 12:00.)",
      ]);
  },
);

test("a notice that is raised at a stop leaves before the end, and not again after it", async () => {
  const { hook, house, notify } = await hookedHouse();
  notify(notice("last words"));
  await house.inner.stop();
  expect(hook.messages()).toEqual(["last words"]);
  await house.inner.start();
  house.core.notify(notice("back"));
  await expect.poll(hook.messages).toEqual(["last words", "back"]);
});

test("a new card, and a newly engaged switch, is never held back as a repeat", async () => {
  const { hook, house, notify } = await hookedHouse();
  for (const approvalId of ["a", "b"]) notify(notice("waits", { event: "approval", approvalId }));
  for (const engaged of [true, false, true]) {
    await house.owner.call("PUT", "/v1/kill-switch", { engaged });
    await house.clock.advance(1);
  }
  await hook.gets(4);
  expect(hook.bodies().map(({ event }) => event)).toEqual([
    "approval",
    "approval",
    "kill_switch",
    "kill_switch",
  ]);
});

test("a channel that hangs delays neither the door nor another channel", async () => {
  const [dead, alive] = [await receiver("silent"), await receiver()];
  const house = await servedHouse({ config: { notify: [{ webhook: dead.url }, { webhook: alive.url }] } });
  for (const text of ["one", "two"]) house.core.notify(notice(text));
  expect(await house.owner.act(lamp(true))).toMatchObject({ outcome: "executed" });
  await Promise.all([alive.gets(2), dead.gets(1)]);
});

test.each(["silent", 503, 429] as const)(
  "after a channel was %s, what it missed arrives in order",
  async (status) => {
    const { hook, notify, passTimeUntil } = await hookedHouse(status);
    for (const text of ["one", "two"]) notify(notice(text));
    await hook.gets(1);
    hook.status = 200;
    await passTimeUntil(() => hook.messages().includes("two"));
    expect(hook.messages().join(" ")).toMatch(/^(one ){2,}two/);
  },
);

test.each([400, 307])("a notice that is answered %i is not sent again, here or elsewhere", async (status) => {
  const { hook, notify } = await hookedHouse(status);
  for (const text of ["one", "two"]) notify(notice(text));
  await expect.poll(hook.messages).toEqual(["one", "two"]);
});

test("a full queue keeps what is urgent and what is newest", async () => {
  const { hook, notify } = await hookedHouse();
  notify(notice("under way"));
  notify(notice("frost", { event: "protective_blocked" }));
  for (let count = 1; count <= 150; count++) notify(notice(`chatter ${count}`));
  await expect.poll(() => hook.messages().at(-1)).toBe("chatter 150");
  expect(hook.messages().slice(0, 3)).toEqual(["under way", "frost", "chatter 52"]);
});

test("any text is cut to fit, and one that fits is left alone", () => {
  const fits = (text: string, maxBytes: number) => {
    const cut = shorten(text, maxBytes);
    expect(Buffer.byteLength(JSON.stringify(cut))).toBeLessThanOrEqual(maxBytes);
    expect(cut.isWellFormed()).toBe(true);
    if (Buffer.byteLength(JSON.stringify(text)) <= maxBytes) expect(cut).toBe(text);
    else expect(text.startsWith(cut.slice(0, -1))).toBe(true);
  };
  fc.assert(
    fc.property(fc.string({ unit: "binary", size: "medium" }), fc.integer({ min: 10, max: 300 }), fits),
  );
});
