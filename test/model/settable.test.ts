import { expect, test } from "vitest";
import { deviceTools } from "../../src/agent/tools/devices.js";
import { unattendedReport } from "../../src/cli/rules/unattended.js";
import { controlsFor } from "../../src/server/commands/controls.js";
import { OWNER, plugPolicy, setpoint, testHouse, thermostatPolicy, verdict } from "../support/house.js";

const bounded = (params: object) => ({ "thermostat.set": { ...thermostatPolicy, params } });

test("check warns of a mode that the policy allows and the device lacks", async () => {
  const request = { action: "thermostat.set", device: "living_room", params: { mode: "auto" } };
  const house = await testHouse({
    settings: { living_room: { limits: { mode: { values: ["off", "heat"] } } } },
    rules: [{ id: "one", when: { at: "06:30" }, then: [request] }],
  });
  expect(verdict(await house.rule().submit(request))).toBe("denied/bounds");
  expect(unattendedReport(house.files).warnings).toEqual([expect.stringMatching(/always be denied.*heat/)]);
});

test("the app and the agent are offered only the values of an enum that the device can take", async () => {
  const { core, view } = await testHouse({
    actions: {
      ...bounded({ setpoint: { enum: [2, 17, 19.2, 21] }, mode: { enum: ["eco"] } }),
      "plug.set": { ...plugPolicy, params: { on: { enum: [false] } } },
    },
  });
  const controls = controlsFor(OWNER, core.home.devices(), view, []);
  expect(controls.living_room?.params).toEqual({
    setpoint: expect.objectContaining({ enum: [17, 21], min: 17, max: 21 }),
  });
  expect(controls.lamp?.params.on).toMatchObject({ enum: [false] });
  const [tool] = deviceTools({ home: core.home, view, rooms: () => [], timeZone: "UTC" });
  expect(tool?.description).toMatch(/living_room: setpoint 17 or 21 °C\.$/);
});

test("a policy of whole numbers makes the app step in whole numbers", async () => {
  const { core, view } = await testHouse({ actions: bounded({ setpoint: { type: "integer" } }) });
  expect(controlsFor(OWNER, core.home.devices(), view, []).living_room?.params.setpoint?.step).toBe(1);
});

test("the config's limits replace the kind's, but only narrow what a device says of itself", async () => {
  const limits = { setpoint: { min: 4, max: 40, step: 0.1 }, mode: { values: ["heat", "cool"] } };
  const house = await testHouse({
    settings: { living_room: { limits } },
    actions: bounded({ setpoint: { type: "number" } }),
  });
  const properties = () => house.core.home.device("living_room")?.properties;
  expect(properties()).toMatchObject(limits);
  house.device("living_room").listener?.describe("living_room", {
    offers: { setpoint: { max: 30, step: 1 }, mode: { values: ["off", "heat"] } },
  });
  expect(properties()).toMatchObject({ setpoint: { min: 4, max: 30, step: 1 }, mode: { values: ["heat"] } });
  expect(verdict(await house.owner.submit(setpoint(33)))).toBe("denied/bounds");
});
