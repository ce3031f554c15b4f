import { z } from "zod";
import { type RoomStatus, roomOfMember } from "../../model/climate.js";
import type { Clock } from "../../model/clock.js";
import type { Device, HomeView } from "../../model/device.js";
import type { DoorView } from "../../model/door.js";
import { HOUR_MS } from "../../model/duration.js";
import type { HandlerOutcome } from "../../model/handler.js";
import { AVAILABLE, type History, type Sample } from "../../model/history.js";
import { formatLocalTime } from "../../model/local-time.js";
import { isTypedFact, typedState } from "../guards/facts.js";
import { type ActionTool, handling, takes, text } from "./action-tool.js";

const MAX_HISTORY_HOURS = 31 * 24;
const MAX_POINTS = 12;

export interface HomeToolParts {
  home: HomeView;
  view: Pick<DoorView, "holds" | "leases" | "killSwitch">;
  rooms(): RoomStatus[];
  history: History;
  clock: Clock;
  timeZone: string;
}

function noSuchDevice(home: HomeView): HandlerOutcome {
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

/** A series that fits a small model's context: its extremes, and its changes or an even choice of them. */
function summarise(samples: readonly Sample[], fromMs: number, timeZone: string): object {
  const stride = Math.ceil(samples.length / MAX_POINTS);
  const points = samples.filter((_sample, index) => (samples.length - 1 - index) % stride === 0);
  const when = ({ atMs }: Sample): string => formatLocalTime(Math.max(atMs, fromMs), timeZone);
  const sorted = samples
    .filter(({ value }) => typeof value === "number")
    .sort((a, b) => Number(a.value) - Number(b.value));
  const point = (sample: Sample | undefined): unknown => sample && [when(sample), sample.value ?? "unknown"];
  return {
    lowest: point(sorted[0]),
    highest: point(sorted.at(-1)),
    [stride > 1 ? "some_changes" : "changes"]: points.map(point),
  };
}

const historyQuery = z.strictObject({
  device: z.string(),
  property: z.string().nullish(),
  hours: z.number().positive().max(MAX_HISTORY_HOURS).default(24),
});

export function historyRead({ home, history, clock, timeZone }: HomeToolParts): ActionTool {
  return {
    action: "history.read",
    risk: "read",
    description: "Get a device's past readings, with the lowest and highest.",
    parameters: takes({ device: text(), property: text(), hours: { type: "number" } }, ["device"]),
    handler: {
      read: true,
      ...handling(historyQuery, ({ device: id, property, hours }) => {
        const device = home.device(id);
        if (!device) return noSuchDevice(home);
        const toMs = clock.now() + 1;
        const fromMs = Math.round(toMs - hours * HOUR_MS);
        const recorded = history.samples({ device: id, property: property || undefined, fromMs, toMs });
        const series = new Map<string, Sample[]>();
        for (const sample of [...history.latestAt(id, fromMs - 1), ...recorded]) {
          const name = sample.property === AVAILABLE ? "available" : sample.property;
          if ((property && name !== property) || !isTypedFact(device, name, sample.value ?? 0)) continue;
          if (!series.has(name)) series.set(name, []);
          series.get(name)?.push(sample);
        }
        const summaries = [...series].map(([name, samples]) => [name, summarise(samples, fromMs, timeZone)]);
        return { status: "done", data: Object.fromEntries(summaries) };
      }),
    },
  };
}
