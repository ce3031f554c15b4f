import { describe, expect, test } from "vitest";
import { OWNER, verdict } from "../support/house.js";
import { atHome, CANCEL, holiday, LOUNGE, lounge, RESUME, roomHouse, week } from "./support.js";

describe("a week", () => {
  test("moves the valves at each slot, and says what comes next", async () => {
    const house = await roomHouse();
    expect(house.valves()).toEqual([20, 20]);
    expect(house.room().next).toEqual({ at: "2031-01-14T21:00:00.000Z", mode: "heat", setpoint: 17 });
    await house.until("22:00");
    expect(house.valves()).toEqual([17, 17]);
    expect(house.core.home.device("lounge")?.state).toMatchObject({
      setpoint: 17,
      reason: "week",
      temperature: 18.5,
    });
    expect(house.device("left").received).toEqual([{ setpoint: 20 }, { setpoint: 17 }]);
  });

  test("is read however its days and times are spelled", async () => {
    const house = await roomHouse();
    await house.ask(week({ "Sat, Sunday": { "22:00": 16, "7:30": 21 }, WED: {} }));
    const day = { "07:30": 21, "22:00": 16 };
    expect(house.room().week).toEqual({ sat: day, sun: day });
    expect(house.target()).toBe("16 week");
  });

  test.each([
    [{ "mon-fry": {} }, '"mon-fry" is not a day'],
    [{ mon: { "25:00": 20 } }, '"25:00" is not a time'],
    [{ mon: { "06:00": 70 } }, "needs a number from 5 to 35"],
    [{ mon: { "06:00": "20" } }, "needs a number"],
    [{ mon: { "06:00": 20, "6:00": 18 } }, "has 06:00 twice"],
    [{ "mon-fri": {}, wed: {} }, 'wed is in both "mon-fri" and "wed"'],
    [{ mon: 20 }, "needs times and setpoints"],
    ["warm", "A week lists days"],
  ])("%j is refused, and the old one stays", async (written, why) => {
    const house = await roomHouse();
    const result = await house.ask(week(written));
    expect([verdict(result), result.detail]).toEqual(["denied/bounds", expect.stringContaining(why)]);
    expect(house.target()).toBe("20 week");
  });

  test("runs a slot that summer time skips at the end of the gap", async () => {
    const house = await roomHouse({ now: "2031-03-30T01:00:00+01:00" });
    await house.ask(week({ daily: { "02:30": 21, "23:00": 16 } }));
    expect(house.room().next?.at).toBe("2031-03-30T01:00:00.000Z");
    await house.advance("1h");
    expect(house.valves()).toEqual([21, 21]);
  });

  test("that is empty leaves the valves alone, and gives them back after a boost", async () => {
    const house = await roomHouse({ rooms: { lounge: { ...LOUNGE, first_week: undefined } } });
    expect([house.target(), house.device("left").received]).toEqual(["19 manual", []]);
    await house.ask(lounge({ setpoint: 23 }, { for: "1h" }));
    await house.restart();
    expect(house.valves()).toEqual([23, 23]);
    await house.advance("1h");
    expect([house.target(), house.valves()]).toEqual(["19 manual", [19, 19]]);
  });

  test("that an agent sets does not end a person's override early", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ setpoint: 22 }));
    await house.advance("2h");
    await house.ask(week({ daily: { "13:00": 18, "23:00": 16 } }), house.agent());
    expect([house.target(), house.room().next?.at]).toEqual(["22 person", "2031-01-14T22:00:00.000Z"]);
  });
});

