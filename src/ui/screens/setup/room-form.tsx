import type { VNode } from "preact";
import type { RoomChoice, SetupStatus } from "../../../model/setup.js";
import { Empty, Section } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { Field, TickRow } from "../../components/fields.js";
import { confirmFirst } from "../../components/sheet.js";
import { call } from "../../link/link.js";
import { useHouse } from "../../state/house.js";
import { route } from "../../state/route.js";
import { FIND_DEVICES, NEW_ROOM, SETUP } from "./addresses.js";
import { DevicePicker } from "./device-picker.js";
import { useDraft } from "./draft.js";
import { SetupForm, type SetupProps } from "./frame.js";
import { PolicyNotice } from "./notices.js";
import { canMakeRoom, choicesFor, faultOf } from "./room-choices.js";
import { save } from "./saving.js";

const EMPTY: RoomChoice = { name: "", thermostats: [], heaters: [], windows: [], calls_heat_source: true };

function askToRemove({ id, revision, room }: SetupStatus["rooms"][number]): void {
  const remove = (): Promise<string> => call("setup.remove_room", { id, revision }).then(() => SETUP);
  confirmFirst({
    title: `Remove ${room.name}?`,
    consequence:
      "Its devices stay in your home, but follow no week and have no frost protection from it. Its valves keep their present setting, and its heaters go off.",
    confirm: "Remove it",
    look: "danger",
    onConfirm: async () => void save(remove, `${room.name} is removed.`),
  });
}

export function RoomForm({ status }: SetupProps): VNode {
  const house = useHouse();
  const id = route.value.slice(NEW_ROOM.length);
  const present = status.rooms.find((one) => one.id === id);
  const draft = useDraft(present?.room ?? status.proposals[0] ?? EMPTY, present?.revision);
  if (id && !present) return <Empty icon="home" title="There is no such room" />;
  if (!present && !canMakeRoom(house)) {
    return (
      <>
        <Empty icon="home" title="Nothing is free to heat a room">
          A room needs a valve, or a heater’s plug and a thermometer.
        </Empty>
        <a class="button" data-look="primary" href={FIND_DEVICES}>
          Find devices
        </a>
      </>
    );
  }
  const room = draft.value;
  const choices = choicesFor(house, present?.id, room);
  const set = (change: Partial<RoomChoice>): void => draft.set({ ...room, ...change });
  const write = (): Promise<string> =>
    present
      ? call("setup.change_room", { ...room, id, revision: draft.revision }).then(() => SETUP)
      : call("setup.add_room", room).then((made) => `#/week/${made.id}`);
  return (
    <>
      <PolicyNotice status={status} />
      <SetupForm
        {...{ status, draft }}
        verb={present ? "Save" : "Make the room"}
        fault={faultOf(room)}
        onSave={() => save(write, present ? "Saved." : "The room follows this week now.")}
      >
        {!present && status.proposals.length > 1 && (
          <Section title="Suggested">
            <div class="inline">
              {status.proposals.map((one) => (
                <Button
                  key={one.name}
                  look={one.name === room.name ? "primary" : undefined}
                  onPress={() => draft.set(one)}
                >
                  {one.name}
                </Button>
              ))}
            </div>
          </Section>
        )}
        <Field
          label="Name of the room"
          maxLength={100}
          value={room.name}
          onChange={(name) => set({ name })}
        />
        <DevicePicker
          title="Valves"
          hint={`They follow the room’s week${present ? "." : ", which starts as one that suits its name."}`}
          devices={choices.thermostats}
          chosen={room.thermostats}
          onChange={(thermostats) => set({ thermostats })}
        />
        <DevicePicker
          title="Thermometer"
          hint="It reads the room better than a valve on a warm radiator does."
          devices={choices.sensors}
          chosen={room.sensor ? [room.sensor] : []}
          onChange={(chosen) => set({ sensor: chosen.at(-1) })}
        />
        <DevicePicker
          title="Windows"
          hint="While one is open, the heating pauses."
          devices={choices.windows}
          chosen={room.windows}
          onChange={(windows) => set({ windows })}
        />
        <DevicePicker
          title="Heaters"
          hint="Choose a plug only if a heater is on it. The room will switch it on and off."
          devices={choices.heaters}
          chosen={room.heaters}
          onChange={(heaters) => set({ heaters })}
        />
        {status.heat_source.choice && room.thermostats.length > 0 && (
          <div class="card list">
            <TickRow
              title="Needs the boiler"
              detail="Not for a unit that makes its own heat."
              on={room.calls_heat_source}
              onChange={(calls_heat_source) => set({ calls_heat_source })}
            />
          </div>
        )}
      </SetupForm>
      {present && (
        <Button look="plain" disabled={status.files !== "in_force"} onPress={() => askToRemove(present)}>
          Remove this room
        </Button>
      )}
    </>
  );
}
