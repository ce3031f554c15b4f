import { describe, expect, test } from "vitest";
import { describeSource, PLANNER } from "../../src/model/source.js";
import { explainRefusal } from "../../src/model/words/programs.js";
import { explain } from "../../src/rules/explain.js";
import { plug, plugPolicy, setpoint, testHouse, thermostatPolicy } from "../support/house.js";

const ONE_HOUR_ON = "2031-01-14T12:00:00.000Z";

describe("a verdict carries as data", () => {
  test("the bound, or the property that is unknown", async () => {
    const house = await testHouse();
    const groundOf = async (params: Record<string, unknown>) =>
      (await house.owner.submit(setpoint(0, { params }))).ground;
    expect(await groundOf({ mode: "heat", setpoint: 30 })).toEqual({
      type: "bound",
      device: "living_room",
      of: "policy",
      property: "setpoint",
      min: 17,
      max: 23,
    });
    expect(await groundOf({ setpoint: 50 })).toMatchObject({ of: "device", max: 35 });
    expect(await groundOf({ fan: 1 })).toEqual({
      type: "unknown_property",
      device: "living_room",
      of: "device",
      asked: "fan",
    });
  });

  test("the holder and until when, across a restart, and a program is told when to ask again", async () => {
    const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, hold: "1h" } } });
    await house.member.submit(plug("lamp", true));
    const result = await house.rule().submit(plug("lamp", false));
    expect(explainRefusal(result)).toBe(
      `Not done: Hearthgate refused it (hold). lamp.on is held by member. Do not ask again before ${ONE_HOUR_ON}.`,
    );
    await house.restart();
    const ground = { type: "hold", device: "lamp", property: "on", by: "member", until: ONE_HOUR_ON };
    expect(house.view.action(result.id)?.ground).toEqual(ground);
  });

  test("the cap and the wear limit on its card, each with the time at which it lifts", async () => {
    const limits = { caps: [{ count: 1, per: "day" }], min_interval: "1h" };
    const house = await testHouse({ actions: { "thermostat.set": { ...thermostatPolicy, ...limits } } });
    await house.advance(3_600_000);
    await house.rule().submit(setpoint(20));
    const { id } = await house.rule().submit(setpoint(21));
    expect(house.view.approvals()[0]?.grounds).toMatchObject([
      [
        { type: "cap", limit: 1, left: 0, per: "day", until: "2031-01-14T23:00:00.000Z" },
        { type: "wear", rest_ms: 3_600_000, until: "2031-01-14T13:00:00.000Z" },
      ],
    ]);
    await house.rule().withdraw();
    expect(house.view.action(id)).not.toHaveProperty("ground");
  });
});

describe("people are told", () => {
  async function americanHouse(policy = {}) {
    const house = await testHouse({
      config: { temperature_unit: "fahrenheit", timezone: "America/New_York" },
      settings: { living_room: { name: "Den" } },
      actions: { "thermostat.set": { ...thermostatPolicy, ...policy } },
    });
    const plain = (text = "") => text.replaceAll("\u00a0", " ");
    const why = () => {
      const { core, clock } = house;
      const records = { ...core, clock, timeZone: "America/New_York", devices: core.home.devices() };
      return plain(explain(records, "Den").sentences.join(" "));
    };
    return { house, plain, why, lastNotice: () => plain(house.notices.at(-1)?.message) };
  }

  test("which source acted, though another shares the planner's policy", async () => {
    const { words } = (await testHouse()).core;
    const sources = [PLANNER, { ...PLANNER, name: "tank heating" }];
    expect(sources.map((source) => words.source(source))).toEqual(["the energy planner", "the tank heating"]);
    expect(sources.map(describeSource)).toEqual(["the planner", "the tank heating"]);
  });

  test("of a change by its names, in the home's unit, and with no count of seconds", async () => {
    const { house, lastNotice } = await americanHouse();
    await house.rule("warm_up").submit(setpoint(21, { for: "2827s" }));
    expect(lastNotice()).toBe("Done by the rule “warm up”: Den: 70 °F for 47 minutes.");
  });

  test("of a bound in whole °F that pass it, and why says the same", async () => {
    const { house, plain, why } = await americanHouse({ params: { setpoint: { min: 17.5, max: 22.5 } } });
    const result = await house.rule().submit(setpoint(25));
    const sentence = "Den may only be set to a target from 64 °F up to 72 °F.";
    expect(why()).toContain(sentence);
    expect(why()).not.toContain("°C");
    expect(plain(house.core.words.verdict(result))).toBe(
      `That is outside the limits set for your home. ${sentence}`,
    );
  });

  test("who holds a value, until a time in the home's zone", async () => {
    const { house, lastNotice } = await americanHouse({ hold: "1h" });
    await house.member.submit(setpoint(21));
    await house.agent().submit(setpoint(18));
    expect(lastNotice()).toContain("Den was set by member, and stays so until 07:00.");
  });

  test("how far a value may move as a difference in °F", async () => {
    const { house, lastNotice } = await americanHouse({ max_move: { setpoint: { by: 2, within: "90m" } } });
    await house.agent().submit(setpoint(23));
    expect(lastNotice()).toContain("The target of Den may move by 3.6 °F at most in 1 hour 30 minutes.");
  });

  test("the detail of an older record, and that a request is still on its way", async () => {
    const { words } = (await testHouse()).core;
    const detail = "The cap of 6 an hour for plug.set is used up.";
    expect(words.verdict({ outcome: "denied", reason: "cap", detail })).toBe(
      `This goes over an allowance. ${detail}`,
    );
    expect(words.verdict({ outcome: "unconfirmed", reason: "ok", detail: "" })).toBe(
      "It is still on its way.",
    );
  });
});
