import type { ComponentChildren, InputHTMLAttributes, VNode } from "preact";
import { useId } from "preact/hooks";
import { Row } from "./blocks.js";
import { Icon } from "./icon.js";

type Attributes = Pick<
  InputHTMLAttributes<HTMLInputElement>,
  "inputMode" | "autocomplete" | "placeholder" | "required" | "maxLength" | "min" | "max" | "step"
>;

interface FieldProps extends Attributes {
  label: string;
  type?: "text" | "number" | "time" | "date";
  value: string;
  onChange(value: string): void;
}

export function Field({ label, type = "text", onChange, ...attributes }: FieldProps): VNode {
  return (
    <label class="field">
      {label}
      <input
        type={type as "text"}
        autocomplete="off"
        {...attributes}
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
      />
    </label>
  );
}

interface ChoiceProps<Option extends string> {
  label: string;
  value: Option | undefined;
  /** Each value with its words. */
  options: readonly (readonly [Option, string])[];
  disabled?: boolean;
  onChange(value: Option): void;
}

export function Select<Option extends string>({
  label,
  value,
  options,
  disabled,
  onChange,
  hidesLabel,
}: ChoiceProps<Option> & { hidesLabel?: boolean }): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={hidesLabel ? "unseen" : undefined}>
        {label}
      </label>
      <select
        id={id}
        value={value}
        disabled={disabled}
        onChange={({ currentTarget }) => onChange(currentTarget.value as Option)}
      >
        {options.map(([option, words]) => (
          <option key={option} value={option}>
            {words}
          </option>
        ))}
      </select>
    </div>
  );
}

/** Buttons and not radios, so that an arrow key on its way past an option does not send it to the house. */
export function Segments<Option extends string>({
  label,
  value,
  options,
  disabled,
  onChange,
}: ChoiceProps<Option>): VNode {
  return (
    <fieldset class="segments" aria-label={label} disabled={disabled}>
      {options.map(([option, words]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {words}
        </button>
      ))}
    </fieldset>
  );
}

interface SwitchProps {
  label: string;
  on: boolean;
  busy?: boolean;
  disabled?: boolean;
  onChange(on: boolean): void;
}

export function Switch({ label, on, busy, disabled, onChange }: SwitchProps): VNode {
  return (
    <button
      type="button"
      role="switch"
      class="switch"
      aria-label={label}
      aria-checked={on}
      aria-busy={busy}
      disabled={disabled}
      onClick={() => onChange(!on)}
    />
  );
}

interface TickProps {
  title: string;
  detail?: string;
  on: boolean;
  onChange(on: boolean): void;
}

/** A row to choose. Beside a device's name, a switch would look as if it switched that device. */
export function TickRow({ title, detail, on, onChange }: TickProps): VNode {
  return (
    <label class="tappable">
      <Row title={title} detail={detail}>
        <span class="tick">
          <input
            type="checkbox"
            checked={on}
            onChange={({ currentTarget }) => onChange(currentTarget.checked)}
          />
          <Icon name="check" />
        </span>
      </Row>
    </label>
  );
}

interface FormProps {
  class?: string;
  onSubmit(): void;
  children: ComponentChildren;
}

export function Form({ class: className = "stack", onSubmit, children }: FormProps): VNode {
  return (
    <form
      class={className}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}
