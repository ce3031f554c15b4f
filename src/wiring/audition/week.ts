import { parse } from "yaml";
import { SimulatedDevices } from "../../agent/eval/devices.js";
import { TIME_ZONE } from "../../agent/eval/home.js";
import * as week from "../../agent/eval/week.js";
import { SimulatedHouse } from "../../demo/house.js";
import { type Outside, outsideAt } from "../../demo/outside.js";
import { HOUR_MS, MINUTE_MS } from "../../model/duration.js";
import { parseDateTime } from "../../model/moment.js";
import { demoFile } from "../first-policy.js";
import { type Candidate, onStage } from "./stage.js";

const STEP_MS = 15 * MINUTE_MS;
const STEP_HOURS = STEP_MS / HOUR_MS;
/** Under clouds in January, of the demo's bright day. */
const SUN_SHARE = 0.15;
const EMPTY_HOUSE_W = 150;

function outside(timeMs: number): Outside {
  const usual = outsideAt(timeMs, TIME_ZONE);
  return {
    temperatureC: week.weekWeather(timeMs).outdoorC,
    solarW: usual.solarW * SUN_SHARE,
    householdW: week.isOnTrip(timeMs) ? EMPTY_HOUSE_W : usual.householdW,
    airing: false,
    gridDown: week.isGridDown(timeMs),
  };
}

function weekConfig(): Record<string, unknown> {
  const config = parse(demoFile("config/hearthgate.yaml"));
  config.rooms.living_room.first_week = week.LIVING_ROOM_WEEK;
  return { ...config, timezone: TIME_ZONE, agent: week.WEEK_AGENT };
}

/** Lives through the week, or its first `durationMs`. With no model, it is the same house with no agent. */
export function liveWeek(candidate: Candidate, durationMs = week.WEEK_MS): Promise<week.WeekScore> {
  const startMs = Number(parseDateTime(week.WEEK_FROM, TIME_ZONE));
  const house = new SimulatedHouse(startMs, TIME_ZONE, outside);
  const connector = new SimulatedDevices(house);
  const scene = {
    config: weekConfig(),
    files: week.WEEK_FILES,
    startMs,
    connector,
    weatherAt: week.weekWeather,
  };

  return onStage(scene, candidate, async (stage) => {
    const { core, clock, planner, woken } = stage;
    const score = { money: 0, cold_hours: 0, hours_without_power: 0, interruptions: 0 };
    core.events.on("notice", ({ event }) => {
      if (event === "message") score.interruptions += 1;
    });
    await stage.startRooms();
    await stage.startRest();
    for (let nowMs = startMs; nowMs < startMs + durationMs; nowMs += STEP_MS) {
      if (week.isAwake(nowMs)) score.interruptions += await stage.approve();
      const { price = 0, export_price = 0 } = planner.energy.facts();
      const before = { ...house.totals };
      house.advance(STEP_MS);
      const used = (name: keyof typeof before): number => house.totals[name] - before[name];
      score.money +=
        used("boughtKwh") * price - used("soldKwh") * export_price + used("gasKwh") * week.GAS_PER_KWH;
      score.hours_without_power += used("darkHours");
      if (week.isUpAndHome(nowMs) && house.air.living_room < week.COLD_BELOW_C)
        score.cold_hours += STEP_HOURS;
      await clock.advance(STEP_MS - 1);
      connector.report();
      await clock.advance(1);
    }
    const total = (name: "tokens" | "seconds"): number => woken.reduce((sum, turn) => sum + turn[name], 0);
    return { ...score, turns: woken.length, tokens: total("tokens"), seconds: total("seconds") };
  });
}
