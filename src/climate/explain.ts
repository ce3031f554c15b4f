import type { ClimateStatus, RoomExplanation, RoomStatus } from "../model/climate.js";
import type { TargetReason } from "../model/kinds/room.js";
import type { Source } from "../model/source.js";
import { capitalise } from "../model/words/names.js";
import type { PeopleWords } from "../model/words/people.js";
import type { ClimateContext } from "./context.js";
import type { Members } from "./members.js";
import type { Zone } from "./zone.js";

type Member = RoomExplanation["members"][number];
type Facts = Omit<RoomExplanation, "sentences">;

const SHOWN = ["setpoint", "mode", "on", "temperature"];

function targetWords({ mode, setpoint }: Pick<RoomStatus, "mode" | "setpoint">, words: PeopleWords): string {
  if (mode === "off") return "off";
  const degrees = setpoint === undefined ? "no target" : words.amount(setpoint, "°C");
  return mode === "cool" ? `${degrees}, cooling` : degrees;
}

function ofTarget(
  room: RoomStatus,
  { holiday, presence }: ClimateStatus,
  zone: Zone,
  words: PeopleWords,
): string[] {
  const { name, reason, next, temperature, hygiene } = room;
  const askers: Partial<Record<TargetReason, Source>> = {
    holiday: holiday?.by,
    away: presence.by,
    plan: undefined,
  };
  const by = reason in askers ? askers[reason] : room.by;
  const why = `${words.targetReason(reason)}${by ? `, as ${words.source(by)} asked` : ""}`;
  const { sensor } = zone.settings;
  const measure = sensor && zone.sensor !== undefined ? ` by ${words.device(sensor)}` : "";
  const unplanned = reason === "hygiene" ? "That lasts until the run has passed." : "No change is planned.";
  return [
    `${name}: ${targetWords(room, words)} (${why}).`,
    next ? `Next: ${targetWords(next, words)}, from ${words.time(next.at)}.` : unplanned,
    temperature === undefined
      ? "Its temperature is unknown."
      : `It is ${words.amount(temperature, "°C")}${measure}, and it ${zone.wantsHeat ? "wants" : "wants no"} heat.`,
    ...(hygiene ? [words.hygiene(hygiene)] : []),
  ];
}

function ofMember({ device, available, values, shift, obstacle }: Member, words: PeopleWords): string {
  if (!available) return `${words.device(device)} cannot be reached.`;
  const shifted =
    !obstacle &&
    shift &&
    `That is ${words.difference(Math.abs(shift), "°C")} ${shift > 0 ? "above" : "below"} the room's target, since it reads ${shift > 0 ? "warmer" : "colder"} than the room.`;
  return [`${words.state(device, values)}.`, shifted, obstacle && `It does not follow the room. ${obstacle}`]
    .filter(Boolean)
    .join(" ");
}

function ofHeatSource(source: NonNullable<Facts["heat_source"]>, words: PeopleWords): string {
  const { device, on, demand, waits_until, problem } = source;
  const state = on === undefined ? "" : `${on ? "on" : "off"}, and `;
  return [
    `${words.device(device)}, the heat source: ${state}${demand ? "a room" : "no room"} wants heat.`,
    waits_until && `It waits out its shortest ${demand ? "rest" : "run"}, until ${words.time(waits_until)}.`,
    problem,
  ]
    .filter(Boolean)
    .join(" ");
}

/** How a room stands now: its target and why, what each member has, and the heat source. */
export function explainRoom(
  room: Zone,
  house: ClimateStatus,
  members: Members,
  { home, view }: ClimateContext,
  words: PeopleWords,
): RoomExplanation {
  const status = house.rooms.find(({ id }) => id === room.id) as RoomStatus;
  const memberOf = (id: string, shift?: number): Member => {
    const { available = false, state = {} } = home.device(id) ?? {};
    const other = view.leases(id).find(({ source }) => source.kind !== "controller");
    // A valve that has yet to take its setpoint shows no shift. One that has may have rounded it.
    const hasTaken = Math.abs(Number(state.setpoint) - Number(status.setpoint) - Number(shift)) <= 0.5;
    return {
      device: id,
      available,
      values: Object.fromEntries(
        SHOWN.flatMap((name) => (state[name] === undefined ? [] : [[name, state[name]]])),
      ),
      shift: other || !hasTaken || status.reason === "window" || status.mode === "off" ? undefined : shift,
      obstacle:
        members.obstacle(id) ?? (other && `${capitalise(words.source(other.source))} has control of it.`),
    };
  };
  const source = status.calls_heat_source ? house.heat_source : undefined;
  const boiler = source && home.device(source.device);
  const facts: Facts = {
    status,
    members: [
      ...room.valves.map(({ id, shift }) => memberOf(id, shift)),
      ...room.heaters.map(({ id }) => memberOf(id)),
    ],
    heat_source: source && { ...source, on: boiler?.available ? boiler.state.on === true : undefined },
  };
  const open = status.windows.filter((id) => home.device(id)?.available && home.device(id)?.state.open);
  const { sensor } = room.settings;
  const planned = status.reason === "plan" && view.action(status.action_id ?? "")?.request.reason;
  const sentences = [
    ...ofTarget(status, house, room, words),
    ...(planned ? [planned] : []),
    ...room.particulars().problems,
    ...(sensor && room.sensor === undefined ? [`${words.device(sensor)} gives no temperature.`] : []),
    ...open.map((id) => `${words.device(id)} is open.`),
    ...facts.members.map((member) => ofMember(member, words)),
    ...(facts.heat_source ? [ofHeatSource(facts.heat_source, words)] : []),
  ];
  return { ...facts, sentences };
}
