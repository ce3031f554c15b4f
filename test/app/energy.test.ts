import { expect, test } from "vitest";
import { batteryPolicy, OWNER } from "../support/house.js";
import { BERLIN, openMeteo } from "../weather/home.js";
import { button, goTo, needsChromium, shows } from "./support/browser.js";
import { appHome } from "./support/home.js";

needsChromium();

const QUARTER_MS = 15 * 60_000;
/** Midnight in Berlin. */
const MIDNIGHT_MS = Date.parse("2031-01-13T23:00:00Z");
const anything = { tier: 1, undo: "restore", dry_run: false };

function energyHome(import_price: object, startMs?: number, rooms = {}) {
  return appHome({
    startMs,
    devices: {
      battery: { kind: "battery", state: { mode: "auto", power_w: 0, reserve: 10, soc: 10, flow_w: 0 } },
      meter: { kind: "sensor", readings: { load_w: "number" }, state: { load_w: 400 } },
    },
    actions: {
      "battery.set": batteryPolicy,
      "goal.plug": { ...anything, params: { device: {}, duration: {}, by: {} } },
      "goal.room": { ...anything, params: { device: {}, temperature: {}, by: {} } },
      "goal.cancel": { ...anything, params: { device: {} } },
    },
    config: {
      rooms,
      energy: {
        import_price,
        battery: { device: "battery", capacity_kwh: 10, max_charge_w: 2000 },
        load: { device: "meter", property: "load_w" },
        rated_w: { heater: 2000 },
      },
    },
  });
}

test("the Energy screen shows the price, and a goal gets a plan, a reason and a cost", async () => {
  const home = await energyHome({ source: "fixed", price: 0.25 }, MIDNIGHT_MS);
  const phone = await home.phone();
  await goTo(phone, "Energy");
  await phone.locator("canvas").waitFor();
  await shows(phone, /Per kWh €0.25.* No goals/);

  await button(phone, "Add a goal").tap();
  await phone.getByLabel("Device").selectOption("Heater");
  await phone.getByLabel("Hours to run").fill("1.5");
  await phone.getByLabel(/^By/).fill("12:00");
  await button(phone, "Set the goal").tap();
  await shows(
    phone,
    /The plan .*Heater: on .* €0\.25 .* Heater: on for 1 hour 30 minutes by .* Adds about €0.75 to the bill/,
  );
  await button(phone, "Cancel the goal for Heater").tap();
  await shows(phone, "No goals");
});

test("a goal is not offered for a valve that belongs to a room", async () => {
  const rooms = { lounge: { thermostats: ["living_room"] } };
  const phone = await (await energyHome({ source: "fixed", price: 0.25 }, MIDNIGHT_MS, rooms)).phone();
  await goTo(phone, "Energy");
  await button(phone, "Add a goal").tap();
  await shows(phone.getByLabel("Device"), "Heater");
  expect(await phone.getByLabel("Device").innerText()).not.toContain("Living room");
});

test("a plan's row is of its whole span, forecasts say so, the saving adds up, and a missed goal is missed", async () => {
  const periods = [
    { from: "01:00", to: "03:00", price: 0.1 },
    { from: "03:00", to: "06:00", price: 0.14 },
  ];
  const home = await energyHome({ source: "time-of-use", price: 0.4, periods }, MIDNIGHT_MS - 3_600_000);
  const goal = { device: "living_room", temperature: 22, by: "23:45" };
  await home.daemon.core.bind({ kind: "person", ...OWNER }).submit({ action: "goal.room", params: goal });
  // Three days of 1 kW. In the last hour, the battery bought 2 kWh that it still holds.
  const ledger = home.daemon.core.keyValues("energy_ledger");
  for (let back = 1; back <= 3 * 96; back++) {
    const socAt = (quarters: number) => 10 + Math.max(0, 4 - quarters) * 4.75;
    ledger.putLater(new Date(MIDNIGHT_MS - back * QUARTER_MS).toISOString(), {
      price: { import: back <= 4 ? 0.1 : 0.4, export: 0 },
      loadW: 1000,
      pvW: 0,
      flowW: back <= 4 ? 2000 : 0,
      soc: socAt(back),
      endSoc: socAt(back - 1),
      mode: back <= 4 ? "charge" : "auto",
    });
  }
  await home.daemon.stop();
  await home.start(MIDNIGHT_MS);
  const phone = await home.phone();
  await goTo(phone, "Energy");
  await shows(phone, /This quarter-hour .* Use forecast 1(\.0)? kW/);
  await shows(
    phone,
    /Battery: charge about [89](\.\d)? kWh 01:00 to 06:00 .*an average of €0\.1[1-3]\d? a kWh/i,
  );

  await shows(phone, /Living room: 22 °C by .* Missed: it was not warm in time/);

  await shows(phone, /€[\d.]+ saved against leaving the battery on Auto €[\d.]+ €0\.00 29 days ago Today/);
  const rows = await phone.getByRole("definition").filter({ hasText: "€" }).allInnerTexts();
  const [auto = 0, bill = 0, wear = 0, charge = 0, saving = 0] = rows.map((row) =>
    Math.round(100 * Number(row.replace("−", "-").replace("€", ""))),
  );
  expect([auto + bill, auto + bill + wear + charge]).toEqual([-20, saving]);
  await shows(phone, `€${(saving / 100).toFixed(2)} saved`);
});

test("a room's warm-up, its reason and its fit are in the plan and in its sheet, and the plan gives way to a tap", async () => {
  const sky = await openMeteo(() => ({ temperature_2m: 2 }));
  const home = await appHome({
    startMs: MIDNIGHT_MS,
    actions: { "room.set": { ...anything, params: { setpoint: { min: 5, max: 28 } } } },
    config: {
      location: BERLIN,
      weather: sky.source,
      rooms: {
        lounge: { thermostats: ["living_room"], first_week: { daily: { "06:30": 21, "22:00": 17 } } },
      },
      energy: { import_price: { source: "fixed", price: 0.25 }, rated_w: { lounge: 2000 } },
    },
  });
  const phone = await home.phone();
  await goTo(phone, "Energy");
  await shows(
    phone,
    /Lounge forecast .* Lounge: 21 °C .* to 06:30 Warms up, to be ready at 06:30\. .* may not drift\. Still learning\./,
  );

  await goTo(phone, "Home");
  await button(phone, /^Lounge/).tap();
  await shows(phone, /Plan Lounge: 21 °C .* Planned with the weather/);
  await button(phone.getByRole("dialog"), "Raise Lounge target").tap();
  await shows(phone, "The plan gives way: set by hand.");
});
