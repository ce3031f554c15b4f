import { expect, test } from "vitest";
import { agentHouse, verdicts, warm } from "./house.js";
import { serve } from "./scripted-model.js";

const event = (...lines: string[]) => ["BEGIN:VEVENT", `UID:${lines.join()}`, ...lines, "END:VEVENT"];
const calendar = (...events: string[][]) =>
  ["BEGIN:VCALENDAR", "VERSION:2.0", ...events.flat(), "END:VCALENDAR"].join("\r\n");
const DENTIST = calendar(event("DTSTART:20310114T130000Z", "DTEND:20310114T140000Z", "SUMMARY:Dentist"));
const DENTIST_TIME = { from: "2031-01-14 14:00", to: "2031-01-14 15:00" };

async function busyIn(text: string, { days = 2, now = undefined as string | undefined } = {}) {
  const house = await agentHouse({ now, agent: { calendar: "./home.ics" }, files: { "home.ics": text } });
  await house.say([["calendar_busy", { days }]]);
  return { house, answer: house.model.results()[0].untrusted_data };
}

test("busy times keep the agent's autonomy, and titles end it", async () => {
  const url = await serve((_request, response) => response.end(DENTIST));
  const house = await agentHouse({ agent: { calendar: `${url}/private-address.ics` } });
  const turn = await house.say([["calendar_busy", {}], warm(20), ["calendar_titles", {}], warm(21)]);
  expect(verdicts(turn)).toEqual(["executed/ok", "proposed/trust"]);
  const [busy, , titles] = house.model.results();
  expect(busy).toEqual({ untrusted_data: { busy: [DENTIST_TIME], known_until: "2031-01-16 00:00" } });
  expect(titles.untrusted_text.events).toEqual([{ ...DENTIST_TIME, title: "Dentist" }]);
  expect(house.model.seen()).not.toContain("private-address");
});

test("repeats keep their local time across a change of clocks, and skip what is excepted, cancelled or free", async () => {
  const text = calendar(
    event(
      "DTSTART;TZID=Europe/Berlin:20310303T090000",
      "DURATION:PT1H",
      "RRULE:FREQ=DAILY",
      "EXDATE;TZID=Europe/Berlin:20310330T090000",
    ),
    event("DTSTART:20310329T120000Z", "DURATION:PT1H", "STATUS:CANCELLED"),
    event("DTSTART:20310329T140000Z", "DURATION:PT1H", "TRANSP:TRANSPARENT"),
    event("DTSTART;VALUE=DATE:20310330", "DTEND;VALUE=DATE:20310331"),
    event("DTSTART:20310331T180000", "DTEND:20310331T190000"),
  );
  expect((await busyIn(text, { days: 3, now: "2031-03-29T07:00:00+01:00" })).answer.busy).toEqual([
    { from: "2031-03-29 09:00", to: "2031-03-29 10:00" },
    { from: "2031-03-30 00:00", to: "2031-03-31 00:00" },
    { from: "2031-03-31 09:00", to: "2031-03-31 10:00" },
    { from: "2031-03-31 18:00", to: "2031-03-31 19:00" },
  ]);
});

test("a byte order mark and bare line feeds make no difference", async () => {
  expect((await busyIn(`\ufeff${DENTIST.replaceAll("\r", "")}\n`)).answer.busy).toEqual([DENTIST_TIME]);
});

const repeating = (rule: string) =>
  calendar(event("DTSTART:20310101T000000Z", "DURATION:PT1M", `RRULE:${rule}`));
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index).join();

test.each([
  ["a sign-in page", "<html>Sign in</html>", /not an ICS calendar/],
  ["a download that broke off", DENTIST.slice(0, -30), /cut off/],
  ["a huge file", DENTIST + " ".repeat(5 * 2 ** 20), /larger than 4 MiB/],
  ["an event every second", repeating("FREQ=SECONDLY"), /more often than/],
  [
    "the same by another spelling",
    repeating(`FREQ=HOURLY;BYMINUTE=${upTo(60)};BYSECOND=${upTo(60)}`),
    /more often than/,
  ],
])("%s is no free day: the model hears that it failed, and the log says why", async (_name, text, why) => {
  const { house, answer } = await busyIn(text);
  expect(answer).toMatchObject({ outcome: "failed" });
  expect(house.logged).toContainEqual({ level: "warn", text: expect.stringMatching(why) });
});
