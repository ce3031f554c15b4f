import { expect, test } from "vitest";
import { DAY_MS } from "../../src/model/duration.js";
import { readingsOf } from "../../src/model/history.js";
import { type TestHouse, testHouse } from "../support/house.js";

async function every(house: TestHouse, stepMs: number, count: number, act: (n: number) => void) {
  const fromMs = house.clock.now();
  for (let n = 0; n < count; n++) {
    act(n);
    if (!house.clock.skipTo(house.clock.now() + stepMs)) await house.advance(stepMs);
  }
  const stretch = { fromMs, untilMs: house.clock.now() };
  await house.advance("30s");
  return {
    stored: (device: string, property: string) =>
      house.core.history.samples({ device, property, fromMs, toMs: fromMs + DAY_MS }),
    /** The sum of each value times the milliseconds for which it stood. */
    area: (device: string, property: string) =>
      readingsOf(house.core.history, device, property, stretch).reduce(
        (sum, span) => sum + Number(span.value) * (span.untilMs - span.fromMs),
        0,
      ),
  };
}

test("a 10 Hz meter keeps a few samples of each 10 s, with its energy, its spike and its time on", async () => {
  const house = await testHouse();
  const watts = (n: number) => (n === 1234 ? 9000 : 300 + ((n * 37) % 400));
  const { stored, area } = await every(house, 100, 3000, (n) =>
    house.device("window").report({ power_w: watts(n), moving: n % 4 === 0, stamp: `at ${n}` }),
  );
  for (const property of ["power_w", "moving", "stamp"])
    expect(stored("window", property).length).toBeLessThan(150);
  const energy = Array.from({ length: 3000 }, (_, n) => 100 * watts(n)).reduce((sum, one) => sum + one);
  expect(area("window", "power_w") / energy).toBeCloseTo(1, 5);
  expect(area("window", "moving")).toBe(75_000);
  expect(Math.max(...stored("window", "power_w").map(({ value }) => Number(value)))).toBe(9000);
  expect(stored("window", "stamp").at(-1)?.value).toBe("at 2999");
});

test("a reading that keeps dropping out is bounded too, and a setting is never condensed", async () => {
  const house = await testHouse();
  const { stored } = await every(house, 100, 300, (n) => {
    house.device("battery").listener?.report("battery", { state: { flow_w: n % 2 ? null : n } });
    if (n < 40) house.device("lamp").report({ on: n % 2 === 0 });
  });
  expect(stored("battery", "flow_w").length).toBeLessThan(20);
  expect(stored("lamp", "on").length).toBeGreaterThanOrEqual(40);
});

test("old text is thinned", async () => {
  const house = await testHouse();
  const { stored } = await every(house, 10_000, 360, (n) =>
    house.device("window").report({ stamp: `at ${n}` }),
  );
  expect(stored("window", "stamp")).toHaveLength(360);
  await house.restart({ after: "16d", clean: true });
  await house.advance("3h");
  expect(stored("window", "stamp").length).toBeLessThanOrEqual(20);
  expect(stored("window", "stamp").at(-1)?.value).toBe("at 359");
});
