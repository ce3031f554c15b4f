import { describe, expect, test } from "vitest";
import { allowanceLines } from "../../src/cli/home/allowances.js";
import type { ActionRequest } from "../../src/model/action.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { replayHome, storedPrices } from "../../src/wiring/replay.js";
import {
  battery,
  batteryPolicy,
  type HouseOptions,
  MEMBER,
  OWNER,
  plug,
  plugPolicy,
  setpoint,
  type TestHouse,
  testHouse,
  thermostatPolicy,
  verdict,
} from "../support/house.js";

const asks = { hold: "0s", sources: { agent: { tier: 3 } } };
const ACTIONS = {
  "plug.set": { ...plugPolicy, ...asks },
  "thermostat.set": { ...thermostatPolicy, ...asks },
  "battery.set": { ...batteryPolicy, ...asks },
};
const TAINT = { taint: [{ origin: "a letter", excerpt: "" }] };
const lamp = (count: number) => plug("lamp", count % 2 === 0);

const askingHouse = (options: HouseOptions = {}) =>
  testHouse({ ...options, actions: { ...ACTIONS, ...options.actions } });
const ask = async (house: TestHouse, request: ActionRequest, context = {}) =>
  verdict(await house.agent().submit(request, context));

async function approve(house: TestHouse, request: ActionRequest, context = {}) {
  const card = await house.agent().submit(request, context);
  const result = await house.controls.approve(OWNER, card.approval_id as string, {
    stepUp: async () => undefined,
  });
  expect(verdict(result)).toBe("executed/ok");
  return result;
}

/** Approves this many requests on each day, and gives the offers. */
async function earn(house: TestHouse, request = lamp, { days = [3, 3, 3], context = {} } = {}) {
  let count = 0;
  for (const approvals of days) {
    await house.advance("24h");
    for (let done = 0; done < approvals; done++) await approve(house, request(count++), context);
  }
  return house.view.offers();
}

async function allowedHouse(request = lamp, options: HouseOptions = {}) {
  const house = await askingHouse(options);
  house.addService({ estimateCost: ({ fromMs, untilMs }) => (untilMs - fromMs) / 3_600_000 });
  const [offer] = await earn(house, request);
  return Object.assign(house, { allowance: await house.controls.acceptOffer(OWNER, offer?.id as string) });
}

function revoke(house: TestHouse, name: string) {
  house.core.keyValues("access.revoked").put(name, { name, role: "agent" });
  house.controls.endRevoked();
}

const endings = (house: TestHouse) =>
  house.core.audit.query({ kind: "allowance" }).flatMap(({ data }) => ("why" in data ? data.why : []));
const told = (house: TestHouse) =>
  house.notices.filter(({ event }) => event === "allowance").map(({ message }) => message);

