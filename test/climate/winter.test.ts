// A winter week in a room with two radiators. docs/figures.md describes the model, and has what this prints.
import { expect, test } from "vitest";
import type { State } from "../../src/model/kinds.js";
import type { FakeDevice } from "../support/house.js";
import { correctedRoom, VALVES } from "./corrected-room.js";

const DAY = 24 * 60;
const SEEDS = Number(process.env.WINTER_SEEDS ?? 1);
const WEEK = { "mon-sun": { "06:00": 21, "22:00": 17 } };
/** In minutes: how slowly the room follows the outside, and a radiator its valve. */
const [ROOM_LAG, RADIATOR_LAG] = [20 * 60, 15];
/** How far above the outside both radiators could keep the room. */
const FULL_RISE = 50;
/** A raised target counts as settled after this many minutes, reached or not. */
const WARM_UP = 3 * 60;

function randomFrom(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

const tenths = (degrees: number) => Math.round(degrees * 10) / 10;

/**
 * `drift` is how much more a valve reads with its radiator fully hot than cold. It is 3 °C too warm at 40 %.
 * `opening` is how far it opens for a gap between its setpoint and its reading.
 */
const MODELS = {
  steady: { drift: 0, opening: modulate },
  drifting: { drift: 1, opening: modulate },
  switching: {
    drift: 1,
    opening: (gap: number, before: number) => (Math.abs(gap) < 0.2 ? before : Number(gap > 0)),
  },
};
type Model = keyof typeof MODELS;
type Method = keyof typeof VALVES;

function modulate(gap: number) {
  return Math.min(1, Math.max(0, 0.5 + gap));
}

class Radiator {
  heat = 0;
  private opening = 0;
  private fedAt = -Infinity;
  private minute = 0;

  constructor(
    readonly valve: FakeDevice,
    private readonly model: (typeof MODELS)[Model],
    random: () => number,
  ) {
    valve.respond = (params: State) => {
      if (random() < 0.1) return undefined;
      if ("external_temperature" in params) this.fedAt = this.minute;
      return params;
    };
  }

  step(minute: number, room: number) {
    const { valve } = this;
    const { state } = valve;
    this.minute = minute;
    if (state.external_sensor && minute - this.fedAt > 120) valve.report({ external_sensor: false });
    const own = room + 3 + this.model.drift * (this.heat - 0.4) + Number(state.calibration ?? 0);
    const reading = state.external_sensor ? Number(state.external_temperature) : own;
    this.opening = this.model.opening(Number(state.setpoint) - reading, this.opening);
    this.heat += (this.opening - this.heat) / RADIATOR_LAG;
    if (minute % 5 === 0 && (tenths(reading) !== state.temperature || minute % 60 === 0))
      valve.report({ temperature: tenths(reading) });
  }
}

async function winterWeek(method: Method, model: Model, seed: number, room: object = {}) {
  const valves = ["left", "right"];
  const house = await correctedRoom(VALVES[method], { valves, room: { first_week: WEEK, ...room } });
  const random = randomFrom(seed);
  const radiators = valves.map((id) => new Radiator(house.device(id), MODELS[model], random));
  const wall = house.device("wall");
  let [temperature, settled, near, mostCommands] = [20, 0, 0, 0];
  let [dayMean, sun, hasCooled] = [0, 0, false];
  for (let minute = 0; minute < 7 * DAY; minute++) {
    const ofDay = minute % DAY;
    if (ofDay === 0) [dayMean, sun] = [-5 + 10 * random(), 8 * random()];
    const outside = dayMean - 4 * Math.cos((2 * Math.PI * (ofDay - 180)) / DAY);
    const gains =
      sun * Math.max(0, -Math.cos((2 * Math.PI * ofDay) / DAY) * 2 - 1) + (ofDay >= 18 * 60 ? 3 : 0);
    for (const radiator of radiators) radiator.step(minute, temperature);
    const heat = radiators.reduce((sum, one) => sum + one.heat, 0) / radiators.length;
    temperature += (outside + gains + FULL_RISE * heat - temperature) / ROOM_LAG;
    if (tenths(temperature) !== wall.state.temperature || minute % 60 === 0)
      wall.report({ temperature: tenths(temperature) });
    await house.advance("1m");

    const isDay = ofDay >= 6 * 60 && ofDay < 22 * 60;
    // No valve can cool, so a lowered target is settled once the room has come down to it.
    const error = temperature - (isDay ? 21 : 17);
    hasCooled = !isDay && (hasCooled || error <= 0.5);
    if (isDay ? ofDay >= 6 * 60 + WARM_UP : hasCooled) {
      settled++;
      if (Math.abs(error) <= 0.5) near++;
    }
    if (ofDay === DAY - 1)
      mostCommands = Math.max(mostCommands, ...radiators.map(({ valve }) => valve.received.splice(0).length));
  }
  for (const { valve } of radiators) valve.respond = (params) => params;
  await house.stop();
  return { share: near / settled, mostCommands };
}

/** The worst of the weeks. */
async function measure(method: Method, model: Model) {
  const weeks = [];
  for (let seed = 1; seed <= SEEDS; seed++) weeks.push(await winterWeek(method, model, seed));
  const share = Math.min(...weeks.map((week) => week.share));
  const commands = Math.max(...weeks.map((week) => week.mostCommands));
  console.log(`${model} valves by ${method}: ${(100 * share).toFixed(1)} % near, ${commands} commands a day`);
  return { share, commands };
}

const timeout = 240_000 * SEEDS;

test.for<[Model, Method]>([
  ["steady", "shift"],
  ["steady", "calibration"],
  ["steady", "input"],
  ["drifting", "shift"],
  ["drifting", "calibration"],
  ["drifting", "input"],
  ["switching", "shift"],
  ["switching", "calibration"],
])("%s valves keep the room at its target by %s, on few commands", { timeout }, async ([model, method]) => {
  const { share, commands } = await measure(method, model);
  expect(share).toBeGreaterThanOrEqual(0.9);
  expect(commands).toBeLessThanOrEqual(30);
});

test("switching valves need too many commands by their input, which is why a calibration comes first", {
  timeout,
}, async () => {
  expect((await measure("input", "switching")).commands).toBeGreaterThan(30);
});

test("with no sensor, the same room misses its target", { timeout }, async () => {
  expect((await winterWeek("shift", "steady", 1, { sensor: undefined })).share).toBeLessThan(0.2);
});
