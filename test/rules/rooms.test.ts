import { describe, expect, test } from "vitest";
import { reportReplay } from "../../src/rules/replay/summary.js";
import { loadHome } from "../../src/wiring/home-files.js";
import { replayHome, storedPrices } from "../../src/wiring/replay.js";
import {
  atHome,
  CANCEL,
  holiday,
  LOUNGE,
  lounge,
  RESUME,
  ROOM_DEVICES,
  ROOM_POLICY,
  week,
} from "../climate/support.js";
import { OWNER, verdict } from "../support/house.js";
import { ruledRooms } from "./room-house.js";

const guests = (rest = {}, step = {}) => ({
  id: "guests",
  while: "home.guests.value",
  then: [{ ...lounge({ setpoint: 22 }), ...step }],
  ...rest,
});
const party = { id: "party", while: "home.party.value", then: [lounge({ setpoint: 18 })] };

describe("a while rule on a room", () => {
  test("holds through the week's slots, renewals and a crash, and then gives the week back", async () => {
    const house = await ruledRooms([guests()]);
    await house.flag("guests", true);
    await house.advance("30h");
    await house.restart({ after: "1m" });
    await house.until("23:00");
    expect([house.target(), house.device("left").received]).toEqual([
      "22 override",
      [{ setpoint: 20 }, { setpoint: 22 }],
    ]);
    expect(house.asksOf("guests").map(verdict)).toEqual(Array(3).fill("executed/ok"));
    await house.flag("guests", false);
    expect([house.target(), house.valves()]).toEqual(["17 week", [17, 17]]);
  });

  test("gives way to a higher priority, and comes back after it", async () => {
    const house = await ruledRooms([guests({ priority: 5 }), party]);
    const after = async (name: string, value: boolean) => {
      await house.flag(name, value);
      const first = house.target();
      await house.advance("13h");
      return [first, house.target()].join();
    };
    expect(await after("party", true)).toBe("18 override,18 override");
    expect(await after("guests", true)).toBe("22 override,22 override");
    expect(await after("guests", false)).toBe("18 override,18 override");
    await house.flag("party", false);
    expect(house.room().reason).toBe("week");
  });

  test("keeps its otherwise values while it is not running, below any other rule's", async () => {
    const house = await ruledRooms([guests({}, { otherwise: { setpoint: 16 } }), party]);
    await house.advance("1h");
    expect(house.target()).toBe("16 override");
    const targets = [];
    for (const [name, value] of [
      ["guests", true],
      ["guests", false],
      ["party", true],
      ["party", false],
    ] as const) {
      await house.flag(name, value);
      await house.advance("1h");
      targets.push(house.room().setpoint);
    }
    expect(targets).toEqual([22, 16, 18, 16]);
    expect(house.asksOf("guests").length).toBeLessThanOrEqual(4);
    expect(
      house
        .device("left")
        .received.map(({ setpoint }) => setpoint)
        .slice(-5),
    ).toEqual([16, 22, 16, 18, 16]);
  });

  test.each(["undoes", "ends"])("does not take back at once what a person %s", async (how) => {
    const house = await ruledRooms([guests()]);
    await house.flag("guests", true);
    await house.advance("5m");
    if (how === "undoes") await house.undo(house.asksOf("guests")[0] as { id: string });
    else await house.controls.endLease(OWNER, "lounge");
    await house.advance("119m");
    expect([house.target(), house.valves(), house.asksOf("guests").length]).toEqual(["20 week", [20, 20], 1]);
    await house.advance("2m");
    expect(house.target()).toBe("22 override");
  });

  test("waits for a person's setting, also one that equals the week's next", async () => {
    const house = await ruledRooms([guests()]);
    await house.ask(lounge({ setpoint: 17 }));
    await house.flag("guests", true);
    await house.until("21:59");
    expect([house.target(), house.asksOf("guests").map(verdict)]).toEqual(["17 person", ["denied/hold"]]);
    await house.advance("2m");
    expect(house.target()).toBe("22 override");
    await house.ask(lounge({ setpoint: 19 }));
    await house.advance("1h");
    expect(house.target()).toBe("19 person");
  });

  test("yields to a window and a holiday, and outlasts both", async () => {
    const house = await ruledRooms([guests()]);
    await house.flag("guests", true);
    await house.report("window", { open: true });
    await house.advance("5m");
    expect(house.target()).toBe("10 window");
    await house.report("window", { open: false });
    await house.ask(holiday({ until: "2031-01-16 12:00", setpoint: 12 }));
    await house.until("2031-01-16 11:59");
    expect(house.target()).toBe("12 holiday");
    await house.advance("2m");
    expect([house.target(), house.asksOf("guests").length]).toEqual(["22 override", 3]);
  });

  test("that undoes its own condition is stopped as a loop", async () => {
    const house = await ruledRooms([guests({ while: 'home.guests.value && home.lounge.reason == "week"' })]);
    await house.flag("guests", true);
    await house.advance("5m");
    expect(house.book().rules()[0]?.paused?.reason).toContain("loop");
    expect(house.target()).toBe("20 week");
  });
});

