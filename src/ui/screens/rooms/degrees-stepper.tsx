import type { VNode } from "preact";
import type { Control } from "../../../model/api.js";
import { degrees } from "../../../model/kinds/thermostat.js";
import { Button } from "../../components/button.js";
import { degreesWords } from "../../words/rooms.js";
import { wording } from "../../words/wording.js";
import { stepFrom } from "../home/steps.js";

interface StepperProps {
  label: string;
  value: number;
  range?: Control["params"][string];
  onChange(value: number): void;
}

/** A temperature in a form. Unlike a device's control, it sends nothing. */
export function DegreesStepper({ label, value, range = degrees, onChange }: StepperProps): VNode {
  const stepButton = (direction: 1 | -1): VNode => {
    const next = stepFrom(value, direction, range, wording.showsFahrenheit("°C"));
    return (
      <Button
        repeats
        icon={direction > 0 ? "plus" : "minus"}
        label={`${direction > 0 ? "Raise" : "Lower"} ${label}`}
        disabled={next === undefined}
        onPress={() => next !== undefined && onChange(next)}
      />
    );
  };
  return (
    <fieldset class="stepper" aria-label={label}>
      {stepButton(-1)}
      <output>{degreesWords(value)}</output>
      {stepButton(1)}
    </fieldset>
  );
}
