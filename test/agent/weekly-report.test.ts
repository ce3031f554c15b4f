import { expect, test } from "vitest";
import { MEMBER, OWNER, plug } from "../support/house.js";
import { stewardHouse } from "./steward-house.js";

const warm = (setpoint: number) => ({ action: "room.set", device: "bedroom", params: { setpoint } });
const SUNDAY = "2031-01-19T12:00:00+01:00";

type House = Awaited<ReturnType<typeof stewardHouse>>;

async function reportsAfter(house: House, after: string) {
  await house.restart({ after, clean: true });
  await house.wired.report.idle();
  return house.notices.filter(({ event }) => event === "weekly_report").map(({ message }) => message);
}

test("it counts what agents did and asked, and the hours off target, and is sent once on Monday", async () => {
  const house = await stewardHouse({ now: SUNDAY });
  const agent = house.agent();
  house.device("bathroom_valve").report({ temperature: 20.5 });
  await agent.submit(warm(22));
  await house.controls.undo(MEMBER, (await agent.submit(warm(23))).id);
  await house.controls.reject(OWNER, (await agent.submit(plug("dryer", true))).approval_id as string);
  await agent.submit(plug("dryer", true));
  await house.approve();
  await agent.submit(plug("dryer", false));
  await agent.submit(warm(30));
  await house.member.submit(plug("dryer", false));
  await house.advance("2h");
  house.device("bedroom_valve").report({ temperature: 24 });
  await house.advance("1h");

  expect(await house.command("report.weekly")).toEqual({
    from: "2031-01-12T23:00:00.000Z",
    until: expect.stringMatching(/^2031-01-19T14:00/),
    done: { total: 3, by_itself: 2, allowed: 0 },
    changes: [
      { action: "room.set", device: "bedroom", count: 2 },
      { action: "plug.set", device: "dryer", count: 1 },
    ],
    asked: { total: 3, approved: 1, rejected: 1 },
    undone: 1,
    rooms: [
      { id: "bedroom", hours_off_target: 2, hours: 3 },
      { id: "bathroom", hours_off_target: 0, hours: 3 },
    ],
  });
  expect(await reportsAfter(house, "16h")).toEqual([]);
  const sent = [
    expect.stringMatching(
      /^Done: 3 changes, 2 without asking\n.*Bedroom \(2\).*\nAsked: 3 times: 1 approved/,
    ),
  ];
  expect(await reportsAfter(house, "2h")).toEqual(sent);
  expect(await reportsAfter(house, "1h")).toEqual(sent);
  expect((await house.command("report.weekly")).done.total).toBe(0);
  expect(house.model.requests).toEqual([]);
});

test("its money is that of the week's own days", async () => {
  const house = await stewardHouse({ now: "2031-01-19T23:00:00+01:00", planned: true });
  await house.advance("90m");
  const [last, present] = [
    await house.command("report.weekly", { weeks_ago: 1 }),
    await house.command("report.weekly"),
  ];
  // 400 W at 0.30.
  expect(last.money).toMatchObject({ spent: 0.12, hours: 1 });
  expect(present.money).toMatchObject({ spent: 0.06, hours: 0.5 });
});

test("it counts a week of more requests than one page", async () => {
  const house = await stewardHouse({ now: SUNDAY });
  await Promise.all(
    Array.from({ length: 205 }, (_, index) => house.agent(`agent ${index}`).submit(plug("dryer", true))),
  );
  expect((await house.command("report.weekly")).asked.total).toBe(205);
});

test.each([{ weekly_report: false }, { model: undefined }])("with %o, none is sent", async (agent) => {
  expect(await reportsAfter(await stewardHouse({ now: SUNDAY, agent }), "24h")).toEqual([]);
});
