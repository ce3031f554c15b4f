import type { VNode } from "preact";
import { own } from "../../../model/json.js";
import { RESUME_ROOM } from "../../../model/kinds/room.js";
import { ask } from "../../acts/ask.js";
import { UndoButton, useUndoable } from "../../acts/undo.js";
import { Note, Row, Section } from "../../components/blocks.js";
import { CallButton } from "../../components/button.js";
import { Sheet } from "../../components/sheet.js";
import { deviceOf, isOwner, isPerson, roomOf, useHouse } from "../../state/house.js";
import { heatingWords, heatSourceWords, reasonWords, warmthWords } from "../../words/rooms.js";
import { wording } from "../../words/wording.js";
import { RoomPlan } from "../energy/zones.js";
import { BoostButton } from "../home/boost.js";
import { Claims } from "../home/claims.js";
import { DayChart } from "../home/day-chart.js";
import { DeviceRow } from "../home/device-row.js";
import { devicesIn } from "../home/places.js";
import { PropertyControl } from "../home/property-control.js";
import { NEW_ROOM } from "../setup/addresses.js";
import { isLocked, RoomTarget } from "./room-target.js";

export function RoomSheet({ id }: { id: string }): VNode {
  const { controls, devices, climate, activity } = useHouse();
  const [room, device, control] = [roomOf(id), deviceOf(id), own(controls, id)];
  const inside = room ? devicesIn(room, devices) : [];
  const here = new Set([id, ...inside.map((one) => one.id)]);
  // The dock with Undo lies behind a sheet, so the room's own latest change is offered here.
  const [latest] = useUndoable(activity.filter(({ request }) => here.has(request.device ?? "")));
  if (!room || !device) return <Sheet title={wording.device(id)}>This room has been removed.</Sheet>;
  const source = room.calls_heat_source ? climate.heat_source : undefined;
  const hasWeek = Object.keys(room.week).length > 0;
  return (
    <Sheet title={room.name}>
      <div>
        <Row title={warmthWords(room)} detail={room.heating && heatingWords(room)}>
          <RoomTarget room={room} />
        </Row>
        <small>{reasonWords(room)}</small>
      </div>
      {control && (
        <div class="device-controls">
          <PropertyControl device={device} control={control} name="mode" />
          {room.reason !== "window" && <BoostButton device={device} control={control} />}
        </div>
      )}
      <Claims device={device} />
      {room.overridden && isPerson() && !isLocked(room) && (
        <CallButton onPress={() => ask({ action: RESUME_ROOM, device: id, params: {} })}>
          {hasWeek ? "Back to the week" : "Back to how it was"}
        </CallButton>
      )}
      {latest && (
        <div class="inset">
          <Row title={wording.request(latest)} detail={`By ${wording.source(latest.source)}`}>
            <UndoButton items={[latest]} />
          </Row>
        </div>
      )}
      {room.problems.map((problem) => (
        <Note key={problem} tone="warn" icon="alert">
          {problem}
        </Note>
      ))}
      {room.hygiene && <Note>{wording.hygiene(room.hygiene)}</Note>}
      {source && (source.problem || room.heating) && (
        <Note tone={source.problem ? "warn" : "quiet"} icon="flame">
          {heatSourceWords(source)} {source.problem}
        </Note>
      )}
      <Section
        title="Week"
        tools={
          <a class="button" data-look="plain" href={`#/week/${id}`}>
            {!isPerson() ? "Show week" : hasWeek ? "Edit week" : "Make a week"}
          </a>
        }
      >
        <ul class="inset padded stack tight">
          {wording.week(room.week).map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      </Section>
      <RoomPlan id={id} />
      <DayChart device={device} />
      <Section title="Devices">
        <ul class="list flush">
          {inside.map((one) => (
            <DeviceRow key={one.id} device={one} />
          ))}
        </ul>
      </Section>
      {isOwner() && room.kind === "room" && (
        <a class="button" href={NEW_ROOM + id}>
          Change this room
        </a>
      )}
    </Sheet>
  );
}
