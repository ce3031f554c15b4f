import { expect, test } from "vitest";
import { energyHome } from "./home.js";

test("a cheap night fills the battery on short leases, and the saving against auto is counted", async () => {
  const home = await energyHome();
  expect(home.state("battery").mode).toBe("charge");
  expect((await home.plan()).status).toBe("planning");
  await home.live("2h");
  expect(home.state("battery")).toMatchObject({ mode: "auto", soc: expect.closeTo(100, -1) });
  await home.live("1h");
  expect((await home.savings()).saving).toBeGreaterThan(0.1);
});
