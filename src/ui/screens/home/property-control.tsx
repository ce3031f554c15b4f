import type { VNode } from "preact";
import type { Control } from "../../../model/api.js";
import type { Device } from "../../../model/device.js";
import type { Property, Value } from "../../../model/kinds.js";
import { ask } from "../../acts/ask.js";
import { Button } from "../../components/button.js";
import { Segments, Select, Switch } from "../../components/fields.js";
import { useLive, useTask } from "../../link/hooks.js";
import { deviceName } from "../../words/requests.js";
import { labelOf, nameWords, showsFahrenheit, valueWords } from "../../words/values.js";
import { stepFrom } from "./steps.js";
import { useDraft } from "./use-draft.js";

const MOST_SEGMENTS = 4;

interface ControlProps {
  device: Device;
  control: Control;
  name: string;
}

interface InputProps extends ControlProps {
  property: Property;
  label: string;
  send(value: Value): Promise<unknown>;
}

/** The control that suits a property's type. It shows what the device has reported, never what was only asked. */
export function PropertyControl(props: ControlProps): VNode | null {
  const { device, control, name } = props;
  const property = control.params[name];
  if (!property) return null;
  const isOnlyName = name === "on" || name === "value";
  const label = isOnlyName
    ? deviceName(device.id)
    : `${deviceName(device.id)} ${labelOf(name, device).toLowerCase()}`;
  const send = (value: Value): Promise<unknown> =>
    ask({ action: control.action, device: device.id, params: { [name]: value } });
  const Input = property.type === "number" ? NumberInput : ChoiceInput;
  return <Input {...props} property={property} label={label} send={send} />;
}

function ChoiceInput({ device, name, property, label, send }: InputProps): VNode {
  const task = useTask();
  const shared = {
    label,
    disabled: !task.ready || !device.available,
    onChange: (value: Value) => task.run(() => send(value)),
  };
  const value = device.state[name];
  if (property.type === "boolean") return <Switch {...shared} on={value === true} busy={task.busy} />;
  const options = (property.values ?? []).map((option) => [option, nameWords(option)] as const);
  const Choice = options.length > MOST_SEGMENTS ? Select : Segments;
  return <Choice {...shared} value={value as string | undefined} options={options} />;
}

function NumberInput({ device, name, property, label, send }: InputProps): VNode {
  const [draft, setDraft] = useDraft(send);
  const disabled = !useLive() || !device.available;
  const value = draft ?? (device.state[name] as number | undefined);
  const words = valueWords(device, name, value);
  const shown = <output aria-busy={draft !== undefined}>{words}</output>;

  if (property.unit === "%") {
    const { min = 0, max = 100 } = property;
    return (
      <div class="slider">
        <input
          type="range"
          aria-label={label}
          aria-valuetext={words}
          min={min}
          max={max}
          step={property.step}
          value={value}
          disabled={disabled}
          style={{ "--filled": `${(100 * ((value ?? min) - min)) / (max - min)}%` }}
          onInput={({ currentTarget }) => setDraft(currentTarget.valueAsNumber)}
        />
        {shown}
      </div>
    );
  }

  const stepButton = (direction: 1 | -1): VNode => {
    const next = stepFrom(value ?? property.min ?? 0, direction, property, showsFahrenheit(property.unit));
    return (
      <Button
        icon={direction > 0 ? "plus" : "minus"}
        label={`${direction > 0 ? "Raise" : "Lower"} ${label}`}
        disabled={disabled || next === undefined}
        onPress={() => next !== undefined && setDraft(next)}
      />
    );
  };
  return (
    <fieldset class="stepper" aria-label={label}>
      {stepButton(-1)}
      {shown}
      {stepButton(1)}
    </fieldset>
  );
}
