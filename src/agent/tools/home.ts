import { z } from "zod";
import { type RoomStatus, roomOfMember } from "../../model/climate.js";
import type { Clock } from "../../model/clock.js";
import type { Device, HomeView } from "../../model/device.js";
import type { DoorView } from "../../model/door.js";
import type { HandlerOutcome } from "../../model/handler.js";
import { formatLocalTime } from "../../model/local-time.js";
import { typedState } from "../guards/facts.js";
import { type ActionTool, handling, takes, text } from "./action-tool.js";

export interface HomeToolParts {
  home: HomeView;
  view: Pick<DoorView, "holds" | "leases" | "killSwitch">;
  rooms(): RoomStatus[];
  clock: Clock;
  timeZone: string;
}

export function noSuchDevice(home: HomeView): HandlerOutcome {
  const ids = home.devices().map(({ id }) => id);
  return { status: "refused", detail: `There is no such device. The devices are: ${ids.join(", ")}.` };
}

function describeRoom({ next, by }: RoomStatus, timeZone: string): object {
  return {
    set_by: by?.kind,
    next_change: next && { ...next, at: formatLocalTime(Date.parse(next.at), timeZone) },
  };
}

function describeDevice(
  device: Device,
  rooms: readonly RoomStatus[],
  { view, timeZone }: HomeToolParts,
): object {
  const ends = (claims: { property: string; until: string }[]): object | undefined =>
    claims.length === 0
      ? undefined
      : Object.fromEntries(
          claims.map(({ property, until }) => [property, formatLocalTime(Date.parse(until), timeZone)]),
        );
  const room = rooms.find(({ id }) => id === device.id);
  return {
    id: device.id,
    kind: device.kind,
    available: device.available,
    state: typedState(device),
    ...(room && describeRoom(room, timeZone)),
    follows_room: roomOfMember(rooms, device.id),
    held_by_a_person_until: ends(view.holds(device.id)),
    temporary_until: ends(view.leases(device.id)),
  };
}

export function homeRead(parts: HomeToolParts): ActionTool {
  const { home, view, clock, timeZone } = parts;
  return {
    action: "home.read",
    risk: "read",
    description:
      "Get the current readings and settings: temperatures, battery, windows, what is on, the time.",
    parameters: takes({ device: text("A device, room or group. Leave out for all") }),
    handler: {
      read: true,
      ...handling(z.strictObject({ device: z.string().nullish() }), ({ device: wanted }) => {
        const devices = home
          .devices()
          .filter(({ id, room, groups }) => !wanted || [id, room, ...groups].includes(wanted));
        if (wanted && devices.length === 0) return noSuchDevice(home);
        const rooms = parts.rooms();
        const described = devices.map((device) => describeDevice(device, rooms, parts));
        const time = formatLocalTime(clock.now(), timeZone);
        return { status: "done", data: { time, kill_switch: view.killSwitch().engaged, devices: described } };
      }),
    },
  };
}
