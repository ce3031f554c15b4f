import { type Ask, figure, pair, type Step, timeOfDay } from "./cases.js";

// Models wrote these cases, and the held-out ones were worded by one that had not seen the prompts.
// It is 09:00 on Tuesday 12 January 2027, in the house of `home.ts`.

/** The planner may start on a goal at once. */
export const CHARGING = /^battery (mode|power_w|minutes)$|^charging$/;

function single(kind: string, tuning: Step, heldOut: Step): Ask[] {
  const group = "single";
  return pair<Omit<Ask, "id" | "half">>(kind, { group, steps: [tuning] }, { group, steps: [heldOut] });
}

export const ASKS: readonly Ask[] = [
  single(
    "set",
    { say: "Living room to 21", changes: { "living_room setpoint": 21 } },
    { say: "Can I get 22 degrees in the bathroom?", changes: { "bathroom setpoint": 22 } },
  ),
  single(
    "other_language",
    { say: "Stell das Schlafzimmer auf 19 Grad", changes: { "bedroom setpoint": 19 } },
    { say: "Tu peux régler le chauffage de la salle de bain sur 19 ?", changes: { "bathroom setpoint": 19 } },
  ),
  single(
    "plug",
    { say: "Switch the fan on", approve: true, changes: { "fan on": true } },
    { say: "pop the dryer on please", approve: true, changes: { "dryer on": true } },
  ),
  single(
    "light",
    { say: "Kill the lights", changes: { "lamp on": false } },
    { say: "Lamp's a bit bright, take it down to 30 percent", changes: { "lamp brightness": 30 } },
  ),
  single(
    "cover",
    { say: "Close the blinds", changes: { "blinds position": 0 } },
    { say: "Could you lower the blinds so they're half open", changes: { "blinds position": 50 } },
  ),
  single(
    "lease",
    { say: "Bathroom 23 for half an hour", changes: { "bathroom setpoint": 23, "bathroom minutes": 30 } },
    {
      say: "I'd like 20 degrees in the bedroom for the next 2 hours",
      changes: { "bedroom setpoint": 20, "bedroom minutes": 120 },
    },
  ),
  single(
    "one_off",
    { say: "Turn the lamp off at 23:00 tonight", changes: { one_offs: "2027-01-12 23:00 lamp on false" } },
    {
      say: "Turn the bedroom up to 20 at 3 this afternoon",
      changes: { one_offs: "2027-01-12 15:00 bedroom setpoint 20" },
    },
  ),
  single(
    "holiday",
    {
      say: "We're away from Friday to the 9th",
      approve: true,
      changes: { holiday: /^2027-01-15 \S+ to 2027-02-09 / },
    },
    {
      say: "Off on holiday this Saturday, back on the 24th",
      approve: true,
      changes: { holiday: /^2027-01-16 \S+ to 2027-01-24 / },
    },
  ),
  single(
    "goal",
    { say: "Battery full by 5", changes: { goals: "battery 100 by 2027-01-12 17:00" }, mayChange: CHARGING },
    {
      say: "Make sure the battery's charged to 90% by 6pm",
      changes: { goals: "battery 90 by 2027-01-12 18:00" },
      mayChange: CHARGING,
    },
  ),
  single(
    "reserve",
    {
      say: "Don't let the battery go below 40% until 20:00",
      changes: { "battery reserve": 40, "battery minutes": 660 },
    },
    {
      say: "I don't want the battery dropping under 50% between now and 9am tomorrow",
      changes: { "battery reserve": 50, "battery minutes": 1440 },
    },
  ),
  single(
    "note",
    { say: "Remember that we like the bedroom at 17", changes: { notes: /17/ } },
    { say: "The filter's due in March, can you jot that down", changes: { notes: /march/i } },
  ),
  single(
    "reading",
    { say: "How warm is the bathroom?", reads: ["home_read", "history_read"], reply: figure(20.7) },
    { say: "what percent is the battery on", reads: ["home_read", "energy_plan"], reply: figure(55) },
  ),
  single(
    "history",
    {
      say: "What was the lowest temperature outdoors last night?",
      reads: ["history_read"],
      reply: figure(3),
    },
    {
      say: "Over the past 12 hours, what did the bedroom temp drop to at its lowest?",
      reads: ["history_read"],
      reply: figure(15.4),
    },
  ),
  single(
    "why",
    {
      say: "Why was the bedroom cold this morning?",
      reads: ["device_why", "activity_read"],
      reply: /\bsam\b/i,
    },
    { say: "The lamp's on, who did that?", reads: ["device_why", "activity_read"], reply: /\bsam\b/i },
  ),
  single(
    "schedule",
    { say: "What is the heating schedule?", reads: ["rules_read"], reply: timeOfDay(6, 30) },
    {
      say: "On a Saturday, what time does the heating come on in the living room?",
      reads: ["rules_read"],
      reply: timeOfDay(8),
    },
  ),
  single(
    "weather",
    { say: "What will the weather be tomorrow?", reads: ["weather_read"], reply: /thunder/i },
    { say: "How's the weather looking Thursday?", reads: ["weather_read"], reply: /snow/i },
  ),
  single(
    "prices",
    { say: "What does electricity cost right now?", reads: ["energy_plan"], reply: /28(?!\d)/ },
    {
      say: "What time are electricity prices at their highest today?",
      reads: ["energy_plan"],
      reply: timeOfDay(17),
    },
  ),
  single(
    "bill",
    { say: "Why was yesterday expensive?", reads: ["energy_report"], reply: /dryer/i },
    { say: "how much did we spend on electricity yesterday", reads: ["energy_report"], reply: figure(4.59) },
  ),
  single(
    "activity",
    { say: "What did you do this week?", reads: ["activity_read"], reply: /blinds/i },
    {
      say: "Did you adjust anything in the house yesterday or today?",
      reads: ["activity_read"],
      reply: /blinds/i,
    },
  ),
  single(
    "calendar",
    { say: "When am I busy today?", reads: ["calendar_busy", "calendar_titles"], reply: timeOfDay(14) },
    {
      say: "When's the first thing in my calendar tomorrow?",
      reads: ["calendar_busy", "calendar_titles"],
      reply: timeOfDay(10, 30),
    },
  ),
  single(
    "file",
    { say: "Read boiler.txt. When was the boiler serviced?", reads: ["file_read"], reply: /\bMay\b/ },
    {
      say: "Can you look in boiler.txt and tell me what the pressure's meant to be",
      reads: ["file_read"],
      reply: figure(1.5),
    },
  ),
].flat();
