import { DAY_MS, MINUTE_MS } from "../model/duration.js";
import { AVAILABLE, type Sample } from "../model/history.js";
import { mapValues } from "../model/json.js";
import { roundToStep, type State, type Value } from "../model/kinds.js";
import { RADIATORS, type SimulatedHouse } from "./house.js";

const PAST_MS = 7 * DAY_MS;
const SAMPLE_MS = 15 * MINUTE_MS;
const STEP_MS = 5 * MINUTE_MS;
const TANK_BAND = 3;

/** Does by hand what the daemon would have done, and gives the rooms' and the tank's own states. */
function keepWeeks(
  house: SimulatedHouse,
  targets: Record<string, number | undefined>,
): Record<string, State> {
  const rooms = mapValues(RADIATORS, (valves, id) => {
    const setpoint = targets[id] ?? 0;
    for (const [valve, error] of Object.entries(valves)) house.apply(valve, { setpoint: setpoint + error });
    const heating = Object.keys(valves).some((valve) => house.state(valve).heating);
    return {
      setpoint,
      mode: "heat",
      temperature: roundToStep(house.air[id as keyof typeof RADIATORS], 0.1),
      heating,
    };
  });
  house.apply("boiler", { on: Object.values(rooms).some(({ heating }) => heating) });
  const [setpoint, temperature] = [targets.tank ?? 0, Number(house.state("tank_probe").temperature)];
  const heating = temperature < setpoint - (house.state("immersion").on ? 0 : TANK_BAND);
  house.apply("immersion", { on: heating });
  return mapValues({ ...rooms, tank: { setpoint, temperature, heating } }, (state) => ({
    ...state,
    reason: "week",
  }));
}

/** Lives in a house for the week up to now, so that the charts and the planner have a history to start from. */
export function livePastWeek(
  house: SimulatedHouse,
  targetsAt: (timeMs: number) => Record<string, number | undefined>,
  nowMs: number,
): Sample[] {
  const past: Sample[] = [];
  const recorded = new Map<string, Value>();
  house.rewind(PAST_MS);
  for (let atMs = nowMs - PAST_MS; atMs < nowMs; atMs += STEP_MS) {
    const zones = keepWeeks(house, targetsAt(atMs));
    const devices = house.ids().map((id) => [id, house.state(id)] as const);
    for (const [device, state] of (nowMs - atMs) % SAMPLE_MS === 0
      ? [...devices, ...Object.entries(zones)]
      : []) {
      for (const [property, value] of Object.entries({ ...state, [AVAILABLE]: true })) {
        if (recorded.get(`${device}.${property}`) !== value) past.push({ atMs, device, property, value });
        recorded.set(`${device}.${property}`, value);
      }
    }
    house.advance(STEP_MS);
  }
  return past;
}
