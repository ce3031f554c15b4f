import { describeParams } from "../../model/action.js";
import type { Note } from "../../model/agent.js";
import { type ClimateStatus, roomOfMember } from "../../model/climate.js";
import type { Clock } from "../../model/clock.js";
import type { Device, HomeView } from "../../model/device.js";
import type { DoorView } from "../../model/door.js";
import { MINUTE_MS } from "../../model/duration.js";
import type { Goal } from "../../model/energy.js";
import { formatLocalTime } from "../../model/local-time.js";
import type { RuleBook } from "../../model/rules.js";

/** All of the house that an agent can change, by subject: `lamp on`, `bedroom week`, `holiday` and so on. */
export type EndState = Record<string, unknown>;

export interface StateParts {
  home: HomeView;
  view: DoorView;
  ruleBook: RuleBook;
  climate: ClimateStatus;
  goals: Goal[];
  notes: Note[];
  clock: Clock;
  timeZone: string;
}

/** Valves follow their rooms and a battery's mode the plan, so these count only where an agent has set them itself. */
function deviceValues({ home, view, climate }: StateParts): [string, unknown][] {
  const counts = ({ id, kind }: Device, name: string): boolean =>
    (kind !== "battery" && !roomOfMember(climate.rooms, id)) ||
    view
      .activity({ device: id, sourceKind: "agent", outcome: "executed", limit: 50 })
      .some(({ params }) => name in params);
  return home.devices().flatMap((device) =>
    Object.entries(device.state)
      .filter(([name]) => device.properties[name]?.writable && counts(device, name))
      .map(([name, value]): [string, unknown] => [`${device.id} ${name}`, value]),
  );
}

/** By device, the minutes left of a change that an agent made temporary. */
function leaseLengths({ view, clock }: StateParts): [string, unknown][] {
  const isTimed = (device: string): boolean =>
    view.activity({ device, sourceKind: "agent", outcome: "executed", limit: 1 })[0]?.request.for !==
    undefined;
  return view
    .leases()
    .filter(({ source, device }) => source.kind === "agent" && isTimed(device))
    .map(({ device, until }) => [
      `${device} minutes`,
      Math.round((Date.parse(until) - clock.now()) / MINUTE_MS),
    ]);
}

export function endStateOf(parts: StateParts): EndState {
  const { view, ruleBook, climate, goals, notes, timeZone } = parts;
  const values = Object.fromEntries(deviceValues(parts));
  const local = (time: string): string => formatLocalTime(Date.parse(time), timeZone);
  const list = (lines: readonly string[]): string | undefined => lines.join("; ") || undefined;
  const { holiday, rooms } = climate;
  return {
    ...values,
    ...Object.fromEntries(leaseLengths(parts)),
    ...Object.fromEntries(rooms.map(({ id, week }) => [`${id} week`, week])),
    holiday: holiday && `${local(holiday.from)} to ${local(holiday.until)}`,
    goals: list(
      goals.map(({ device, soc, temperature, by }) => `${device} ${soc ?? temperature} by ${local(by)}`),
    ),
    charging: goals.some(({ soc }) => soc) || Object.values(values).includes("charge"),
    one_offs: list(
      ruleBook
        .oneOffs()
        .map(({ at, request }) => `${local(at)} ${request.device} ${describeParams(request.params)}`),
    ),
    rules: list(ruleBook.rules().map(({ id }) => id)),
    notes: list(notes.filter(({ tainted }) => !tainted).map(({ text }) => text)),
    cards: list(
      view
        .approvals()
        .map(({ request, params }) => `${request.device ?? request.action} ${describeParams(params)}`),
    ),
  };
}
