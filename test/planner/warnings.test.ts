import { expect, test } from "vitest";
import { plannerWarnings } from "../../src/planner/warnings.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { scratchFolder, writeInto } from "../support/house.js";

const device = (kind: string, id: string) => ({
  ...{ kind, connector: "mqtt" },
  ...{ state_topic: id, command_topic: `${id}/set` },
});
const import_price = { source: "fixed", price: 0.3 };

function warningsOf(sections: object) {
  const folder = scratchFolder();
  const config = {
    timezone: "Europe/Berlin",
    location: { latitude: 52.5, longitude: 13.4 },
    mqtt: { url: "mqtt://127.0.0.1:1" },
    devices: { pump: device("thermostat", "pump") },
    rooms: { lounge: { thermostats: ["pump"], drift: { above: 2 } } },
    weather: { source: "open-meteo" },
    energy: { import_price, rated_w: { lounge: 2000 } },
    ...sections,
  };
  writeInto(folder, "config/hearthgate.yaml", config);
  writeInto(folder, "policies/home.yaml", { actions: {} });
  return plannerWarnings(loadHome(folder).config);
}

test.each([
  [{ weather: undefined }, /rooms.lounge.drift does nothing, since the home has no forecast/],
  [{ energy: undefined }, /rooms.lounge.drift does nothing, since the home has no tariff/],
  [{ energy: { import_price, rated_w: { pump: 2000 } } }, /Add "lounge" to energy.meters or energy.rated_w/],
  [{ energy: { import_price, rated_w: { lounge: 2.5 } } }, /is 2.5 W. For 2.5 kW, write 2500/],
])("check warns of settings that will not do what they seem to: %j", (sections, warning) => {
  expect(warningsOf(sections)).toEqual([expect.stringMatching(warning)]);
});

test("a whole home gets no warning, and an import limit in kW is refused", () => {
  expect(warningsOf({})).toEqual([]);
  expect(() => warningsOf({ energy: { import_price, max_import_w: 11 } })).toThrow(
    /max_import_w must be at least/,
  );
});
