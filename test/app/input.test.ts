import { expect, test } from "vitest";
import type { Property } from "../../src/model/kinds.js";
import { stepFrom } from "../../src/ui/screens/home/steps.js";
import { isAmount } from "../../src/ui/words/amount.js";

test.each(["1200.5", "1200,50", "1,200.50", "1.200,50", "1 200,5", "1'200.50", " 1200.50 "])(
  "%j is the amount 1200.50",
  (typed) => expect(isAmount(typed, 1200.5)).toBe(true),
);

test.each(["", "1200", "120050", "1200.05", "1200.500", "-1200.50", "1.2005e3", "12,00.50"])(
  "%j is not the amount 1200.50",
  (typed) => expect(isAmount(typed, 1200.5)).toBe(false),
);

const target: Property = { type: "number", unit: "°C", min: 16.2, max: 23, step: 0.5 };

test.each([
  ["moves by the device's step", 20, 1, target, false, 20.5],
  ["stops at the top", 23, 1, target, false, undefined],
  ["stops at the last step inside the limits", 16.5, -1, target, false, undefined],
  ["comes back inside the limits", 12, 1, target, false, 16.5],
  ["never goes the wrong way to get there", 12, -1, target, false, undefined],
  ["in °F goes on until a coarse device moves", 20.5, 1, { ...target, step: 2 }, true, 22],
  ["moves power by 250 W", 0, 1, { type: "number", unit: "W", step: 1 }, false, 250],
] as const)("a tap %s", (_name, from, direction, property, fahrenheit, to) => {
  expect(stepFrom(from, direction, property, fahrenheit)).toBe(to);
});
