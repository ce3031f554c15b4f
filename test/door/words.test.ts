import { describe, expect, test } from "vitest";
import { explainRefusal } from "../../src/model/words/programs.js";
import { plug, plugPolicy, setpoint, testHouse, thermostatPolicy } from "../support/house.js";

const ONE_HOUR_ON = "2031-01-14T12:00:00.000Z";

describe("a verdict carries as data", () => {
  test("the bound, or the property that is unknown", async () => {
    const house = await testHouse();
    const groundOf = async (params: Record<string, unknown>) =>
      (await house.owner.submit(setpoint(0, { params }))).ground;
    expect(await groundOf({ mode: "heat", setpoint: 30 })).toEqual({
      type: "bound",
      of: "policy",
      property: "setpoint",
      min: 17,
      max: 23,
    });
    expect(await groundOf({ setpoint: 50 })).toMatchObject({ of: "device", max: 35 });
    expect(await groundOf({ fan: 1 })).toEqual({ type: "unknown_property", of: "device", asked: "fan" });
  });

  test("the holder and until when, across a restart, and a program is told when to ask again", async () => {
    const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, hold: "1h" } } });
    await house.member.submit(plug("lamp", true));
    const result = await house.rule().submit(plug("lamp", false));
    expect(explainRefusal(result)).toBe(
      `Not done: Hearthgate refused it (hold). lamp.on is held by member. Do not ask again before ${ONE_HOUR_ON}.`,
    );
    await house.restart();
    const ground = { type: "hold", property: "on", by: "member", until: ONE_HOUR_ON };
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
