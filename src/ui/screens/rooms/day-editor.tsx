import type { VNode } from "preact";
import type { Control } from "../../../model/api.js";
import { nearestAllowed } from "../../../model/rounding.js";
import { WEEKDAYS } from "../../../model/time-units.js";
import { Section } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { wording } from "../../words/wording.js";
import { DegreesStepper } from "./degrees-stepper.js";
import { type Changes, DAY_NAMES, type Day, freeTime, inOrder, type Slots } from "./week-draft.js";

const MOST_SLOTS = 12;
const DAY_SETS: readonly (readonly [string, readonly Day[]])[] = [
  ["Weekdays", WEEKDAYS.slice(0, 5)],
  ["Weekend", WEEKDAYS.slice(5)],
  ["Every day", WEEKDAYS],
];

interface DayProps {
  day: Day;
  slotsOf(day: Day): Slots;
  range: Control["params"][string] | undefined;
  /** For the first time of an empty day. */
  firstSetpoint: number;
  onChange(changes: Changes): void;
}

export function DayEditor({ day, slotsOf, range, firstSetpoint, onChange }: DayProps): VNode {
  const slots = slotsOf(day);
  const set = (changed: Slots): void => onChange({ [day]: changed });
  function add(): void {
    const time = freeTime(slots);
    const before = inOrder(slots).findLast(([other]) => other < time) ?? inOrder(slots).at(-1);
    set(inOrder([...slots, [time, before?.[1] ?? nearestAllowed(firstSetpoint, range ?? {})]]));
  }
  const isLike = (other: Day): boolean => String(inOrder(slotsOf(other))) === String(inOrder(slots));
  const copyButton = (words: string, days: readonly Day[]): VNode => (
    <Button
      key={words}
      label={`Copy to ${words}`}
      icon={days.every(isLike) ? "check" : undefined}
      disabled={days.every(isLike)}
      onPress={() => onChange(Object.fromEntries(days.map((other) => [other, inOrder(slots)])))}
    >
      {words}
    </Button>
  );
  return (
    <div class="stack">
      <Section title={DAY_NAMES[day]}>
        <ul class="card list">
          {slots.map(([time, setpoint], index) => (
            <li key={index} class="slot">
              <span class="field">
                <input
                  type="time"
                  aria-label={`Time ${index + 1}`}
                  value={time}
                  onChange={({ currentTarget }) => set(slots.with(index, [currentTarget.value, setpoint]))}
                />
              </span>
              <DegreesStepper
                label={`the temperature from ${wording.timeOfDay(time)}`}
                value={setpoint}
                range={range}
                onChange={(value) => set(slots.with(index, [time, value]))}
              />
              <Button
                look="plain"
                icon="cross"
                label={`Remove ${wording.timeOfDay(time)}`}
                onPress={() => set(slots.toSpliced(index, 1))}
              />
            </li>
          ))}
          <li>
            <Button look="plain" icon="plus" disabled={slots.length >= MOST_SLOTS} onPress={add}>
              Add a time
            </Button>
          </li>
        </ul>
        <small>Each temperature lasts until the next time, also overnight.</small>
      </Section>
      <Section title={`Copy ${DAY_NAMES[day]} to`}>
        <div class="day-buttons sets">{DAY_SETS.map(([words, days]) => copyButton(words, days))}</div>
        <div class="day-buttons">
          {WEEKDAYS.filter((other) => other !== day).map((other) =>
            copyButton(DAY_NAMES[other].slice(0, 3), [other]),
          )}
        </div>
      </Section>
    </div>
  );
}
