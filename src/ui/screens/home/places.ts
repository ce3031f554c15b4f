import type { RoomStatus } from "../../../model/climate.js";
import type { Device } from "../../../model/device.js";
import { nameWords } from "../../../model/words/names.js";
import { groupsOf } from "../../state/groups.js";
import { kindsWords } from "../../words/devices.js";

const WHOLE_HOME = "Whole home";
/** With more devices than this on the home screen, they are folded into places that open on a tap. */
const MOST_LISTED = 8;

export interface Place {
  title: string;
  devices: Device[];
  folded: boolean;
}

/** A room's members and sensors, and whatever else names it as its `room`. */
export function devicesIn(room: RoomStatus, devices: readonly Device[]): Device[] {
  const own = [...room.thermostats, ...room.heaters, room.sensor, ...room.windows];
  const names = [room.name, nameWords(room.id)].map((name) => name.toLowerCase());
  return devices.filter(
    (device) =>
      !device.has_week &&
      (own.includes(device.id) || names.includes(nameWords(device.room ?? "").toLowerCase())),
  );
}

/** The devices that are in none of the rooms, by where they are. Those with no place go by kind if they are many. */
export function placesOf(rooms: readonly RoomStatus[], devices: readonly Device[]): Place[] {
  const housed = new Set(rooms.flatMap((room) => devicesIn(room, devices)));
  const loose = devices.filter((device) => !device.has_week && !housed.has(device));
  const unplaced = loose.filter(({ room }) => !room);
  const titleOf = ({ room, kind }: Device): string => {
    if (room) return nameWords(room);
    const isOneOfMany =
      unplaced.length > MOST_LISTED && unplaced.filter((one) => one.kind === kind).length > 2;
    return isOneOfMany ? kindsWords(kind) : WHOLE_HOME;
  };
  return groupsOf(loose, titleOf).map((group) => {
    const title = titleOf(group[0]);
    return { title, devices: [...group], folded: loose.length > MOST_LISTED && title !== WHOLE_HOME };
  });
}
