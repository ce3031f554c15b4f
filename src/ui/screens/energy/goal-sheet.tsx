import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ActionRequest } from "../../../model/action.js";
import type { Device } from "../../../model/device.js";
import { toCelsius } from "../../../model/rounding.js";
import { ask } from "../../acts/ask.js";
import { Button } from "../../components/button.js";
import { Field, Form, Select } from "../../components/fields.js";
import { Sheet } from "../../components/sheet.js";
import { useTask } from "../../link/hooks.js";
import { closeSheet } from "../../state/overlays.js";
import { wording } from "../../words/wording.js";

interface Aim {
  label: string;
  usual: number;
  request(amount: number, by: string): ActionRequest;
}

function aimFor({ id: device, kind }: Device): Aim {
  if (kind === "battery") {
    return {
      label: "Charge level (%)",
      usual: 80,
      request: (soc, by) => ({ action: "goal.battery", params: { soc, by } }),
    };
  }
  if (kind === "plug") {
    return {
      label: "Hours to run",
      usual: 3,
      request: (hours, by) => ({ action: "goal.plug", params: { device, duration: `${hours}h`, by } }),
    };
  }
  const fahrenheit = wording.showsFahrenheit("°C");
  return {
    label: `Temperature (${fahrenheit ? "°F" : "°C"})`,
    usual: fahrenheit ? 70 : 21,
    request: (degrees, by) => ({
      action: "goal.room",
      params: { device, temperature: fahrenheit ? toCelsius(degrees) : degrees, by },
    }),
  };
}

export function GoalSheet({ devices }: { devices: readonly Device[] }): VNode | null {
  const task = useTask();
  const [id, setId] = useState<string>();
  const [typed, setTyped] = useState<string>();
  const [by, setBy] = useState("07:00");
  const device = devices.find((candidate) => candidate.id === id) ?? devices[0];
  if (!device) return null;
  const aim = aimFor(device);
  const amount = typed ?? String(aim.usual);

  async function save(): Promise<void> {
    const { outcome } = await ask(aim.request(Number(amount), by));
    if (outcome === "executed") closeSheet();
  }

  return (
    <Sheet title="Add a goal">
      <Form onSubmit={() => task.run(save)}>
        <Select
          label="Device"
          value={device.id}
          options={devices.map((option) => [option.id, wording.device(option.id)])}
          onChange={(chosen) => {
            setId(chosen);
            setTyped(undefined);
          }}
        />
        <Field
          label={aim.label}
          type="number"
          min={0}
          step="any"
          required
          value={amount}
          onChange={setTyped}
        />
        <Field label="By (your home’s time)" type="time" required value={by} onChange={setBy} />
        <Button look="primary" busy={task.busy} disabled={!task.ready}>
          Set the goal
        </Button>
      </Form>
    </Sheet>
  );
}
