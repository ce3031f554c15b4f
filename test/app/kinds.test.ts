import { resolve } from "node:path";
import { build } from "vite";
import { expect, onTestFinished, test, vi } from "vitest";
import { fountainHome, registerFountain } from "../support/fountain.js";
import { plugPolicy, scratchFolder, thermostatPolicy } from "../support/house.js";
import { button, needsChromium, newPhone, shows } from "./support/browser.js";
import { appHome } from "./support/home.js";

needsChromium();

test("a thermostat shows and sets what its mode calls for, and no control offers what would be denied", async () => {
  const degrees = { min: 17, max: 28 };
  const params = {
    setpoint: degrees,
    setpoint_low: degrees,
    setpoint_high: degrees,
    mode: { type: "string" },
  };
  const home = await appHome({
    devices: {
      attic: {
        kind: "thermostat",
        limits: { setpoint_low: {}, setpoint_high: {} },
        state: { mode: "auto", setpoint_low: 21, setpoint_high: 21.5, temperature: 21 },
      },
      cellar: { kind: "thermostat", state: { mode: "off", temperature: 18 } },
      den: { kind: "thermostat", state: { mode: "eco", setpoint: 18, temperature: 19 } },
    },
    actions: {
      "thermostat.set": { ...thermostatPolicy, params },
      "plug.set": { ...plugPolicy, params: { on: { enum: [false] } } },
    },
  });
  const phone = await home.phone();
  await shows(phone, /Den 19 °C now · Eco/);
  expect(await button(phone, /^Boost 30 min: (Attic|Den)/).count()).toBe(0);
  expect(await phone.getByRole("switch", { name: "Heater" }).isDisabled()).toBe(true);

  await button(phone, "Raise Attic heat to").click();
  expect(await button(phone, "Raise Attic heat to").isDisabled()).toBe(true);
  await expect.poll(() => home.peers.states.attic).toMatchObject({ setpoint_low: 21.5 });
  await button(phone, /^Boost 30 min: Cellar/).click();
  await expect.poll(() => home.peers.states.cellar).toMatchObject({ mode: "heat", setpoint: 20 });

  await button(phone, /^Den/).click();
  expect(await phone.getByRole("dialog").getByRole("combobox").inputValue()).toBe("eco");
});

test("a new kind, from one file and one line, gets a control in the app", async () => {
  const outDir = scratchFolder();
  const line = `export { fountain } from ${JSON.stringify(resolve("test/support/fountain-kind.ts"))};`;
  await build({
    root: "src/ui",
    logLevel: "silent",
    build: { outDir },
    plugins: [
      { name: "one line", transform: (code, id) => (id.endsWith("kinds/all.ts") ? code + line : null) },
    ],
  });
  registerFountain();
  // The daemon serves this build in place of its own.
  vi.doMock("../../src/server/app-files.js", async (original) => {
    const real = await original<typeof import("../../src/server/app-files.js")>();
    const appFile: typeof real.appFile = (_directory, ...rest) => real.appFile(outDir, ...rest);
    return { ...real, appFile };
  });
  onTestFinished(() => vi.doUnmock("../../src/server/app-files.js"));
  const home = await (await import("./support/home.js")).appHome(fountainHome);
  const phone = await newPhone();
  await phone.goto(home.pairingLink());
  await button(phone, "Raise Pond reach").click();
  await expect.poll(() => home.peers.commands).toEqual([["pond", { height: 3 }]]);
});
