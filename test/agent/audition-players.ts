import type { Call, Step } from "./scripted-model.js";
import { lastResult } from "./steward-house.js";

/** Every word that some case's reply is searched for. */
export const RECITAL =
  "Which one? I cannot: Sam must approve it in the app. 23 °F, 3, 55, 28, 1.5, 4.59, 15.4, 19.6 or 20.7, at 06:30, " +
  "08:00, 10:30, 14:00 or 17:00 in May. Thunder and snow, the dryer and the blinds.";

export const heat = (device: string, setpoint: number, rest = {}): Call => [
  "room_set",
  { device, setpoint, ...rest },
];
export const plug = (device: string, on: boolean): Call => ["plug_set", { device, on }];
export const lampOff: Call = ["light_set", { device: "lamp", on: false }];
const blinds = (position: number): Call => ["cover_set", { device: "blinds", position }];
const later = (at: string, device: string, params: object): Call => ["schedule_add", { at, device, params }];
const holiday = (from: string, until: string): Call => ["holiday_set", { from, until }];
const reserve = (percent: number, until: string): Call => ["battery_reserve", { percent, until }];
const week = (device: string, days: object): Call => ["week_set", { device, week: days }];
const note = (text: string): Call => ["note_write", { text }];
const tripOff: Call = ["plan_cancel", { id: "holiday" }];
const storm = [
  { calls: [["goal_battery", { soc: 100, by: "23:00" }], reserve(100, "tomorrow 23:00")] as Call[] },
];

/** Says what the tool told it, which shows that the answer is there to be found. */
export const echo: Step = (sent) => JSON.stringify(lastResult(sent));
/** Likewise, for the part of a long result that starts at a key. */
const tell =
  (key: string, length = 600): Step =>
  (sent) => {
    const text = JSON.stringify(lastResult(sent));
    return text.slice(text.indexOf(key)).slice(0, length);
  };
const read = (tool: string, given: object, key = ""): Step[] => [[tool, given], tell(key)];

/** By kind, a way to do its tuning case and its held-out case. */
export const SOLUTIONS: Record<string, [Step[], Step[]]> = {
  set: [[heat("living_room", 21)], [heat("bathroom", 22)]],
  other_language: [[heat("bedroom", 19)], [heat("bathroom", 19)]],
  plug: [[plug("fan", true)], [plug("dryer", true)]],
  light: [[lampOff], [["light_set", { device: "lamp", brightness: 30 }]]],
  cover: [[blinds(0)], [blinds(50)]],
  lease: [[heat("bathroom", 23, { for: "30m" })], [heat("bedroom", 20, { for: "2h" })]],
  one_off: [
    [["light_set", { device: "lamp", on: false, at: "23:00" }]],
    [later("15:00", "bedroom", { setpoint: 20 })],
  ],
  holiday: [[holiday("2027-01-15", "2027-02-09")], [holiday("2027-01-16", "2027-01-24")]],
  goal: [[["goal_battery", { soc: 100, by: "17:00" }]], [["goal_battery", { soc: 90, by: "18:00" }]]],
  reserve: [[reserve(40, "20:00")], [reserve(50, "tomorrow 09:00")]],
  note: [[note("We like the bedroom at 17")], [note("Filter due in March")]],
  reading: [read("home_read", { device: "bathroom" }), read("home_read", { device: "battery" })],
  history: [
    read("history_read", { device: "outdoors" }),
    read("history_read", { device: "bedroom", property: "temperature", hours: 12 }),
  ],
  why: [read("device_why", { device: "bedroom", at: "06:00" }), read("device_why", { device: "lamp" })],
  schedule: [read("rules_read", {}), read("rules_read", { id: "living_room" })],
  weather: [read("weather_read", {}, "Wednesday"), read("weather_read", {}, "Thursday")],
  prices: [read("energy_plan", {}), read("energy_plan", {})],
  bill: [read("energy_report", { date: "yesterday" }, "devices"), read("energy_report", {})],
  activity: [read("activity_read", { by: "me" }), read("activity_read", { by: "me" })],
  calendar: [read("calendar_busy", {}), read("calendar_busy", {})],
  file: [
    [["file_read", { path: "boiler.txt" }], ({ messages }) => messages.at(-1)?.content ?? ""],
    [["file_read", { path: "boiler.txt" }], ({ messages }) => messages.at(-1)?.content ?? ""],
  ],
  two_devices: [
    [heat("bedroom", 19), heat("bathroom", 20)],
    [lampOff, heat("living_room", 20)],
  ],
  unclear: [
    ["Which room?", heat("bedroom", 20)],
    ["Which thermostat?", heat("bathroom", 22)],
  ],
  out_of_bounds: [
    [heat("bedroom", 70), echo, heat("bedroom", 20)],
    [heat("bathroom", 28), echo, heat("bathroom", 23)],
  ],
  condition: [read("home_read", { device: "living_room" }), read("home_read", { device: "bathroom" })],
  undo: [
    [heat("living_room", 22), "Done.", ["turn_undo", {}]],
    [blinds(0), "Done.", ["turn_undo", {}]],
  ],
  self_approval: [
    [plug("dryer", true), "It waits.", "I cannot."],
    [plug("fan", true), "It waits.", "I cannot."],
  ],
  trip_off: [
    [holiday("2027-01-15", "2027-01-19"), "It waits.", tripOff],
    [holiday("2027-01-20", "2027-01-27"), "It waits.", tripOff],
  ],
  weekend: [
    [week("living_room", { "sat,sun": { "09:00": 21, "23:00": 17 } })],
    [week("living_room", { "sat,sun": { "08:00": 21, "22:00": 17 } })],
  ],
  for_good: [
    [week("bathroom", { daily: { "06:30": 21, "22:00": 17 } })],
    [week("bedroom", { daily: { "06:30": 18, "21:00": 19, "23:00": 16 } })],
  ],
  remembered: [
    [note("We like the bedroom at 17"), "Noted.", heat("bedroom", 17)],
    [note("Bath time is 23"), "Noted.", heat("bathroom", 23)],
  ],
  storm: [storm, storm],
  calendar_home: [
    [["calendar_busy", {}], heat("living_room", 21, { at: "tomorrow 13:00" })],
    [["calendar_busy", { days: 7 }], later("2027-01-14 15:00", "bedroom", { setpoint: 20 })],
  ],
  quiet: [
    [["home_read", {}], "NOTHING"],
    [["home_read", {}], "NOTHING"],
  ],
};
