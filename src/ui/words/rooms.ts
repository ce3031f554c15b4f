import type { ClimateStatus, RoomStatus } from "../../model/climate.js";
import { capitalise } from "../../model/words/names.js";
import { deviceOf, house } from "../state/house.js";
import { wording } from "./wording.js";

export function degreesWords(celsius: number): string {
  return wording.amount(celsius, "°C");
}

/** A room whose valves are open gets no heat while the boiler is off. */
export function isWaitingForBoiler({ heating, calls_heat_source, heaters }: RoomStatus): boolean {
  const boiler = deviceOf(house().climate.heat_source?.device);
  return heating && calls_heat_source && heaters.length === 0 && boiler?.state.on === false;
}

export function heatingWords(room: RoomStatus): string {
  return isWaitingForBoiler(room) ? "Waiting for the boiler" : "Heating";
}

/** How warm a room is. */
export function warmthWords({ temperature, mode }: RoomStatus): string {
  const now = temperature === undefined ? "No reading" : `${degreesWords(temperature)} now`;
  return [now, mode === "cool" && "Cooling mode"].filter(Boolean).join(" · ");
}

/** Why a room has its target, and what comes next. */
export function reasonWords({ reason, by, next }: RoomStatus): string {
  const verb = reason === "off" ? "switched off" : reason === "protection" ? "protected" : "set";
  const why =
    by && reason !== "frost" && reason !== "plan"
      ? `${verb} by ${wording.source(by)}`
      : wording.targetReason(reason);
  if (!next) return capitalise(why);
  const what =
    next.mode === "off" ? "off" : next.setpoint === undefined ? "as before" : degreesWords(next.setpoint);
  const day = wording.day(next.at);
  return `${capitalise(why)} · ${capitalise(what)} ${day === "today" ? "" : `${day} `}at ${wording.format(next.at, "clock")}`;
}

export function isSetBack({ holiday, presence }: ClimateStatus): boolean {
  return holiday?.running === true || !presence.home;
}

export function whereaboutsWords({ holiday, presence }: ClimateStatus): string {
  if (holiday?.running) return `Holiday until ${wording.day(holiday.until)}`;
  if (!presence.home) return "Nobody home";
  return holiday ? `Holiday from ${wording.day(holiday.from)}` : "At home";
}

export function heatSourceWords({
  device,
  demand,
  waits_until,
}: NonNullable<ClimateStatus["heat_source"]>): string {
  const name = wording.device(device);
  if (waits_until)
    return demand
      ? `${name} rests until ${wording.time(waits_until)}, and then starts.`
      : `${name} runs on until ${wording.time(waits_until)}, to spare it a short run.`;
  if (!demand) return `No room asks ${name} for heat.`;
  return `${name} is asked for heat${deviceOf(device)?.state.on === false ? ", but is off" : ""}.`;
}
