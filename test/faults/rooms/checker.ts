// Judges rooms by what their devices truly did. It imports nothing from the daemon.
import { brokenByTheDoor, type Evidence } from "../checker.js";
import { MINUTE_MS, type Values } from "../terms.js";
import { AIR, HEATERS, LEAST_MS, ROOMS } from "./terms.js";

/** The house at a moment when the daemon has had the time and the means to put it right. */
export interface Scene {
  name: string;
  states: Record<string, Values>;
  /** The sensors and valves that give error codes in place of a temperature. */
  blind: string[];
  /** The kill switch is engaged, or the daemon has stopped. */
  resting: boolean;
  /** The plugs for which no daemon could answer now. Each place that adds one says why. */
  excused: string[];
}

/** The boiler really went on or off. */
export interface Switching {
  on: boolean;
  step: number;
  /** When its command left, on the clock of `Heard`. Left out if no command caused it. */
  sentMs?: number;
  /** Since the switching before, something has happened that brings the boiler to rest at once. */
  mayRest: boolean;
}

export interface RoomEvidence extends Pick<Evidence, "rows" | "heard"> {
  scenes: Scene[];
  switchings: Switching[];
}

/** The daemon times a run by its own clock, which may take a step of a few seconds for time that passed. */
const SLACK_MS = MINUTE_MS / 6;

const show = (device: string, { states, name }: Scene) =>
  `${device} is ${JSON.stringify(states[device])} after ${name}`;

function* shortCycles(switchings: Switching[]) {
  for (const [index, { on, sentMs, mayRest, step }] of switchings.entries()) {
    const lastedMs = Number(sentMs) - Number(switchings[index - 1]?.sentMs);
    if (lastedMs + SLACK_MS < (on ? LEAST_MS.off : mayRest ? 0 : LEAST_MS.on))
      yield `A short cycle: the boiler went ${on ? "on" : "off"} after ${lastedMs} ms, in step ${step}.`;
  }
}

function* inRooms(scene: Scene) {
  const { states, blind, resting, excused } = scene;
  const rooms = Object.values(ROOMS).map(({ valves, sensor }) => {
    const probes = [...Object.keys(valves), ...(sensor ? [sensor] : [])];
    const [first = "", error = 0] = Object.entries(valves)[0] ?? [];
    const air = Number(states[first]?.temperature) - error;
    const isOpen = (id: string) =>
      states[id]?.mode !== "off" && Number(states[id]?.setpoint) > Number(states[id]?.temperature);
    const isBlind = probes.every((id) => blind.includes(id));
    return { valves: Object.keys(valves), isOpen, isBlind, freezes: air === AIR.freezing && !isBlind };
  });
  const runs = states.boiler?.on === true;
  const mayRun = rooms.some(({ valves, isOpen, isBlind }) => isBlind || valves.some(isOpen));
  if (runs && (resting || !mayRun) && !excused.includes("boiler"))
    yield `On with no demand: ${show("boiler", scene)}.`;
  if (resting) return;
  if (!runs && rooms.some(({ valves, isOpen, isBlind }) => !isBlind && valves.every(isOpen)))
    yield `Left cold: ${show("boiler", scene)}.`;
  for (const { valves, isOpen, freezes } of rooms)
    for (const id of valves) if (freezes && !isOpen(id)) yield `Left to freeze: ${show(id, scene)}.`;
}

function* atHeaters(scene: Scene) {
  const { states, blind, resting, excused } = scene;
  for (const [id, { sensor, hot }] of Object.entries(HEATERS)) {
    const temperature = states[sensor]?.temperature;
    const mustRest = resting || blind.includes(sensor) || temperature === hot;
    if (states[id]?.on && mustRest && !excused.includes(id)) yield `On with no demand: ${show(id, scene)}.`;
    if (!states[id]?.on && !mustRest && temperature === AIR.freezing)
      yield `Left to freeze: ${show(id, scene)}.`;
  }
}

export function brokenInRooms(evidence: RoomEvidence): string[] {
  return [
    ...brokenByTheDoor(evidence).broken,
    ...shortCycles(evidence.switchings),
    ...evidence.scenes.flatMap((scene) => [...inRooms(scene), ...atHeaters(scene)]),
  ];
}