describe("an offer", () => {
  test.each([
    [[3, 3, 2], 1],
    [[3, 3, 1], 0],
    [[6, 6], 0],
  ])("approvals of %j a day earn %i", async (days, offers) => {
    expect(await earn(await askingHouse(), lamp, { days })).toHaveLength(offers);
  });

  test("is told once, outlives a restart, and allows nothing by itself", async () => {
    const house = await askingHouse();
    const offers = await earn(house);
    expect(offers).toMatchObject([{ device: "lamp", approvals: 9, days: 3, count_per_day: 3 }]);
    expect(told(house)).toEqual([
      expect.stringMatching(/8 of 8, on 3 days.*Lamp: on; off. At most 3 times a day/),
    ]);
    await house.settle();
    await house.restart();
    expect(house.view.offers()).toEqual(offers);
    expect(await ask(house, lamp(1))).toBe("proposed/tier");
  });

  test.each<[string, (house: TestHouse) => unknown]>([
    [
      "a rejection",
      async (house) =>
        house.controls.reject(MEMBER, (await house.agent().submit(lamp(1))).approval_id as string),
    ],
    ["an undo", async (house) => house.controls.undo(MEMBER, (await approve(house, lamp(1))).id)],
    ["an owner's no", (house) => house.controls.declineOffer(OWNER, house.view.offers()[0]?.id as string)],
    [
      "a changed entry",
      (house) => house.reloadPolicy({ "plug.set": { ...ACTIONS["plug.set"], hold: "1s" } }),
    ],
    ["90 days", (house) => house.restart({ clean: true, after: "2160h" })],
  ])("is gone after %s, and the count starts again", async (_what, act) => {
    const house = await askingHouse();
    await earn(house);
    await act(house);
    await approve(house, lamp(0));
    expect(house.view.offers()).toEqual([]);
  });

  test.each<[string, object | undefined]>([
    ["money", { tier: 3, money: true }],
    ["a step-up", { tier: 3, step_up: true }],
    ["no undo", { tier: 3, undo: undefined }],
    ["an unlisted action", undefined],
  ])("is never made for %s", async (_what, keys) => {
    const house = await askingHouse({ actions: { "plug.set": keys && { ...ACTIONS["plug.set"], ...keys } } });
    expect(await earn(house)).toEqual([]);
  });

  test("is never made for a variable, which rules act on, or for an action with no device", async () => {
    const entry = { tier: 3, undo: "restore", params: { value: {} } };
    const house = await askingHouse({
      config: { variables: { guests: { initial: false } } },
      actions: { "variable.set": entry, "wish.add": { ...entry, undo: { action: "wish.add" } } },
    });
    house.addService({
      handlers: (name) => (name === "wish.add" ? { run: async () => ({ status: "done" }) } : undefined),
    });
    await earn(house, () => ({ action: "wish.add", params: { value: 1 } }));
    const guests = (count: number) => ({
      action: "variable.set",
      device: "guests",
      params: { value: count % 2 === 0 },
    });
    expect(await earn(house, guests)).toEqual([]);
  });

  test("is not earned by tainted cards, nor by charges at an unknown price", async () => {
    const house = await askingHouse();
    await earn(house, lamp, { context: TAINT });
    expect(await earn(house, (count) => battery({ mode: "charge", power_w: 1000 + count }))).toEqual([]);
  });

  test("counts only the latest 100 approvals", async () => {
    const warmOnce = (count: number) => setpoint(count === 0 ? 23 : 20);
    expect(await earn(await askingHouse(), warmOnce, { days: [99, 1, 1] })).toMatchObject([
      { approvals: 100, ranges: [{ most: { setpoint: 20 } }] },
    ]);
  });

  test("outlasts a card that nobody answers, and the end of another agent's token, but not of its own", async () => {
    const house = await askingHouse();
    await earn(house);
    await ask(house, lamp(1));
    await house.advance("24h");
    revoke(house, "other");
    expect(house.view.offers()).toHaveLength(1);
    revoke(house, "agent");
    expect(house.view.offers()).toEqual([]);
  });

  test("is on record when it is declined", async () => {
    const house = await askingHouse();
    const [offer] = await earn(house);
    await house.controls.declineOffer(OWNER, offer.id);
    expect(house.core.audit.query({ kind: "allowance" })).toMatchObject([
      { source: { name: "owner" }, device: "lamp", data: { event: "declined", offer: { id: offer.id } } },
    ]);
  });

  test("is answered only by an owner, on the terms that they saw, and with its audit row", async () => {
    const house = await askingHouse();
    const id = (await earn(house, () => setpoint(20)))[0]?.id as string;
    for (const caller of [MEMBER, { name: "agent", role: "agent" } as const]) {
      await expect(house.controls.acceptOffer(caller, id)).rejects.toThrow("Only an owner");
      await expect(house.controls.declineOffer(caller, id)).rejects.toThrow("Only an owner");
    }
    house.failWrites();
    await expect(house.controls.acceptOffer(OWNER, id)).rejects.toThrow("cannot be written");
    house.failWrites(false);
    await approve(house, setpoint(23));
    await expect(house.controls.acceptOffer(OWNER, id)).rejects.toThrow("no such offer");
    expect(house.view.allowances()).toEqual([]);
  });
});

