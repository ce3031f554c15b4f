import { DAY_MS, MINUTE_MS } from "../model/duration.js";
import { AVAILABLE, type Sample } from "../model/history.js";
import type { Value } from "../model/kinds.js";
import { inZone } from "../model/local-time.js";
import { SimulatedHouse } from "./house.js";

const PAST_MS = 7 * DAY_MS;
const SAMPLE_MS = 15 * MINUTE_MS;

/** A house that has been lived in for a week, so that the charts and the planner have a history to start from. */
export function livedInHouse(nowMs: number, timeZone: string): { house: SimulatedHouse; past: Sample[] } {
  const house = new SimulatedHouse(nowMs - PAST_MS, timeZone);
  const past: Sample[] = [];
  const recorded = new Map<string, Value>();
  for (let atMs = nowMs - PAST_MS; atMs < nowMs; atMs += SAMPLE_MS) {
    const { hour } = inZone(atMs, timeZone);
    house.apply("living_room", { setpoint: hour >= 7 && hour < 22 ? 21 : 17 });
    for (const device of house.ids()) {
      for (const [property, value] of Object.entries({ ...house.state(device), [AVAILABLE]: true })) {
        if (recorded.get(`${device}.${property}`) !== value) past.push({ atMs, device, property, value });
        recorded.set(`${device}.${property}`, value);
      }
    }
    house.advance(SAMPLE_MS);
  }
  return { house, past };
}
