import { describe, expect, test } from "vitest";
import type { State } from "../../src/model/kinds.js";
import { plugPolicy, setpoint } from "../support/house.js";
import { filesOf, ruleHouse } from "./support.js";

const climate = (params: State, rest = {}) => setpoint(0, { params, ...rest });
const actions = {
  "thermostat.set": { ...plugPolicy, hold: "1h", params: { setpoint: {}, mode: { type: "string" } } },
};

const VALVES: Record<string, (params: State) => State> = {
  "is plain": (params) => params,
  "shows 5 °C when off": (params) => (params.mode === "off" ? { ...params, setpoint: 5 } : params),
  "comes on with any setpoint": (params) => ({ mode: "heat", ...params }),
  "does both": (params) =>
    params.mode === "off" ? { mode: "off", setpoint: 5 } : { mode: "heat", ...params },
};

/** The shipped heating rules, with every rehearsal for the boiler still to come. */
async function exampleHouse(respond: (params: State) => State, state: State = {}) {
  const valve = (more = {}) => ({
    kind: "thermostat",
    groups: ["valves"],
    state: { mode: "heat", setpoint: 21, temperature: 20, ...more },
  });
  const house = await ruleHouse({
    devices: {
      living_room: valve(state),
      bathroom: valve(),
      window: { kind: "sensor", state: { open: false } },
      bathroom_button: { kind: "sensor", state: { battery_level: 90 } },
      boiler: { kind: "plug", state: { on: false } },
    },
    config: { variables: { away: { initial: false } } },
    actions: { ...actions, "plug.set": { ...plugPolicy, hold: "1h", dry_run: undefined } },
    rules: filesOf("docs/examples/rules")["rules/heating.yaml"],
  });
  const room = house.device("living_room");
  room.respond = house.device("bathroom").respond = respond;
  const pass = (time = "1m") => house.advance(time).then(() => [room.state.mode, room.state.setpoint]);
  const window = (open: boolean) => house.report("window", { open }).then(() => pass("3m"));
  const tap = (params: State, rest = {}) => house.owner.submit(climate(params, rest)).then(() => pass());
  await pass();
  return { house, room, pass, window, tap };
}

describe.each(Object.entries(VALVES))("the example rules, on a valve that %s", (_name, respond) => {
  test("it comes back from off at the setpoint that a person chose", async () => {
    const { tap } = await exampleHouse(respond);
    for (const params of [{ setpoint: 22 }, { mode: "off" }] as State[]) await tap(params);
    expect(await tap({ mode: "heat" })).toEqual(["heat", 22]);
  });

  test("a person's off lasts through an open window, whichever comes first", async () => {
    const { house, tap, window } = await exampleHouse(respond);
    await window(true);
    expect([
      (await tap({ mode: "off" }))[0],
      (await window(false))[0],
      (await window(true))[0],
      (await window(false))[0],
    ]).toEqual(["off", "off", "off", "off"]);
    expect([await tap({ mode: "heat" }), house.told("command_lost"), house.told("lease_overdue")]).toEqual([
      ["heat", 21],
      [],
      [],
    ]);
  });

  test("a frost or a window that outlasts a timed off returns to what there was before both", async () => {
    for (const cause of ["frost", "window"]) {
      const { house, pass, tap, window } = await exampleHouse(respond);
      await tap({ setpoint: 22 });
      await tap({ mode: "off" }, { for: "10m" });
      await (cause === "frost" ? house.report("living_room", { temperature: 4 }) : window(true));
      expect(await pass("20m")).toEqual(["heat", cause === "frost" ? 18 : 10]);
      await house.report("living_room", { temperature: 20 });
      expect(await window(false)).toEqual(["heat", 22]);
    }
  });

  test("the button warms a bathroom that was off, and then it is off again", async () => {
    const { house } = await exampleHouse(respond);
    await house.report("bathroom", { mode: "off", setpoint: 5 });
    house.device("bathroom_button").press("single");
    await house.advance("29m");
    expect(house.device("bathroom").state).toMatchObject({ mode: "heat", setpoint: 23 });
    await house.advance("2m");
    expect(house.device("bathroom").state.mode).toBe("off");
  });
});

test("a unit that cools is off while the window is open, and then cools as before", async () => {
  const { room, window } = await exampleHouse((params) => ({ mode: "cool", ...params }), {
    mode: "cool",
    setpoint: 25,
    temperature: 26,
  });
  for (const open of [true, false]) await window(open);
  expect(room.received).toEqual([{ mode: "off" }, { mode: "cool" }]);
});

test("a setpoint that was unknown when the window opened is the timetable's afterwards", async () => {
  const { room, window } = await exampleHouse((params) => params);
  delete room.state.setpoint;
  room.report({}, { unknown: ["setpoint"] });
  expect([await window(true), await window(false)]).toEqual([
    ["heat", 10],
    ["heat", 21],
  ]);
});

test("in a new home frost runs the boiler, and a person is told when a change at its plug overrules that", async () => {
  const { house } = await exampleHouse((params) => params);
  await house.report("living_room", { temperature: 4 });
  expect(house.device("boiler").state.on).toBe(true);
  await house.advance("1m");
  await house.report("boiler", { on: false });
  await house.advance("30m");
  expect(house.told("protective_blocked")).toEqual([expect.stringContaining("boiler for frost")]);
  await house.advance("31m");
  expect(house.device("boiler").state.on).toBe(true);
});
