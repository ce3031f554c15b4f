import { expect, test } from "vitest";
import { devicesAmong } from "../../../connectors/home-assistant/list.js";
import { connect } from "../bench.js";
import { configOf, HALL } from "./begin.js";
import { fakeHomeAssistant, thermostat } from "./fake.js";

const room = () => thermostat({ shown_by_hearthgate: true });

test("a room that Hearthgate shows there is not found as a device, also with no registries to go by", () => {
  const found = (entity: object) => devicesAmong([entity as never], { entity: [], device: [], area: [] });
  expect([found(thermostat()).length, found(room()).length]).toEqual([1, 0]);
});

test("a device that names such a room stays unavailable, and the log says why", async () => {
  const server = await fakeHomeAssistant(room());
  const bench = await connect(configOf(server.settings, HALL));
  await bench.until(() => bench.warnings().some((line) => line.includes("is Hearthgate's own")));
  expect(bench.reports).toEqual([]);
});