describe("an override", () => {
  test("lasts until the next slot, also through a crash", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ setpoint: 22 }));
    await house.restart({ after: "1h" });
    expect(house.room()).toMatchObject({ setpoint: 22, by: { name: "owner" }, overridden: true });
    await house.restart({ after: "1d" });
    expect([house.target(), house.valves()]).toEqual(["20 week", [20, 20]]);
  });

  test("for a time outlasts a slot, is listed as a lease, and returns to the tap before it", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ setpoint: 21 }));
    const boost = await house.ask(lounge({ setpoint: 24 }, { for: "1h" }));
    expect(house.view.leases("lounge")).toMatchObject([{ value: 24, until: boost.lease_until }]);
    await house.advance("1h");
    expect(house.valves()).toEqual([21, 21]);
    await house.ask(lounge({ setpoint: 24 }, { for: "10h" }));
    await house.until("22:30");
    expect(house.valves()).toEqual([24, 24]);
    await house.controls.endLease(OWNER, "lounge");
    await house.settle();
    expect(house.valves()).toEqual([17, 17]);
  });

  test("of a person keeps a rule out, and an agent must ask", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ setpoint: 22 }));
    const refused = await house.ask(lounge({ setpoint: 18 }), house.rule());
    expect([verdict(refused), refused.detail]).toEqual([
      "denied/hold",
      "Lounge stays as it was set by owner until 22:00.",
    ]);
    expect(verdict(await house.ask(lounge({ mode: "off" }), house.rule()))).toBe("denied/hold");
    expect(verdict(await house.ask(RESUME, house.rule()))).toBe("denied/hold");
    const card = await house.ask(lounge({ setpoint: 18 }), house.agent());
    expect([verdict(card), house.target()]).toEqual(["proposed/hold", "22 person"]);
    await house.controls.approve(OWNER, card.approval_id as string);
    expect(house.target()).toBe("18 person");
  });

  test("by an agent that answers a person counts as theirs, unless it has read free text", async () => {
    const house = await roomHouse();
    await house.ask(holiday());
    const answers = { person: "member", atMs: house.clock.now() };
    const taint = [{ origin: "mail", excerpt: "" }];
    expect((await house.ask(lounge({ setpoint: 21 }), house.agent("one"), { answers, taint })).outcome).toBe(
      "proposed",
    );
    await house.ask(lounge({ setpoint: 21 }), house.agent("two"), { answers });
    expect(house.target()).toBe("21 person");
  });

  test("that a person sets off by a rule passes their earlier one", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ setpoint: 22 }));
    await house.advance("1m");
    await house.ask(lounge({ setpoint: 17 }), house.rule(), { personAtMs: house.clock.now() });
    expect(house.target()).toBe("17 override");
  });

  test("ends with room.resume, which can be undone", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ setpoint: 22 }));
    const resumed = await house.ask(RESUME);
    expect(house.valves()).toEqual([20, 20]);
    await house.undo(resumed);
    expect(house.valves()).toEqual([22, 22]);
  });

  test("cannot be undone once another has followed, but can after that one's undo", async () => {
    const house = await roomHouse();
    const first = await house.ask(lounge({ setpoint: 21 }));
    const second = await house.ask(lounge({ setpoint: 22 }), house.member);
    expect(verdict(await house.undo(first))).toBe("denied/undo_conflict");
    await house.undo(second);
    await house.undo(first);
    expect(house.target()).toBe("20 week");
  });

  test("made by a run of taps is undone whole", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ setpoint: 20.5 }, { series: "run" }));
    await house.ask(lounge({ setpoint: 21 }, { series: "run" }));
    const last = await house.ask(lounge({ setpoint: 21.5 }, { series: "run" }));
    expect(last.before).toEqual({ setpoint: 20 });
    await house.undo(last);
    expect([house.target(), house.valves()]).toEqual(["20 week", [20, 20]]);
  });

  test("can be undone once later boosts are over, and not before", async () => {
    const house = await roomHouse();
    const tap = await house.ask(lounge({ setpoint: 21 }));
    await house.ask(lounge({ setpoint: 23 }, { for: "5m" }));
    await house.ask(lounge({ setpoint: 24 }, { for: "5m" }));
    expect(verdict(await house.undo(tap))).toBe("denied/undo_conflict");
    await house.advance("6m");
    expect(verdict(await house.undo(tap))).toBe("executed/ok");
    expect(house.target()).toBe("20 week");
  });

  test("cannot be undone over a tap that came between it and a boost that is over", async () => {
    const house = await roomHouse();
    const tap = await house.ask(lounge({ setpoint: 21 }));
    await house.ask(lounge({ setpoint: 22 }), house.member);
    await house.ask(lounge({ setpoint: 23 }, { for: "5m" }));
    await house.advance("6m");
    expect(verdict(await house.undo(tap))).toBe("denied/undo_conflict");
  });
});

