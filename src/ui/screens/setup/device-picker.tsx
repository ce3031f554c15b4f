import type { VNode } from "preact";
import type { Device } from "../../../model/device.js";
import { Section } from "../../components/blocks.js";
import { TickRow } from "../../components/fields.js";
import { summaryWords } from "../../words/devices.js";
import { wording } from "../../words/wording.js";

interface PickerProps {
  title: string;
  hint: string;
  devices: readonly Device[];
  chosen: readonly string[];
  /** The newest choice is the last. */
  onChange(chosen: string[]): void;
}

/** Each device shows what it reads now, by which a person can tell which one it is. */
export function DevicePicker({ title, hint, devices, chosen, onChange }: PickerProps): VNode | null {
  if (devices.length === 0) return null;
  return (
    <Section title={title}>
      <fieldset class="card list" aria-label={title}>
        {devices.map((device) => (
          <TickRow
            key={device.id}
            title={wording.device(device.id)}
            detail={summaryWords(device)}
            on={chosen.includes(device.id)}
            onChange={(on) => onChange(on ? [...chosen, device.id] : chosen.filter((id) => id !== device.id))}
          />
        ))}
      </fieldset>
      <small>{hint}</small>
    </Section>
  );
}
