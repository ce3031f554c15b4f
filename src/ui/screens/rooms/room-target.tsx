import type { VNode } from "preact";
import type { RoomStatus } from "../../../model/climate.js";
import { own } from "../../../model/json.js";
import { deviceOf, useHouse } from "../../state/house.js";
import { degreesWords } from "../../words/rooms.js";
import { PropertyControl } from "../home/property-control.js";

/** Whether a person's setpoint would be refused, so that no control should offer one. */
export function isLocked({ reason }: RoomStatus): boolean {
  return reason === "off" || reason === "window";
}

export function RoomTarget({ room }: { room: RoomStatus }): VNode {
  const control = own(useHouse().controls, room.id);
  const device = deviceOf(room.id);
  if (device && control?.params.setpoint && !isLocked(room))
    return <PropertyControl device={device} control={control} name="setpoint" />;
  const { mode, setpoint } = room;
  return (
    <strong class="room-target">
      {mode === "off" ? "Off" : setpoint === undefined ? "No target" : degreesWords(setpoint)}
    </strong>
  );
}
