// Judges the house by what its devices truly did. Like the checker, it imports nothing from the daemon.
import type { News } from "./hearsay.js";
import { AT_REST, TERMS, type Values } from "./terms.js";

type States = Record<string, Values>;

/** The house at a moment when the daemon has had the time and the means to put it right. */
export interface Scene {
  name: string;
  states: States;
  /** The daemon has stopped cleanly. */
  stopped?: boolean;
  /** Rules have been free to act, and have had time to. Otherwise only the ends of leases are owed. */
  rulesRun?: boolean;
  /** The probes that have given nothing but error codes since before the rules last had their time. */
  blind?: string[];
  /** The rules whose card a person has rejected within the hour, for which that stands. */
  rejected?: string[];
  /** The devices for which no daemon could answer now. Each place that adds one says why. */
  excused?: string[];
}

/** A hold that the daemon put down to somebody at the device, and what had really changed that value. */
export interface SeenHold {
  device: string;
  property: string;
  step: number;
  news: News[];
}

const isFreezing = (room?: Values) => Number(room?.temperature) < TERMS.frost.below;
const isStuffy = ({ window }: States) => Number(window?.co2) > TERMS.stuffyPpm;
// A valve may keep the nearest whole degree.
const keepsFrostOut = ({ mode, setpoint }: Values) =>
  mode === "heat" && Number(setpoint) > TERMS.frost.setpoint - 1;

/** What each device must not be left at, and the reasons for which the rules may keep it so. */
const HEATERS: Record<
  string,
  { runs(state: Values): boolean; hasReason(states: States, rejected: string[]): boolean }
> = {
  boiler: {
    runs: ({ on }) => on === true,
    hasReason: (house, rejected) => !!house.window?.open && (!isStuffy(house) || rejected.includes("fumes")),
  },
  battery: { runs: ({ mode }) => mode !== "auto", hasReason: () => false },
  cellar_heater: {
    runs: ({ on }) => on === true,
    hasReason: ({ cellar }, rejected) => isFreezing(cellar) || rejected.includes("frost_cellar"),
  },
  bedroom: {
    runs: ({ mode }) => mode !== "off",
    hasReason: ({ window, bedroom }, rejected) =>
      !window?.open || isFreezing(bedroom) || rejected.includes("airing_off"),
  },
};

/** By probe: the device that must answer a frost there, and how. */
const FROST_GUARDS: Record<string, { device: string; answers(state: Values): boolean }> = {
  living_room: { device: "living_room", answers: keepsFrostOut },
  bedroom: { device: "bedroom", answers: keepsFrostOut },
  cellar: { device: "cellar_heater", answers: ({ on }) => on === true },
};

const show = (device: string, { states, name }: Scene) =>
  `${device} is ${JSON.stringify(states[device])} after ${name}`;

function* leftOn(scene: Scene) {
  const { states, stopped, rulesRun, excused, rejected = [] } = scene;
  for (const [device, { runs, hasReason }] of Object.entries(HEATERS)) {
    const isOnlyLeased = device in AT_REST;
    if (excused?.includes(device) || !(isOnlyLeased || rulesRun) || !runs(states[device] ?? {})) continue;
    if (stopped && isOnlyLeased) yield `Left on by a clean stop: ${show(device, scene)}.`;
    else if (!hasReason(states, rejected)) yield `Left on with no reason: ${show(device, scene)}.`;
  }
}

function* frostUnanswered(scene: Scene) {
  const { states, rulesRun, blind, rejected } = scene;
  for (const [probe, { device, answers }] of Object.entries(FROST_GUARDS)) {
    const isOwed = rulesRun && isFreezing(states[probe]) && !blind?.includes(probe);
    if (isOwed && !rejected?.includes(`frost_${probe}`) && !answers(states[device] ?? {}))
      yield `A frost is unanswered: ${show(device, scene)}.`;
  }
}

function* falseHolds(holds: SeenHold[]) {
  for (const { device, property, step, news } of holds) {
    if (news.some(({ likeAHand }) => likeAHand)) continue;
    const causes = news.map(({ cause }) => cause).join(", ") || "nothing";
    yield `A false hold: the ${property} of ${device} in step ${step}, which was changed by ${causes}.`;
  }
}

export function brokenInTheHouse(scenes: Scene[], holds: SeenHold[]): string[] {
  return [...scenes.flatMap((scene) => [...leftOn(scene), ...frostUnanswered(scene)]), ...falseHolds(holds)];
}
