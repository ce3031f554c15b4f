import { expect, onTestFinished, test, vi } from "vitest";
import { tariffChoice } from "../../src/model/setup.js";
import { withRoom, withTariff } from "../../src/wiring/config-changes.js";
import { parseConfig } from "../../src/wiring/home-files.js";
import { tariffPart } from "../../src/wiring/setup/parts.js";

const configOf = (text: string) => parseConfig(`timezone: UTC\n${text}`);
const tariff = (text: string, choice: object) =>
  withTariff(configOf(text), tariffChoice.parse(choice)).replace("timezone: UTC\n", "");

test("a price keeps the keys that cannot be chosen, until its source changes", () => {
  const text = `currency: EUR
energy:
  import_price: { source: awattar, url: "http://127.0.0.1", multiply: 1.03 } # Our mirror.
  daily_load_kwh: 12
`;
  expect(tariff(text, { currency: "EUR", import_price: { source: "awattar", fee: 0.2 } })).toBe(
    text.replace("1.03", "1.03, fee: 0.2"),
  );
  const import_price = { source: "octopus", product: "AGILE-24-10-01", region: "C" };
  expect(
    tariff(text, { currency: "GBP", import_price, export_price: { source: "fixed", price: 0.15 } }),
  ).toBe(
    `currency: GBP
energy:
  import_price: { source: octopus, product: AGILE-24-10-01, region: C } # Our mirror.
  daily_load_kwh: 12
  currency: GBP
  export_price:
    source: fixed
    price: 0.15
`,
  );
});

test("a price with a secret is not shown and not replaced, and the other can still be chosen", () => {
  const text = "energy:\n  import_price: { source: tibber, token: hush }\n";
  const fixed = { source: "fixed", price: 0.1 };
  const part = tariffPart(configOf(text).content);
  expect([part.by_hand, part.choice?.import_price]).toEqual([["import_price"], undefined]);
  expect(() => tariff(text, { currency: "EUR", import_price: fixed })).toThrow("comes from tibber");
  expect(tariff(text, { currency: "EUR", export_price: fixed })).toContain(`${text}  export_price:`);
});

test("a room's key that keeps its value stays as written, and one that an anchor shares is refused", () => {
  vi.stubEnv("DEN", "Den");
  onTestFinished(() => void vi.unstubAllEnvs());
  const config = configOf(
    `rooms:\n  den: { name: "\${DEN}", thermostats: [a], windows: &both [door] }\n  hall: { windows: *both }\n`,
  );
  const den = { name: "Den", thermostats: ["a"], heaters: [], windows: ["door"], calls_heat_source: true };
  expect(withRoom(config, "den", { ...den, sensor: "wall" })).toBe(
    config.text.replace("[door]", "[door], sensor: wall"),
  );
  for (const room of [{ ...den, windows: ["door", "bay"] }, undefined])
    expect(() => withRoom(config, "den", room)).toThrow("a YAML anchor shares it");
});
