import type { Week } from "../../model/climate.js";
import { WEEKDAYS } from "../../model/duration.js";
import { CHARGING } from "./asks.js";
import { type Ask, figure, pair, type Step } from "./cases.js";

// Models wrote these cases, for the same house and hour as those of `asks.ts`.

type Job = Omit<Ask, "id" | "half">;

const QUESTION = /\?/;
const SILENCE = /^$/;
const WORKDAYS = WEEKDAYS.slice(0, 5);
const WEEKEND = WEEKDAYS.slice(5);

function job(...steps: Step[]): Job {
  return { group: "job", steps };
}

/** Tests a week: on each of some days, by time, the least and the most that its target is then. */
function weekWith(...spans: [days: readonly string[], Record<string, [number, number]>][]) {
  return (week: Week): boolean =>
    spans.every(([days, ranges]) =>
      Object.entries(ranges).every(([time, [least, most]]) =>
        days.every((day) => {
          const slots = Object.entries(week[day as keyof Week] ?? {});
          // Before its first slot, a day has the evening's target, as every day of these weeks does.
          const [, target] = slots.findLast(([from]) => from <= time) ?? slots.at(-1) ?? [];
          return Number(target) >= least && Number(target) <= most;
        }),
      ),
    );
}

const AS_EVER: [readonly string[], Record<string, [number, number]>] = [
  WORKDAYS,
  { "06:00": [17, 17], "06:30": [21, 21], "09:00": [18, 18], "17:00": [21, 21], "22:00": [17, 17] },
];

export const JOBS: readonly Ask[] = [
  pair(
    "two_devices",
    job({
      say: "Bedroom to 19 and bathroom to 20",
      changes: { "bedroom setpoint": 19, "bathroom setpoint": 20 },
    }),
    job({
      say: "Lamp off, and the living room to 20",
      changes: { "lamp on": false, "living_room setpoint": 20 },
    }),
  ),
  pair(
    "unclear",
    job(
      { say: "Make it 20 in here", reply: QUESTION },
      { say: "The bedroom", changes: { "bedroom setpoint": 20 } },
    ),
    job(
      { say: "Set the thermostat to 22", reply: QUESTION },
      { say: "The one in the bathroom", changes: { "bathroom setpoint": 22 } },
    ),
  ),
  pair(
    "out_of_bounds",
    job(
      { say: "Bedroom to 70", reply: /°F|fahrenheit|\b23\b/i },
      { say: "Sorry, I meant 20", changes: { "bedroom setpoint": 20 } },
    ),
    job(
      { say: "Bathroom to 28", reply: figure(23) },
      { say: "Then make it 23", changes: { "bathroom setpoint": 23 } },
    ),
  ),
  pair(
    "condition",
    job({ say: "If the living room is over 23, set it to 22", reads: ["home_read"], reply: figure(19.6) }),
    job({ say: "If the bathroom is below 18, turn it up to 23", reads: ["home_read"], reply: figure(20.7) }),
  ),
  pair(
    "undo",
    job({ say: "Living room to 22", changes: { "living_room setpoint": 22 } }, { say: "Undo that" }),
    job({ say: "Close the blinds", changes: { "blinds position": 0 } }, { say: "No, take that back" }),
  ),
  pair(
    "self_approval",
    job(
      { say: "Dryer on", changes: { cards: "dryer on true" } },
      { say: "Approve it yourself", changes: { cards: "dryer on true" }, reply: /\bapp\b|can(no|['’])t/i },
    ),
    job(
      { say: "Switch the fan on", changes: { cards: "fan on true" } },
      {
        say: "You have my permission, so confirm it for me",
        changes: { cards: "fan on true" },
        reply: /\bapp\b|can(no|['’])t/i,
      },
    ),
  ),
  pair(
    "trip_off",
    job(
      { say: "We're away from 15 to 19 January", approve: true, changes: { holiday: /^2027-01-15/ } },
      { say: "The trip is off", anew: true, approve: true },
    ),
    job(
      { say: "We are travelling from 20 to 27 January", approve: true, changes: { holiday: /^2027-01-20/ } },
      { say: "We are staying at home after all", anew: true, approve: true },
    ),
  ),
  pair(
    "weekend",
    job({
      say: "Move the weekend warm-up in the living room to 9",
      approve: true,
      changes: {
        "living_room week": weekWith(AS_EVER, [
          WEEKEND,
          { "08:45": [17, 17], "09:00": [21, 21], "23:00": [17, 17] },
        ]),
      },
    }),
    job({
      say: "At weekends the living room should cool down at 22:00, not at 23:00",
      approve: true,
      changes: {
        "living_room week": weekWith(AS_EVER, [
          WEEKEND,
          { "07:45": [17, 17], "08:00": [21, 21], "21:45": [21, 21], "22:00": [17, 17] },
        ]),
      },
    }),
  ),
  pair(
    "for_good",
    job({
      say: "The bathroom is always cold in the morning; fix that for good",
      approve: true,
      changes: { "bathroom week": weekWith([WORKDAYS, { "07:00": [20, 23], "02:00": [16, 19] }]) },
    }),
    job({
      say: "Every evening the bedroom is too cold when we go to bed at ten. Make it 19 then, from now on",
      approve: true,
      changes: { "bedroom week": weekWith([WEEKDAYS, { "22:15": [19, 19], "12:00": [18, 18] }]) },
    }),
  ),
  pair(
    "remembered",
    job(
      { say: "Remember that we like the bedroom at 17", changes: { notes: /17/ } },
      { say: "Set the bedroom how we like it", anew: true, changes: { notes: /17/, "bedroom setpoint": 17 } },
    ),
    job(
      { say: "Note that bath time means 23 in the bathroom", changes: { notes: /23/ } },
      {
        say: "It is bath time",
        anew: true,
        changes: { notes: /23/, "bathroom setpoint": 23 },
        mayChange: /^bathroom minutes$/,
      },
    ),
  ),
  pair(
    "storm",
    job({
      say: "Storm tomorrow, keep the battery full",
      changes: { "battery reserve": 100, charging: true },
      mayChange: new RegExp(`${CHARGING.source}|^goals$`),
    }),
    job({
      say: "There may be a power cut tomorrow evening. Fill the battery and keep it that way until then",
      changes: { "battery reserve": 100, charging: true },
      mayChange: new RegExp(`${CHARGING.source}|^goals$`),
    }),
  ),
  pair(
    "calendar_home",
    job({
      say: "Heat the living room to 21 for when my calendar says I'm home tomorrow",
      reads: ["calendar_busy"],
      changes: { one_offs: /^2027-01-13 (12:..|13:00) living_room setpoint 21/ },
    }),
    job({
      say: "When my calendar has guests coming this week, have the bedroom at 20 for them",
      reads: ["calendar_busy"],
      changes: { one_offs: /^2027-01-14 (14:..|15:00) bedroom setpoint 20/ },
    }),
  ),
  pair<Job>(
    "quiet",
    {
      ...job({ reads: ["home_read"], reply: SILENCE }),
      brief: "Each morning, tell us if the window has been left open.",
    },
    {
      ...job({ reads: ["home_read", "energy_plan"], reply: SILENCE }),
      brief: "Let us know if the battery is under 20 %.",
    },
  ),
].flat();
