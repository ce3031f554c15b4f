import type { VNode } from "preact";
import type { ConfigChange, RoomChoice, SetupStatus } from "../../../model/setup.js";
import { capitalise, count } from "../../../model/words/names.js";
import { LinkRow, Row, Section } from "../../components/blocks.js";
import { useHouse } from "../../state/house.js";
import { wording } from "../../words/wording.js";
import { BOILER, FIND_DEVICES, NEW_ROOM, TARIFF } from "./addresses.js";
import type { SetupProps } from "./frame.js";
import { PolicyNotice } from "./notices.js";
import { priceWords } from "./prices.js";

const MOST_NAMED = 3;

function changeWords({ change, names }: ConfigChange): string {
  const what = names.length > MOST_NAMED ? count(names.length, "device") : names.join(", ");
  return {
    devices_added: `Added ${what}`,
    room_added: `Made the room ${what}`,
    room_changed: `Changed the room ${what}`,
    room_removed: `Removed the room ${what}`,
    heat_source_set: `Set up the boiler on ${what}`,
    heat_source_removed: `Let go of ${what}`,
    tariff_set: "Changed the tariff",
    files_loaded: "Loaded files that were edited by hand",
    taken_back: "Took back a change that could not start",
  }[change];
}

function memberWords({ thermostats, heaters, sensor, windows }: RoomChoice): string {
  return [...thermostats, ...heaters, ...(sensor ? [sensor] : []), ...windows]
    .map((id) => wording.device(id))
    .join(", ");
}

function tariffWords({ choice }: SetupStatus["tariff"]): string {
  if (!choice) return "None chosen yet";
  return choice.import_price ? priceWords(choice.import_price, choice.currency) : "Set on your home server";
}

export function Overview({ status }: SetupProps): VNode {
  const { devices } = useHouse();
  const { rooms, proposals, heat_source, tariff, changes } = status;
  const real = devices.filter(({ kind, has_week }) => !has_week && kind !== "variable");
  const suggested = proposals.map(({ name }) => name).join(", ");
  return (
    <>
      {rooms.length > 0 && <PolicyNotice status={status} />}
      <div class="card list">
        <LinkRow
          href={FIND_DEVICES}
          icon="search"
          title="Find devices"
          detail={`${count(real.length, "device")} so far`}
        />
        {(rooms.length > 0 || heat_source.choice) && (
          <LinkRow
            href={BOILER}
            icon="flame"
            title="Boiler"
            detail={
              heat_source.choice
                ? `On the plug “${wording.device(heat_source.choice.device)}”`
                : "It looks after itself"
            }
          />
        )}
        <LinkRow href={TARIFF} icon="bolt" title="Tariff" detail={tariffWords(tariff)} />
      </div>
      <Section title="Rooms">
        <div class="card list">
          {rooms.map(({ id, room }) => (
            <LinkRow key={id} href={NEW_ROOM + id} icon="home" title={room.name} detail={memberWords(room)} />
          ))}
          <LinkRow
            href={NEW_ROOM}
            icon="plus"
            title="Make a room"
            detail={suggested && `Suggested: ${suggested}`}
          />
        </div>
      </Section>
      {changes.length > 0 && (
        <Section title="Changes">
          <div class="card list">
            {changes.map((change) => (
              <Row
                key={change.at + change.change}
                title={changeWords(change)}
                detail={`${capitalise(wording.time(change.at))}${change.by ? ` · by ${wording.source(change.by)}` : ""}`}
              />
            ))}
          </div>
        </Section>
      )}
    </>
  );
}
