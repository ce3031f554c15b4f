import { expect, onTestFinished, test, vi } from "vitest";
import { Market } from "../../src/planner/sources/market.js";
import { energyHome } from "./home.js";

test.for([
  ["with only a tariff gathers no history", { battery: undefined }, false],
  ["with a battery does", {}, true],
] as const)("the plan of a home %s", async ([_name, energy, gathers]) => {
  const home = await energyHome({ energy });
  const lookups = vi.spyOn(Market.prototype, "pvForecastWAt");
  onTestFinished(() => lookups.mockRestore());
  await home.advance("15m");
  expect(lookups.mock.calls.length > 96).toBe(gathers);
});
