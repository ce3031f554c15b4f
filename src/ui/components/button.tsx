import type { ComponentChildren, VNode } from "preact";
import { useTask } from "../link/hooks.js";
import { Icon, type IconName } from "./icon.js";

interface Looks {
  look?: "primary" | "danger" | "plain";
  icon?: IconName;
  /** Its name for a screen reader, where the visible words are missing or say too little. */
  label?: string;
  disabled?: boolean;
  /** What it acts on, where its words do not tell. The tap guard lets it settle again when this changes. */
  subject?: string;
  children?: ComponentChildren;
}

interface ButtonProps extends Looks {
  busy?: boolean;
  /** Every tap of a quick run counts, as on a stepper. Otherwise a double tap is one tap. */
  repeats?: boolean;
  /** Without it, the button submits its form. */
  onPress?: () => void;
}

export function Button(props: ButtonProps): VNode {
  const { look, icon, label, disabled, subject, busy, repeats, onPress, children } = props;
  return (
    <button
      type={onPress ? "button" : "submit"}
      class={children ? "button" : "button round"}
      data-look={look}
      data-subject={subject}
      data-repeats={repeats}
      aria-label={label}
      aria-busy={busy}
      disabled={disabled}
      onClick={onPress}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** A button that calls the daemon. It rests while it waits for the answer, and while the home is out of reach. */
export function CallButton({ onPress, disabled, ...looks }: Looks & { onPress(): Promise<unknown> }): VNode {
  const task = useTask();
  return (
    <Button
      {...looks}
      busy={task.busy}
      disabled={disabled || !task.ready}
      onPress={() => task.run(onPress)}
    />
  );
}