describe("a mode", () => {
  test("stays past the week's slots, and a setpoint is refused while it is off", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ mode: "off" }));
    await house.advance("1d");
    expect([house.room().reason, house.device("left").state.mode]).toEqual(["off", "off"]);
    expect((await house.ask(lounge({ setpoint: 22 }))).detail).toContain("is switched off");
    await house.ask(lounge({ mode: "heat", setpoint: 22 }));
    expect(house.device("left").state).toMatchObject({ mode: "heat", setpoint: 22 });
  });

  test("for a time returns to the one before", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ mode: "off" }));
    await house.ask(lounge({ mode: "heat", setpoint: 22 }, { for: "1h" }));
    expect(house.device("left").state.mode).toBe("heat");
    await house.advance("1h");
    expect(house.device("left").state.mode).toBe("off");
  });

  test("of cool turns each setback the other way, and shuts a radiator", async () => {
    const house = await roomHouse({ settings: { right: { limits: { mode: { values: ["heat", "off"] } } } } });
    await house.ask(lounge({ mode: "cool", setpoint: 24 }));
    expect(house.device("left").received.slice(1)).toEqual([{ mode: "cool" }, { setpoint: 24 }]);
    expect(house.device("right").state.mode).toBe("off");
    await house.until("22:00");
    expect(house.target()).toBe("27 week");
    await house.ask(atHome(false));
    expect(house.target()).toBe("28 away");
    await house.report("window", { open: true });
    await house.advance("2m");
    expect(house.device("left").state.mode).toBe("off");
    await house.report("window", { open: false });
    expect(house.device("left").state).toMatchObject({ mode: "cool", setpoint: 28 });
  });
});

describe("a setpoint", () => {
  test("for heating is not cooled to, whoever set it", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ setpoint: 16 }), house.rule());
    await house.ask(lounge({ setpoint: 17 }));
    await house.ask(lounge({ mode: "cool" }, { for: "1h" }));
    expect([house.target(), house.valves()]).toEqual(["20 week", [20, 20]]);
    await house.advance("1h");
    expect(house.target()).toBe("17 person");
    await house.ask(lounge({ mode: "cool" }));
    expect(house.target()).toBe("20 week");
  });

  test("that a person sets while a rule cools the room does not heat it", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ mode: "cool" }, { for: "1h" }), house.rule());
    await house.ask(lounge({ setpoint: 26 }));
    expect(house.room()).toMatchObject({ mode: "cool", setpoint: 26 });
    await house.advance("1h");
    expect(house.room()).toMatchObject({ mode: "heat", setpoint: 20 });
  });

  test("of a protective rule keeps a person from cooling to it, and not from switching off", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ setpoint: 12 }, { for: "1h" }), house.rule(), { protective: true });
    expect(verdict(await house.ask(lounge({ mode: "cool" })))).toBe("denied/hold");
    expect(verdict(await house.ask(lounge({ mode: "off" })))).toBe("executed/ok");
  });
});

describe("a holiday", () => {
  test("that came and went while the daemon was down has ended the overrides", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ setpoint: 22 }, { for: "12h" }));
    await house.ask(holiday({ from: "13:00", until: "15:00" }));
    await house.restart({ after: "4h" });
    expect(house.target()).toBe("20 week");
  });

  test("waits for its date, ends earlier overrides then, and ends by itself", async () => {
    const house = await roomHouse();
    await house.ask(holiday({ from: "2031-01-14 15:00", until: "2031-01-16" }));
    await house.ask(lounge({ setpoint: 22 }, { for: "12h" }));
    expect(house.room().next).toMatchObject({ at: "2031-01-14T14:00:00.000Z", setpoint: 16 });
    await house.until("15:00");
    expect([house.target(), house.room().next?.at]).toEqual(["16 holiday", "2031-01-15T23:00:00.000Z"]);
    await house.restart({ after: "2d" });
    expect([house.valves(), house.status.holiday]).toEqual([[20, 20], undefined]);
  });

  test("gives way to a person, and not to a rule", async () => {
    const house = await roomHouse();
    await house.ask(holiday());
    expect((await house.ask(lounge({ setpoint: 21 }), house.rule())).detail).toContain(
      "keeps to the holiday until",
    );
    await house.ask(lounge({ setpoint: 21 }));
    expect(house.valves()).toEqual([21, 21]);
    await house.until("22:00");
    expect(house.valves()).toEqual([12, 12]);
  });

  test("that is undone gives back the override that it ended, and a cancel can be undone too", async () => {
    const house = await roomHouse();
    await house.ask(lounge({ setpoint: 22 }));
    await house.undo(await house.ask(holiday()));
    expect(house.target()).toBe("22 person");
    await house.ask(holiday());
    await house.undo(await house.ask(CANCEL));
    expect(house.target()).toBe("12 holiday");
  });

  test.each([
    [{ from: "2031-02-10", until: "2031-02-01" }, "ends before it starts"],
    [{ until: "2031-01-02" }, "ends in the past"],
    [{ until: "9/2/2031" }, '"until" needs a date'],
    [{ until: "2031-02-30" }, '"until" needs a date'],
    [{ until: "2041-01-20" }, "366 days at most"],
  ])("%j is refused, and the old one stays", async (params, why) => {
    const house = await roomHouse();
    await house.ask(holiday());
    expect((await house.ask(holiday(params))).detail).toContain(why);
    expect(house.status.holiday?.until).toBe("2031-01-24T17:00:00.000Z");
  });
});

