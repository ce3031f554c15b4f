import { expect, test } from "vitest";
import { describeWeek } from "../../src/agent/eval/week.js";
import { modelSettings } from "../../src/agent/settings.js";
import { HOUR_MS } from "../../src/model/duration.js";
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

async function withAndWithout(durationMs?: number) {
  const model = await scriptedModel();
  model.script = Array(100).fill(steward());
  const candidate = { model: modelSettings.parse(model.config), timeout: 50_000, max_steps: 6 };
  const alone = await liveWeek({ ...candidate, model: undefined }, durationMs);
  return { alone, managed: await liveWeek(candidate, durationMs) };
}

test("by the first morning the steward has woken by itself, and has had to ask about the trip", async () => {
  const { alone, managed } = await withAndWithout(7.5 * HOUR_MS);
  expect(alone).toMatchObject({ interruptions: 0, turns: 0 });
  expect(managed.turns).toBeGreaterThan(0);
  expect(managed.interruptions).toBeGreaterThan(0);
  expect(alone.money).toBeGreaterThan(0);
});

// A week takes 672 plans, so it is left to `npm run test:audition`. docs/figures.md has what it prints.
test.runIf(process.env.WHOLE_AUDITION)(
  "a steward that follows the brief keeps the house warmer and powered, for about the same money",
  async () => {
    const { alone, managed } = await withAndWithout();
    console.log(describeWeek(alone, managed));
    expect(alone.hours_without_power).toBeGreaterThan(0);
    expect(managed.hours_without_power).toBe(0);
    expect(managed.cold_hours).toBeLessThan(alone.cold_hours / 2);
    // Two more days of warmth in the cold snap cost about what the trip saves.
    expect(managed.money).toBeLessThan(alone.money * 1.05);
    expect(managed.interruptions).toBeLessThanOrEqual(4);
  },
  1_200_000,
);
