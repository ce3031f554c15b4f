import type { VNode } from "preact";
import type { Control } from "../../../model/api.js";
import type { Device } from "../../../model/device.js";
import { KINDS } from "../../../model/kinds/index.js";
import type { Value } from "../../../model/property.js";
import { nearestAllowed } from "../../../model/rounding.js";
import { labelOf, nameWords } from "../../../model/words/names.js";
import { tapValue, useDraft } from "../../acts/tap-runs.js";
import { Button } from "../../components/button.js";
import { Segments, Select, Switch } from "../../components/fields.js";
import { Slider } from "../../components/slider.js";
import { useLive } from "../../link/hooks.js";
import { wording } from "../../words/wording.js";
import { stepFrom } from "./steps.js";

const MOST_SEGMENTS = 4;

interface ControlProps {
  device: Device;
  control: Control;
  name: string;
}

interface InputProps extends ControlProps {
  property: Control["params"][string];
  label: string;
  /** The value that has been tapped and not yet answered for. */
  draft: Value | undefined;
  disabled: boolean;
  send(value: Value): void;
}

/** The control that suits a property's type. It shows what the device has reported, never what was only asked. */
export function PropertyControl(props: ControlProps): VNode | null {
  const { device, control, name } = props;
  const property = control.params[name];
  const setting = { action: control.action, device: device.id, name };
  const draft = useDraft(setting);
  const disabled = !useLive() || !device.available;
  if (!property) return null;
  const isOnlyName = name === "on" || name === "value";
  const label = isOnlyName
    ? wording.device(device.id)
    : `${wording.device(device.id)} ${labelOf(name, device).toLowerCase()}`;
  const send = (value: Value): void => tapValue(setting, value);
  const Input = property.type === "number" ? NumberInput : ChoiceInput;
  return <Input {...props} property={property} label={label} draft={draft} disabled={disabled} send={send} />;
}

function ChoiceInput({ device, name, property, label, draft, disabled, send }: InputProps): VNode {
  const busy = draft !== undefined;
  const shared = { label, disabled: disabled || busy, onChange: send };
  const value = device.state[name];
  if (property.type === "boolean") {
    const isBarred = property.enum?.includes(value !== true) === false;
    return <Switch {...shared} disabled={shared.disabled || isBarred} on={value === true} busy={busy} />;
  }
  const options = (property.values ?? []).map((option) => [option, nameWords(option)] as const);
  const present = value as string | undefined;
  if (options.length <= MOST_SEGMENTS) return <Segments {...shared} value={present} options={options} />;
  // A list always shows a choice, so it needs an entry for a value that is unknown or cannot be chosen.
  if (!property.values?.includes(present ?? ""))
    options.unshift([present ?? "", wording.value(device, name, value)]);
  return <Select {...shared} value={present ?? ""} options={options} hidesLabel />;
}

function NumberInput({ device, name, property, label, draft, disabled, send }: InputProps): VNode {
  const value = (draft ?? device.state[name]) as number | undefined;
  const words = (shown: number | undefined): string => wording.value(device, name, shown);
  const busy = draft !== undefined;

  if (property.unit === "%" && !property.enum) {
    const { min = 0, max = 100, step } = property;
    return <Slider {...{ label, value, min, max, step, busy, disabled, words }} onChange={send} />;
  }

  const stepButton = (direction: 1 | -1): VNode => {
    // With no value to step from, a target starts at the temperature that the device measures.
    const start = (property.unit === "°C" && device.state.temperature) || (property.min ?? 0);
    const next =
      value === undefined
        ? nearestAllowed(Number(start), property)
        : stepFrom(value, direction, property, wording.showsFahrenheit(property.unit));
    const conflict = KINDS[device.kind].conflict?.({ [name]: next }, device.state);
    return (
      <Button
        repeats
        icon={direction > 0 ? "plus" : "minus"}
        label={`${direction > 0 ? "Raise" : "Lower"} ${label}`}
        disabled={disabled || next === undefined || conflict !== undefined}
        onPress={() => next !== undefined && send(next)}
      />
    );
  };
  return (
    <fieldset class="stepper" aria-label={label}>
      {stepButton(-1)}
      <output aria-busy={busy}>{words(value)}</output>
      {stepButton(1)}
    </fieldset>
  );
}
