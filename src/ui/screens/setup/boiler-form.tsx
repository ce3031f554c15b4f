import type { VNode } from "preact";
import type { HeatSourceChoice } from "../../../model/setup.js";
import { Empty, Note, Section } from "../../components/blocks.js";
import { Segments } from "../../components/fields.js";
import { confirmFirst } from "../../components/sheet.js";
import { call } from "../../link/link.js";
import { useHouse } from "../../state/house.js";
import { wording } from "../../words/wording.js";
import { SETUP } from "./addresses.js";
import { DevicePicker } from "./device-picker.js";
import { useDraft } from "./draft.js";
import { SetupForm, type SetupProps } from "./frame.js";
import { save } from "./saving.js";

const RESTING = {
  off: "The boiler never runs against closed valves. But the house cools, and can freeze, until somebody acts.",
  on: "The valves go on heating by their last setting. Choose this only if the boiler has a thermostat and a bypass of its own.",
};

export function BoilerForm({ status }: SetupProps): VNode {
  const { devices } = useHouse();
  const { choice: present, plugs, revision } = status.heat_source;
  const draft = useDraft<Partial<HeatSourceChoice>>(present ?? {}, revision);
  if (plugs.length === 0) {
    return (
      <Empty icon="flame" title="No plug is free">
        A boiler with its own thermostat needs none. Otherwise, add the plug or relay that switches it.
      </Empty>
    );
  }
  const { device, rests_on } = draft.value;
  const rest = rests_on === undefined ? undefined : rests_on ? "on" : "off";
  const choice = device && rests_on !== undefined ? { device, rests_on } : undefined;
  const write = (): Promise<void> =>
    save(
      () => call("setup.set_heat_source", { choice, revision: draft.revision }).then(() => SETUP),
      "Saved.",
    );
  function onSave(): unknown {
    if (!present || present.device === device) return write();
    return confirmFirst({
      title: `Let go of ${wording.device(present.device)}?`,
      consequence: `It is switched ${present.rests_on ? "on" : "off"} and stays so, whatever the rooms need.`,
      confirm: "Let go of it",
      look: "danger",
      onConfirm: async () => void write(),
    });
  }
  return (
    <SetupForm
      {...{ status, draft, onSave }}
      verb="Save"
      fault={device && !choice ? "Say what it does while everything is stopped." : undefined}
    >
      <DevicePicker
        title="Which plug switches it?"
        hint="It will be on only while a room wants heat. Choose none if the boiler or heat pump looks after itself."
        devices={plugs.flatMap((id) => devices.find((one) => one.id === id) ?? [])}
        chosen={device ? [device] : []}
        onChange={(chosen) => draft.set({ device: chosen.at(-1) })}
      />
      {device && (
        <Section title="While everything is stopped">
          <div class="card padded stack tight">
            <Segments
              label="While everything is stopped"
              value={rest}
              options={[
                ["off", "It is off"],
                ["on", "It is on"],
              ]}
              onChange={(option) => draft.set({ device, rests_on: option === "on" })}
            />
            {rest && (
              <Note tone="warn" icon="flame">
                {RESTING[rest]}
              </Note>
            )}
          </div>
          <small>That is after Stop, and whenever Hearthgate is not running.</small>
        </Section>
      )}
    </SetupForm>
  );
}