describe("presence", () => {
  const climate = { presence: { devices: ["phone"], after: "30m" } };

  test("sets the rooms back after its delay, which a crash does not restart, and warms them at an arrival", async () => {
    const house = await roomHouse({ climate });
    await house.ask(lounge({ setpoint: 22 }));
    await house.report("phone", { present: false });
    await house.advance("20m");
    await house.restart();
    expect(house.target()).toBe("22 person");
    await house.advance("10m");
    expect([house.target(), house.valves()]).toEqual(["16 away", [16, 16]]);
    await house.report("phone", { present: true });
    expect(house.target()).toBe("20 week");
  });

  test("counts a phone that says nothing as somebody at home", async () => {
    const house = await roomHouse({ climate, states: { phone: { present: false } } });
    await house.advance("30m");
    house.device("phone").leave();
    await house.advance("9m");
    expect(house.target()).toBe("16 away");
    await house.advance("2m");
    expect(house.target()).toBe("20 week");
  });

  test("as said in the app stands against the phones until somebody arrives", async () => {
    const house = await roomHouse({ climate, states: { phone: { present: false } } });
    await house.ask(atHome(true));
    await house.advance("2h");
    expect(house.status.presence).toMatchObject({ home: true, by: { name: "owner" } });
    await house.report("phone", { present: true });
    await house.report("phone", { present: false });
    await house.advance("30m");
    expect(house.target()).toBe("16 away");
  });

  test("as said in the app ends with an arrival while the daemon was down", async () => {
    const house = await roomHouse({ climate, states: { phone: { present: false } } });
    await house.ask(atHome(false));
    house.device("phone").state.present = true;
    await house.restart({ after: "5m" });
    expect(house.target()).toBe("20 week");
  });

  test("never warms a room that is set further back, and lets a rule save more", async () => {
    const house = await roomHouse();
    await house.ask(atHome(false));
    expect((await house.ask(lounge({ setpoint: 21 }), house.rule())).detail).toContain("nobody is home");
    await house.ask(lounge({ setpoint: 12 }), house.rule());
    expect(house.target()).toBe("12 override");
  });
});

describe("windows and frost", () => {
  test("a window counts after its delay, and no request is called done while it is open", async () => {
    const house = await roomHouse();
    await house.report("window", { open: true });
    await house.advance("119s");
    expect(house.valves()).toEqual([20, 20]);
    await house.advance("1s");
    expect(house.valves()).toEqual([10, 10]);
    expect((await house.ask(lounge({ setpoint: 22 }))).detail).toBe("Lounge has a window open.");
    const direct = { action: "thermostat.set", device: "left", params: { setpoint: 22 } };
    expect(verdict(await house.ask(direct, house.agent()))).toBe("denied/hold");
    await house.restart();
    expect(house.device("left").received).toEqual([{ setpoint: 20 }, { setpoint: 10 }]);
  });

  test("a window whose sensor has died counts as closed", async () => {
    const house = await roomHouse({ states: { window: { open: true } } });
    await house.advance("2m");
    house.device("window").leave();
    await house.settle();
    expect(house.valves()).toEqual([20, 20]);
  });

  test("frost beats off and an open window, from under 7 °C until 9 °C", async () => {
    const house = await roomHouse({ states: { window: { open: true } } });
    await house.ask(lounge({ mode: "off" }));
    await house.warmTo(7);
    expect(house.room().reason).toBe("off");
    await house.warmTo(6.9);
    await house.warmTo(8.9);
    await house.restart();
    expect(house.device("left").state).toMatchObject({ mode: "heat", setpoint: 10 });
    await house.warmTo(9);
    expect(house.device("left").state.mode).toBe("off");
  });

  test("frost never turns down a room that is on its way up", async () => {
    const house = await roomHouse();
    await house.warmTo(5);
    expect(verdict(await house.ask(lounge({ setpoint: 22 })))).toBe("executed/ok");
    expect([house.target(), house.valves()]).toEqual(["22 frost", [22, 22]]);
  });
});
