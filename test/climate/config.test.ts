import { expect, test } from "vitest";
import { LOUNGE, roomHouse, STUDY } from "./support.js";

const boiler = { heat_source: { device: "boiler" } };

test.each([
  [
    { rooms: { lounge: { thermostats: ["lefft"] } } },
    /hearthgate.yaml:\d+:\d+: .*"lefft".*not among the devices.*"left"/,
  ],
  [{ rooms: { lounge: { thermostats: ["heater"] } } }, /which is a plug. Name a thermostat/],
  [{ rooms: { lounge: LOUNGE, hall: { thermostats: ["left"] } } }, /which the room "lounge" has already/],
  [{ rooms: { study: { heaters: ["heater"] } } }, /Give the room a "sensor"/],
  [{ rooms: { study: {} } }, /nothing to heat it/],
  [{ rooms: { left: LOUNGE } }, /has the id of a device/],
  [{ rooms: { lounge: { ...LOUNGE, first_week: { mon: { "7am": 20 } } } } }, /"7am" is not a time/],
  [{ climate: { heat_source: { device: "heater" } } }, /does not say where it rests/],
  [{ rooms: { study: STUDY }, climate: boiler }, /would never run/],
  [{ rooms: { lounge: LOUNGE, study: { ...STUDY, heaters: ["boiler"] } }, climate: boiler }, /has already/],
  [{ rooms: { lounge: { ...LOUNGE, first_week: { mon: { "06:00": 20, 5: null } } } } }, /with a point/],
  [{ climate: { setback: 16, 5: null } }, /with a point/],
  [{ config: { hot_water: { tank: { plug: "heater", sensor: "wall" } } } }, /measures the room "lounge"/],
  [
    {
      config: { hot_water: { a: { plug: "heater", sensor: "desk" }, b: { plug: "boiler", sensor: "desk" } } },
    },
    /hot_water.b is called "Hot water", as the tank "a" is/,
  ],
  [{ climate: { presence: { devices: ["fone"] } } }, /"fone", which is not among the devices/],
])("%j is refused with its cause", async (options, problem) => {
  await expect(roomHouse(options)).rejects.toThrow(problem);
});

test("a home with no rooms is left alone", async () => {
  const house = await roomHouse({ rooms: {} });
  await house.advance("1h");
  expect([house.status.rooms, house.view.activity({})]).toEqual([[], []]);
});
