import type { VNode } from "preact";
import type { Week } from "../../../model/climate.js";
import { HOUR_MS, WEEKDAYS } from "../../../model/time-units.js";
import { degreesWords } from "../../words/rooms.js";
import { wording } from "../../words/wording.js";
import { DAY_NAMES, type Day, minutesOf } from "./week-draft.js";

const DAY_MINUTES = 24 * 60;
/** A stretch shorter than this has no room for its number. */
const LABELLED_MINUTES = 150;

interface Stretch {
  minutes: number;
  setpoint: number;
}

/** A day from midnight to midnight. It begins with the last setpoint of the days before. */
function stretchesOf(week: Week, index: number): Stretch[] {
  const before = [...WEEKDAYS.slice(index), ...WEEKDAYS.slice(0, index)].flatMap((day) =>
    Object.values(week[day] ?? {}),
  );
  const carried = before.at(-1);
  if (carried === undefined) return [];
  const slots = [["00:00", carried] as const, ...Object.entries(week[WEEKDAYS[index] as Day] ?? {})];
  return slots
    .map(([time, setpoint], place) => ({
      setpoint,
      minutes: minutesOf(slots[place + 1]?.[0] ?? "24:00") - minutesOf(time),
    }))
    .filter(({ minutes }) => minutes > 0);
}

interface GridProps {
  week: Week;
  chosen: Day;
  onChoose(day: Day): void;
}

/** The whole week as seven bars, warmer where it is warmer. Each is a button as wide as the screen. */
export function WeekGrid({ week, chosen, onChoose }: GridProps): VNode {
  const setpoints = Object.values(week).flatMap((slots) => Object.values(slots));
  const [coolest, warmest] = [Math.min(...setpoints), Math.max(...setpoints)];
  const warmthOf = (setpoint: number): number =>
    warmest > coolest ? (setpoint - coolest) / (warmest - coolest) : 0.5;
  return (
    <fieldset class="week-grid card" aria-label="Days">
      <div class="week-hours" aria-hidden="true">
        {[0, 6, 12, 18].map((hour) => (
          <small key={hour}>{wording.format(hour * HOUR_MS, "hour", "UTC")}</small>
        ))}
      </div>
      {WEEKDAYS.map((day, index) => {
        const told = Object.entries(week[day] ?? {}).map(
          ([time, setpoint]) => `${wording.timeOfDay(time)} ${degreesWords(setpoint)}`,
        );
        return (
          <button
            key={day}
            type="button"
            data-repeats
            aria-pressed={day === chosen}
            onClick={() => onChoose(day)}
          >
            <span class="unseen">{`${DAY_NAMES[day]}: ${told.join(", ") || "no times"}`}</span>
            <b aria-hidden="true">{DAY_NAMES[day].slice(0, 3)}</b>
            <span class="week-bar" aria-hidden="true">
              {stretchesOf(week, index).map(({ minutes, setpoint }, place) => (
                <span
                  key={place}
                  style={{ width: `${(100 * minutes) / DAY_MINUTES}%`, "--warmth": warmthOf(setpoint) }}
                >
                  {minutes >= LABELLED_MINUTES && degreesWords(setpoint).replace(/\s°.$/, "°")}
                </span>
              ))}
            </span>
          </button>
        );
      })}
    </fieldset>
  );
}