describe("an allowance", () => {
  test("is for one agent and device, under a cap that is counted from then, through a restart", async () => {
    const house = await allowedHouse();
    await house.restart();
    expect(house.view.offers()).toEqual([]);
    expect(await ask(house, plug("heater", true))).toBe("proposed/tier");
    expect(verdict(await house.agent("other").submit(lamp(0)))).toBe("proposed/tier");
    const first = await house.agent().submit(lamp(0));
    expect(house.view.action(first.id)).toMatchObject({ tier: 2, allowance: house.allowance.id });
    const rest = [await ask(house, lamp(0)), await ask(house, lamp(0)), await ask(house, lamp(0))];
    expect(rest).toEqual(["executed/ok", "executed/ok", "proposed/cap"]);
    await house.advance("24h");
    expect(await ask(house, lamp(0))).toBe("executed/ok");
  });

  test("covers the numbers that were approved, and no other value or property", async () => {
    const house = await allowedHouse((count) => setpoint([20, 19, 21][count % 3]));
    const outcomes = [18.5, 19, 20.5, 21, 21.5, 30].map(
      (value) => house.agent().preview(setpoint(value)).reason,
    );
    expect(outcomes).toEqual(["tier", "ok", "ok", "ok", "tier", "bounds"]);
    expect(await ask(house, setpoint(20, { params: { setpoint: 20, mode: "auto" } }))).toBe("proposed/tier");
  });

  test("does not turn an approved hour into longer, by a plain request or by renewals", async () => {
    const house = await allowedHouse((count) =>
      count % 2 === 0 ? plug("lamp", true, { for: count === 2 ? "1h" : "30m" }) : lamp(1),
    );
    const hour = plug("lamp", true, { for: "1h" });
    const outcomes = [];
    for (const request of [lamp(0), { ...hour, for: "61m" }, hour, hour, hour, hour])
      outcomes.push((await house.agent().submit(request)).reason);
    expect(outcomes).toEqual(["tier", "tier", "ok", "ok", "ok", "cap"]);
  });

  test("caps the cost of a grid charge, though the policy does not", async () => {
    const charge = battery({ mode: "charge", power_w: 2000 }, { for: "2h" });
    const house = await allowedHouse((count) => (count % 3 === 0 ? charge : battery({ mode: "auto" })));
    expect(house.allowance.amount_per_day).toBe(2);
    expect(await ask(house, charge)).toBe("executed/ok");
    await house.advance("3h");
    expect((await house.agent().submit(charge)).ground).toMatchObject({ unit: "amount", limit: 2, left: 0 });
  });

  test("lifts neither taint, the pause, the switch nor strikes", async () => {
    const house = await allowedHouse();
    expect(await ask(house, lamp(1), TAINT)).toBe("proposed/trust");
    await house.controls.pauseAgents(MEMBER, true);
    expect(house.agent().preview(lamp(1)).reason).toBe("paused");
    await house.controls.pauseAgents(MEMBER, false);
    await house.controls.engage(MEMBER);
    expect(house.agent().preview(lamp(1)).reason).toBe("kill_switch");
    await house.controls.release(OWNER);
    for (const value of [30, 31, 32]) await ask(house, setpoint(value));
    expect(house.agent().preview(lamp(1)).reason).toBe("trust");
  });

  test("runs for real while its action would still rehearse", async () => {
    const house = await allowedHouse(lamp, {
      actions: { "plug.set": { ...ACTIONS["plug.set"], dry_run: undefined } },
    });
    expect(await ask(house, lamp(1))).toBe("executed/ok");
  });

  test.each<[string, number, (house: Awaited<ReturnType<typeof allowedHouse>>) => unknown]>([
    ["expired", 1, (house) => house.restart({ after: "2159h" }).then(() => house.advance("1h"))],
    ["owner", 0, (house) => house.controls.endAllowance(OWNER, house.allowance.id)],
    ["undone", 1, async (house) => house.controls.undo(MEMBER, (await house.agent().submit(lamp(1))).id)],
    [
      "changed",
      1,
      (house) => {
        house.reloadPolicy({ ...ACTIONS, "plug.set": { ...ACTIONS["plug.set"], max_for: "1h" } });
        house.reloadPolicy(ACTIONS);
      },
    ],
    ["revoked", 0, (house) => revoke(house, "agent")],
  ])("ends for good: %s", async (why, notices, act) => {
    const house = await allowedHouse();
    await act(house);
    await house.settle();
    expect([endings(house), told(house).length - 1]).toEqual([[why], notices]);
    await house.restart();
    expect([house.view.allowances(), house.view.offers()]).toEqual([[], []]);
    expect(await ask(house, lamp(0))).toBe("proposed/tier");
  });

  test("outlasts a member's word, the agent's own undo, another entry's change and 89 days", async () => {
    const house = await allowedHouse();
    await expect(house.controls.endAllowance(MEMBER, house.allowance.id)).rejects.toThrow("Only an owner");
    await ask(house, lamp(1), { group: "turn" });
    expect((await house.agent().undoGroup("turn")).map(verdict)).toEqual(["executed/ok"]);
    house.reloadPolicy({ ...ACTIONS, "thermostat.set": thermostatPolicy });
    await house.restart({ clean: true, after: "2159h" });
    expect(house.view.allowances()).toEqual([house.allowance]);
  });

  test("is not spent by a card that a person approves, and covers no lease that names where it ends", async () => {
    const hour = plug("lamp", true, { for: "1h" });
    const house = await askingHouse();
    const [offer] = await earn(house, () => hour);
    const card = await house.agent().submit(hour);
    await house.controls.acceptOffer(OWNER, offer.id);
    const { id } = await house.controls.approve(OWNER, card.approval_id as string);
    expect(house.view.action(id)).toMatchObject({ outcome: "executed", tier: 3 });
    expect(await ask(house, hour, { returnsTo: { on: true } })).toBe("proposed/tier");
  });

  test("outlasts the end of another token or allowance", async () => {
    const house = await allowedHouse();
    revoke(house, "other");
    await expect(house.controls.endAllowance(OWNER, "another")).rejects.toMatchObject({ fault: "not_found" });
    expect(house.view.allowances()).toEqual([house.allowance]);
  });

  test("is not offered again until it ends, and an owner's word starts the count again", async () => {
    const house = await allowedHouse(() => setpoint(20));
    expect(await earn(house, () => setpoint(22))).toEqual([]);
    await house.controls.endAllowance(OWNER, house.allowance.id);
    expect(house.view.offers()).toEqual([]);
  });

  test("tells the app of its offer, the answer and its end", async () => {
    const house = await askingHouse();
    const shown: number[][] = [];
    house.core.events.on("trust.changed", () =>
      shown.push([house.view.offers().length, house.view.allowances().length]),
    );
    await house.controls.declineOffer(OWNER, (await earn(house, lamp, { days: [3, 3, 2] }))[0].id);
    expect(shown).toEqual([
      [1, 0],
      [0, 0],
    ]);
    const { id } = await house.controls.acceptOffer(OWNER, (await earn(house))[0].id);
    expect(shown.at(-1)).toEqual([0, 1]);
    await house.controls.endAllowance(OWNER, id);
    expect(shown.at(-1)).toEqual([0, 0]);
  });

  test("does not pass to another device that takes the id", async () => {
    const house = await allowedHouse();
    const moved = { kind: "plug", connector: "mqtt", state_topic: "freezer", command_topic: "freezer/set" };
    house.write("config/hearthgate.yaml", {
      timezone: "Europe/Berlin",
      mqtt: { url: "mqtt://127.0.0.1:1" },
      devices: { lamp: moved },
    });
    for (const id of house.devices.keys()) if (id !== "lamp") house.devices.delete(id);
    await house.restart();
    expect(endings(house)).toEqual(["changed"]);
  });

  test("is shown by check, which warns of an edit that would end it", async () => {
    const house = await allowedHouse(lamp, { now: new Date().toISOString() });
    const lines = () => allowanceLines(loadHome(house.directory), house.directory).join("\n");
    expect(lines()).toMatch(/plug.set. Lamp: on; off. At most 3 times a day. Given by owner, until /);
    house.writePolicy({ "plug.set": plugPolicy });
    expect(lines()).toContain("It ends when these files load");
  });

  test.each([0, 4])("is honoured by a replay that starts on day %i", async (day) => {
    const house = await allowedHouse();
    const fromMs = house.clock.now() + (day - 3.5) * 86_400_000;
    await house.advance("24h");
    expect(await ask(house, lamp(1))).toBe("executed/ok");
    await house.advance("1m");
    await house.controls.endAllowance(OWNER, house.allowance.id);
    await house.advance("1m");
    expect(await ask(house, lamp(0))).toBe("proposed/tier");
    await house.advance("1m");
    const home = { ...house.core, prices: storedPrices(house.core) };
    const replay = await replayHome(home, [], { fromMs, toMs: house.clock.now() });
    expect(replay.differences).toEqual([]);
    expect(replay.replayed.slice(-2).map(verdict)).toEqual(["permitted/ok", "proposed/tier"]);
  });
});
