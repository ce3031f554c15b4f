import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  battery,
  MEMBER,
  OWNER,
  plug,
  plugPolicy,
  setpoint,
  type TestHouse,
  testHouse,
  thermostatPolicy,
} from "../support/house.js";

const PROTECTIVE = { protective: true };
const setpoints = (house: TestHouse) => house.device("living_room").received.map(({ setpoint }) => setpoint);

describe("a displaced lease", () => {
  async function boostUnderWindow(actions = {}) {
    const house = await testHouse({ actions });
    const boost = await house.agent().submit(setpoint(23, { for: "2h" }));
    await house.advance("10m");
    await house.rule("window").submit(setpoint(17, { for: "20m" }), PROTECTIVE);
    return { house, boost };
  }

  test("resumes with no return in between, as its first source, and ends on its own time", async () => {
    const { house, boost } = await boostUnderWindow();
    expect(house.view.leases()[0]?.displaced).toMatchObject({ value: 23, until: boost.lease_until });
    await house.restart({ after: "1m" });
    await house.advance("30m");
    expect(house.view.activity({})[0]).toMatchObject({
      source: { kind: "agent" },
      resumes: boost.id,
      lease_until: boost.lease_until,
    });
    await house.advance("2h");
    expect(setpoints(house)).toEqual([23, 17, 23, 19]);
  });

  const drops: Record<string, (house: TestHouse) => unknown> = {
    "the switch": async (house) => {
      await house.controls.engage(OWNER);
      await house.controls.release(OWNER);
    },
    "its source's end": (house) => house.agent().endLeases(),
    "a person's end of the lease": (house) => house.controls.endLease(MEMBER, "living_room"),
    "a person's boost": (house) => house.member.submit(setpoint(20, { for: "5m" })),
    "a dial": (house) => house.device("living_room").report({ setpoint: 19 }),
    "tighter bounds": (house) =>
      house.reloadPolicy({ "thermostat.set": { ...thermostatPolicy, params: { setpoint: { max: 22 } } } }),
  };
  test.each(Object.keys(drops))("does not resume after %s", async (name) => {
    const { house } = await boostUnderWindow();
    await drops[name]?.(house);
    await house.advance("30m");
    expect(setpoints(house).slice(1)).not.toContain(23);
    expect([house.device("living_room").state.setpoint, house.view.leases()]).toEqual([19, []]);
    expect(house.view.approvals()).toEqual([]);
  });

  test("whose resumption is lost does not leave the displacing value for the rest of its time", async () => {
    const { house } = await boostUnderWindow();
    house.device("living_room").respond = (params) => (params.setpoint === 23 ? undefined : params);
    await house.advance("21m");
    expect(house.device("living_room").state.setpoint).toBe(19);
  });
});

describe("a clean stop", () => {
  test("puts back a forced battery and a leased plug, and both resume for the time left", async () => {
    const house = await testHouse();
    await house.owner.submit(battery({ mode: "charge", power_w: 5000 }, { for: "1h" }));
    const boost = await house.owner.submit(plug("heater", true, { for: "1h" }));
    await house.owner.submit(plug("lamp", true, { for: "5m" }));
    await house.owner.submit(setpoint(22, { for: "1h" }));
    const states = () => ["battery", "heater", "lamp", "living_room"].map((id) => house.device(id).state);
    await house.stopCleanly();
    expect(states()).toMatchObject([{ mode: "auto" }, { on: false }, { on: false }, { setpoint: 22 }]);
    await house.restart({ after: "10m" });
    expect(states()).toMatchObject([
      { mode: "charge", power_w: 5000 },
      { on: true },
      { on: false },
      { setpoint: 22 },
    ]);
    expect(house.view.leases("heater")[0]?.until).toBe(boost.lease_until);
    await house.advance("51m");
    expect(states()).toMatchObject([{ mode: "auto" }, { on: false }, { on: false }, { setpoint: 19 }]);
  });

  test("leaves a plug to its own timer, and names a protective lease and a return that was not confirmed", async () => {
    const house = await testHouse();
    house.device("lamp").listener?.describe("lamp", { failsSafe: true });
    await house.owner.submit(plug("lamp", true, { for: "1h" }));
    await house.rule("frost").submit(plug("heater", true, { for: "1h" }), PROTECTIVE);
    await house.owner.submit(battery({ mode: "hold" }));
    house.device("battery").respond = () => undefined;
    await house.stopCleanly();
    expect([house.device("lamp").state.on, house.device("heater").state.on]).toEqual([true, true]);
    const { message } = house.notices.find(({ title }) => title === "Hearthgate has stopped") ?? {};
    expect(message).toContain("Heater: on, for the rule “frost”, which protects the home");
    expect(message).toContain("Battery: hold, which has not confirmed its return");
  });

  test("is not held up by a command that waits for its answer, or by those behind it", async () => {
    const house = await testHouse();
    const heater = house.device("heater");
    heater.respond = (params) => (params.on ? undefined : params);
    const asked = [1, 2].map(() => house.owner.submit(plug("heater", true, { for: "1h" })));
    await house.settle();
    await house.stopCleanly();
    expect((await Promise.all(asked)).map(({ outcome }) => outcome)).toEqual(["unconfirmed", "failed"]);
    expect(heater.received).toEqual([{ on: true }, { on: false }]);
  });
});

describe("a device whose id changes", () => {
  function editDevices(house: TestHouse, edit: (devices: Record<string, object>) => object) {
    const config = JSON.parse(readFileSync(join(house.directory, "config/hearthgate.yaml"), "utf8"));
    house.write("config/hearthgate.yaml", { ...config, devices: edit(config.devices) });
  }

  async function heaterLeased() {
    const house = await testHouse({ actions: { "plug.set": { ...plugPolicy, hold: "1h" } } });
    await house.owner.submit(plug("heater", true, { for: "1h" }));
    return house;
  }

  test("takes its lease and its hold along, also when two swap names", async () => {
    const house = await heaterLeased();
    editDevices(house, ({ heater, lamp, ...rest }) => ({ ...rest, lamp: heater, heater: lamp }));
    [house.device("lamp").state, house.device("heater").state] = [{ on: true }, { on: false }];
    await house.restart();
    expect([...house.view.leases(), ...house.view.holds()].map(({ device }) => device)).toEqual([
      "lamp",
      "lamp",
    ]);
    await house.advance("61m");
    expect(house.device("lamp").received).toEqual([{ on: false }]);
  });

  test("keeps them when only its address changes", async () => {
    const house = await heaterLeased();
    editDevices(house, (devices) => ({ ...devices, heater: { ...devices.heater, state_topic: "new" } }));
    await house.restart();
    expect(house.view.leases("heater")).toHaveLength(1);
  });

  test("once it is gone, a person is told, and only an owner dismisses what is left", async () => {
    const house = await heaterLeased();
    editDevices(house, ({ heater: _gone, ...rest }) => rest);
    await house.restart({ after: "2h" });
    await house.advance("10s");
    expect(house.notices.at(-1)?.message).toContain("hearthgate dismiss heater");
    await expect(house.controls.endLease(MEMBER, "heater")).rejects.toThrow("Only an owner");
    await house.controls.endLease(OWNER, "heater");
    await house.restart();
    expect(house.view.leases()).toEqual([]);
  });
});
