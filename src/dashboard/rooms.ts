import type { Bound } from "../model/bound.js";
import type { RoomStatus } from "../model/climate.js";
import type { Device } from "../model/device.js";
import { RESUME_ROOM, ROOM_MODES } from "../model/kinds/room.js";
import { setActionOf } from "../model/kinds.js";
import { roundToStep, toCelsius, toFahrenheit } from "../model/rounding.js";
import { settable } from "../model/settable.js";
import { HOME_ASSISTANT } from "../model/source.js";
import type { DashboardContext } from "./context.js";
import { button, type Entity, type Group, PRESS, withAttributes } from "./discovery.js";
import type { Commands, Refusal } from "./requests.js";

export function pathOfRoom({ id }: RoomStatus): string {
  return `room/${id}`;
}

/** What passes the bounds of the room and of each of its thermostats. If nothing does, the room's own range. */
function rangeOf({ home, view }: DashboardContext, room: RoomStatus): { min: number; max: number } {
  const boundOf = (device: Device): Bound =>
    settable(device, view.policy(setActionOf(device.kind), HOME_ASSISTANT.kind, device.id)).setpoint ?? {};
  const devices = [room.id, ...room.thermostats].flatMap((id) => home.device(id) ?? []);
  const bounds = devices.map(boundOf);
  const { min: lowest = 0, max: highest = 0 } = devices[0]?.properties.setpoint ?? {};
  const min = Math.max(lowest, ...bounds.flatMap((bound) => bound.min ?? []));
  const max = Math.min(highest, ...bounds.flatMap((bound) => bound.max ?? []));
  return min < max ? { min, max } : { min: lowest, max: highest };
}

/** The keys that a thermostat and a water heater share. Home Assistant converts all but the step to its own unit. */
function temperatureKeys(context: DashboardContext, room: RoomStatus): object {
  const { min, max } = rangeOf(context, room);
  const inFahrenheit = (celsius: number): number => roundToStep(toFahrenheit(celsius), 0.01);
  return {
    ...(context.words.showsFahrenheit("°C")
      ? {
          temperature_unit: "F",
          min_temp: Math.ceil(inFahrenheit(min)),
          max_temp: Math.floor(inFahrenheit(max)),
        }
      : { temperature_unit: "C", min_temp: min, max_temp: max }),
    temperature_command_topic: "~/setpoint",
    temperature_state_topic: "~/state",
    temperature_state_template: "{{ value_json.setpoint }}",
    current_temperature_topic: "~/state",
    current_temperature_template: "{{ value_json.temperature }}",
    mode_state_topic: "~/state",
    mode_state_template: "{{ value_json.mode }}",
    ...withAttributes("details"),
  };
}

function mainEntity(context: DashboardContext, room: RoomStatus): Entity {
  const shared = { name: null, ...temperatureKeys(context, room) };
  if (room.kind !== "room") return { platform: "water_heater", ...shared, modes: ["auto"] };
  const cools =
    room.mode === "cool" ||
    room.thermostats.some((id) => context.home.device(id)?.properties.mode?.values?.includes("cool"));
  return {
    platform: "climate",
    ...shared,
    temp_step: context.words.showsFahrenheit("°C") ? 1 : 0.5,
    modes: ["off", "heat", ...(cools ? ["cool"] : [])],
    mode_command_topic: "~/mode",
    action_topic: "~/state",
    action_template: "{{ value_json.action }}",
  };
}

/** Nothing tells whether a room that cools is at work. */
function actionOf({ mode, heating }: RoomStatus): string | undefined {
  return heating ? "heating" : { off: "off", heat: "idle", cool: undefined }[mode];
}

/** A room as a thermostat, or a tank as a water heater. */
export function roomGroup(context: DashboardContext, room: RoomStatus, refusal?: Refusal): Group {
  const { words } = context;
  const { name, kind, reason, by, next } = room;
  const shown = (celsius: number | undefined, step: number): number | undefined =>
    celsius !== undefined && words.showsFahrenheit("°C") ? roundToStep(toFahrenheit(celsius), step) : celsius;
  return {
    path: pathOfRoom(room),
    device: kind === "room" ? { name, model: "Room", suggested_area: name } : { name, model: "Hot water" },
    entities: { target: mainEntity(context, room), resume: button("Resume week", "resume") },
    state: {
      setpoint: shown(room.setpoint, 1),
      temperature: shown(room.temperature, 0.1),
      mode: kind === "room" ? room.mode : "auto",
      action: actionOf(room),
      details: {
        reason,
        set_by: by && words.source(by),
        next_change: next?.at,
        problems: room.problems,
        // A card keeps what was dialled until its entity changes, so a refusal must change something.
        refused: refusal?.why,
        refused_at: refusal?.at,
      },
    },
  };
}

export function roomCommands(context: DashboardContext, { id: device, kind }: RoomStatus): Commands {
  const now = (): RoomStatus | undefined => context.climate().rooms.find(({ id }) => id === device);
  const set = (params: Record<string, unknown>) => ({ action: setActionOf(kind), device, params });
  return {
    read: {
      setpoint(text) {
        if (!/^\d{1,3}(\.\d{1,20})?$/.test(text)) return undefined;
        const degrees = Number(text);
        return set({ setpoint: context.words.showsFahrenheit("°C") ? toCelsius(degrees) : degrees });
      },
      mode: (text) => (ROOM_MODES.some((mode) => mode === text) ? set({ mode: text }) : undefined),
      resume: (text) => (text === PRESS ? { action: RESUME_ROOM, device, params: {} } : undefined),
    },
    isMoot({ action, params: { setpoint, mode } }) {
      const room = now();
      if (action === RESUME_ROOM) return !room?.overridden;
      const step = context.home.device(device)?.properties.setpoint?.step ?? 1;
      const isOwn = room?.by?.kind === HOME_ASSISTANT.kind;
      return (
        (mode === undefined || (mode === room?.mode && !["window", "frost"].includes(room?.reason ?? ""))) &&
        (setpoint === undefined || (isOwn && roundToStep(Number(setpoint), step) === room?.setpoint))
      );
    },
  };
}