describe("a when rule", () => {
  const evening = { id: "evening", when: { at: "18:00" }, then: [lounge({ setpoint: 23 })] };

  test("reads a room, and its setpoint lasts until the week's next slot", async () => {
    const when = { device: "lounge", property: "temperature", below: 17 };
    const house = await ruledRooms([{ ...evening, when, if: 'home.lounge.reason == "week"' }]);
    await house.warmTo(16);
    expect(house.target()).toBe("23 override");
    await house.until("22:30");
    expect([house.target(), house.asksOf("evening").length]).toEqual(["17 week", 1]);
  });

  test("that lost to a person does not come back over the week's next slot", async () => {
    const house = await ruledRooms([{ ...evening, when: { at: "21:30" } }]);
    await house.ask(lounge({ setpoint: 19 }));
    await house.until("22:05");
    expect(house.target()).toBe("17 week");
  });

  test.each([
    ["18:10", "23 override"],
    ["22:10", "17 week"],
  ])("waits for a window for an hour: closed at %s", async (time, target) => {
    const house = await ruledRooms([evening]);
    await house.report("window", { open: true });
    await house.until(time);
    await house.report("window", { open: false });
    expect(house.target()).toBe(target);
  });

  test("sets a holiday, presence and a week, and a button's rule ends a person's setting", async () => {
    const at = (time: string, step: object) => ({
      id: `at_${time}`,
      when: { at: `${time}:00` },
      then: [step],
    });
    const button = { id: "button", when: { device: "button", pressed: true }, then: [RESUME] };
    const house = await ruledRooms(
      [
        at("13", holiday({ until: "tomorrow", setpoint: 12 })),
        at("14", CANCEL),
        at("15", atHome(false)),
        at("16", atHome(true)),
        at("17", week({ daily: { "06:00": 19 } })),
        button,
      ],
      { devices: { ...ROOM_DEVICES, button: { kind: "sensor", events: ["action"], state: {} } } },
    );
    const targets = [];
    for (let hour = 0; hour < 5; hour++) {
      await house.advance("1h");
      targets.push(house.target());
    }
    expect(targets).toEqual(["12 holiday", "20 week", "16 away", "20 week", "19 week"]);
    await house.ask(lounge({ setpoint: 24 }));
    house.device("button").press("single");
    await house.settle();
    expect(house.target()).toBe("19 week");
  });
});

test("a name that a valve shares with its room still means the valve, but to room.set", async () => {
  const step = (action: string, target: object) => ({ action, ...target, params: { setpoint: 21 } });
  const rules = [
    { id: "valve", when: { at: "18:00" }, then: [step("thermostat.set", { device: "Living room" })] },
    { id: "room", when: { at: "18:00" }, then: [step("room.set", { room: "Living room" })] },
    { id: "old", room: "Living room", timetable: { daily: { "06:00": { setpoint: 20 } } } },
  ];
  const house = await ruledRooms(rules, {
    rooms: { lounge: { ...LOUNGE, name: "Living room" } },
    settings: { left: { name: "Living room" } },
  });
  expect(
    house
      .book()
      .rules()
      .map(({ devices }) => devices),
  ).toEqual([["left"], ["lounge"], ["left", "right"]]);
  house.write("rules/home.yaml", [{ ...rules[2], room: undefined, device: "lounge" }]);
  expect(() => loadHome(house.directory)).toThrow("its only timetable");
});

describe("replay", () => {
  const chill = {
    id: "chill",
    when: { device: "lounge", property: "setpoint", below: 15 },
    then: [{ notify: "Set back" }],
  };
  const RULES = [
    guests(),
    chill,
    {
      id: "evening",
      when: { at: "18:00" },
      if: "home.lounge.setpoint == 21",
      then: [lounge({ setpoint: 23 })],
    },
  ];

  /** A week that was set long before, and then two days with a dial, guests, a window, a crash and a holiday. */
  async function lived() {
    const house = await ruledRooms(RULES, { climate: { heat_source: { device: "boiler" } } });
    await house.ask(week({ daily: { "06:00": 21, "22:00": 16 } }));
    await house.advance("3d");
    const fromMs = house.clock.now();
    await house.until("19:00");
    await house.report("left", { setpoint: 19 });
    await house.until("09:00");
    await house.ask({ action: "variable.set", device: "guests", params: { value: true } });
    await house.restart({ after: "5m" });
    await house.report("window", { open: true });
    await house.advance("20m");
    await house.report("window", { open: false });
    await house.advance("1h");
    await house.ask({ action: "variable.set", device: "guests", params: { value: false } });
    await house.ask(holiday({ until: "tomorrow 12:00", setpoint: 12 }));
    await house.ask(week({ daily: { "06:00": 20, "22:00": 16 } }));
    await house.advance("2d");
    const replay = () => {
      const { config, policy, rules } = loadHome(house.directory);
      const home = {
        ...house.core,
        settings: config.content,
        policyTable: () => policy,
        prices: storedPrices(house.core),
      };
      return replayHome(home, rules, { fromMs, toMs: house.clock.now() });
    };
    return { house, replay };
  }

  test("runs the rooms from the plans of that time, and shows what other files would change", async () => {
    const { house, replay } = await lived();
    const same = await replay();
    expect(reportReplay(same, "Europe/Berlin", true).slice(4)).toEqual([
      "Nothing would differ.",
      'The rule "chill" would have sent 2 messages.',
    ]);
    expect(same.replayed.map(({ source }) => source.name)).toEqual(
      expect.arrayContaining(["evening", "guests", "somebody at a dial"]),
    );

    const params = { ...ROOM_POLICY["thermostat.set"].params, setpoint: { min: 5, max: 22 } };
    house.writePolicy({
      "thermostat.set": { ...ROOM_POLICY["thermostat.set"], sources: { rule: { params } } },
      "plug.set": { ...ROOM_POLICY["plug.set"], sources: { controller: { tier: 3 } } },
    });
    const text = reportReplay(await replay(), "Europe/Berlin", false).join("\n");
    expect(text).toMatch(/"evening", lounge setpoint 23: was sent, would be denied \(bounds\)/);
    expect(text).toMatch(/boiler on true.*would be proposed \(tier\)/);
  });
});
