import { describe, expect, test } from "vitest";
import { OWNER } from "../support/house.js";
import { correctedRoom, VALVES } from "./corrected-room.js";

async function start(...options: Parameters<typeof correctedRoom>) {
  const house = await correctedRoom(...options);
  await house.advance("1m");
  return { house, valve: house.device("valve"), wall: house.device("wall") };
}

describe("an input", () => {
  const FIRST = { external_temperature: 20, external_sensor: true };

  test("takes the room's temperature, at most every 10 minutes, and only for a change that matters", async () => {
    const { house, valve, wall } = await start(VALVES.input);
    wall.report({ temperature: 20.6 });
    await house.advance("8m");
    expect(valve.received).toEqual([FIRST]);
    await house.advance("2m");
    wall.report({ temperature: 20.7 });
    await house.advance("30m");
    for (const temperature of [23, 24]) {
      wall.report({ temperature });
      await house.advance("15m");
    }
    expect(valve.received).toEqual([FIRST, { external_temperature: 20.6 }, { external_temperature: 23 }]);
  });

  test("is sent again in time to lose two commands before it lapses", async () => {
    const { house, valve } = await start(VALVES.input);
    valve.respond = () => undefined;
    await house.advance("90m");
    expect(valve.received).toHaveLength(1);
    await house.advance("28m");
    expect(valve.received.slice(1, 4)).toEqual(Array(3).fill({ external_temperature: 20 }));
  });

  test("is given up while the sensor is unknown, and at a stop, and taken up again at once", async () => {
    const { house, valve, wall } = await start(VALVES.input);
    wall.leave();
    await house.advance("11m");
    expect(valve.state).toMatchObject({ external_sensor: false, setpoint: 21 });
    wall.report();
    await house.advance("11m");
    await house.restart({ clean: true });
    await house.advance("1m");
    const off = { external_sensor: false };
    expect(valve.received).toEqual([FIRST, off, FIRST, off, FIRST]);
  });

  test("gets nothing under the kill switch, and raises no card", async () => {
    const { house, valve } = await start(VALVES.input);
    await house.controls.engage(OWNER, {});
    await house.advance("3h");
    expect([valve.received, house.view.activity({ device: "valve" }).length]).toEqual([[FIRST], 1]);
  });

  test("that a valve keeps refusing gives way to a shift", async () => {
    const { house, valve } = await start(VALVES.input);
    valve.respond = (params) => ("setpoint" in params ? params : { status: "refused", detail: "No." });
    valve.report({ external_sensor: false });
    await house.advance("45m");
    expect(valve.state.setpoint).toBe(24);
  });

  test("of the room's own sensor is left alone", async () => {
    const { valve } = await start(VALVES.input, { room: { sensor: "valve" } });
    expect(valve.received).toEqual([]);
  });

  test.each([
    ["never lapses", {}, { setpoint: 24 }],
    [
      "stands beside a calibration",
      { ...VALVES.calibration.limits, ...VALVES.input.limits },
      { calibration: -3 },
    ],
  ])("that %s is not used", async (_, limits, command) => {
    const { valve } = await start({
      limits: { external_temperature: {}, ...limits },
      state: { calibration: 0 },
    });
    expect(valve.received).toEqual([command]);
  });

  test("that the policy does not list is not used", async () => {
    const { valve } = await start(VALVES.input, { params: {} });
    expect(valve.received).toEqual([{ setpoint: 24 }]);
  });
});

describe("a calibration", () => {
  test("does not run away while the valve still shows its old reading", async () => {
    const { house, valve } = await start(VALVES.calibration);
    await house.advance("1h");
    await house.restart();
    await house.advance("1h");
    valve.report({ temperature: 20.1 });
    await house.advance("1h");
    expect(valve.received).toEqual([{ calibration: -3 }]);
  });

  test("goes back to the owner's while the sensor is unknown", async () => {
    const { house, valve, wall } = await start({ ...VALVES.calibration, state: { calibration: -1 } });
    wall.leave();
    await house.advance("1h");
    expect(valve.received).toEqual([{ calibration: -4 }, { calibration: -1 }]);
  });

  test("is waited for after a start, and a shift stands in if the valve never reports it", async () => {
    const limits = { ...VALVES.calibration.limits, ...VALVES.input.limits };
    const late = await correctedRoom({ limits, state: VALVES.input.state });
    await late.advance("10s");
    late.device("valve").report({ calibration: 0 });
    await late.advance("1m");
    expect(late.device("valve").received).toEqual([{ calibration: -3 }]);
    expect((await start({ limits, state: VALVES.input.state })).valve.received).toEqual([{ setpoint: 24 }]);
  });

  test("leaves to a shift what lies beyond its range", async () => {
    const { valve } = await start({ ...VALVES.calibration, limits: { calibration: { min: -2, max: 2 } } });
    expect(valve.state).toMatchObject({ calibration: -2, setpoint: 22 });
  });
});
