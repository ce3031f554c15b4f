import { expect, test } from "vitest";
import { modelSettings } from "../../src/agent/settings.js";
import { liveWeek } from "../../src/wiring/audition/week.js";
import { type Call, type ModelRequest, scriptedModel } from "./scripted-model.js";
import { lastResult } from "./steward-house.js";

/** Follows the brief by what it is shown: the calendar on its first morning, and a storm once it is news. */
function steward() {
  let hasPlanned = false;
  return (sent: ModelRequest): string | Call | { calls: Call[] } => {
    const last = sent.messages.at(-1);
    if (last?.role === "user") {
      const [, day, time] = /thunderstorm from (\S+) (\d\d:\d\d)/.exec(last.content) ?? [];
      const fill: Call = ["goal_battery", { soc: 100, by: `${day} ${time}` }];
      if (day) return { calls: [fill, ["battery_reserve", { percent: 100, until: `${day} 23:59` }]] };
      return hasPlanned ? "NOTHING" : ["calendar_busy", { days: 7 }];
    }
    const busy: { from: string; to: string; label?: string }[] | undefined = lastResult(sent)?.busy;
    if (!busy) return "NOTHING";
    hasPlanned = true;
    const calls = busy.flatMap(({ from, to, label }): Call[] => {
      if (label === "away") return [["holiday_set", { from, until: to }]];
      return label ? [["schedule_add", { at: from, device: "living_room", params: { setpoint: 21 } }]] : [];
    });
    return { calls };
  };
}

test("a steward that follows the brief beats the same house with no agent", async () => {
  const model = await scriptedModel();
  model.script = Array(100).fill(steward());
  const candidate = { model: modelSettings.parse(model.config), timeout: 50_000, max_steps: 6 };
  const alone = await liveWeek({ ...candidate, model: undefined });
  const managed = await liveWeek(candidate);
  expect(alone).toMatchObject({ interruptions: 0, turns: 0 });
  expect(alone.hours_without_power).toBeGreaterThan(1);
  expect(managed.hours_without_power).toBe(0);
  expect(managed.cold_hours).toBeLessThan(alone.cold_hours / 2);
  expect(managed.money).toBeLessThan(alone.money);
  expect(managed.interruptions).toBeLessThanOrEqual(4);
}, 300_000);
