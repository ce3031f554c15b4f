import { systemClock } from "../../model/clock.js";
import { parseDuration } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import { parseDateTime, parseMoment } from "../../model/moment.js";
import { replayAsJson, reportReplay } from "../../rules/replay/summary.js";
import { loadHome } from "../../wiring/home-files.js";
import { replayHome, storedPrices } from "../../wiring/replay.js";
import { withRecord } from "./record.js";

export interface ReplayFlags {
  since: string;
  all?: boolean;
  json?: boolean;
}

function startOf(since: string, nowMs: number, timeZone: string): number {
  const agoMs = parseDuration(since);
  const fromMs =
    agoMs === undefined
      ? (parseMoment(since, nowMs, timeZone, "latest") ?? parseDateTime(`${since} 00:00`, timeZone))
      : nowMs - agoMs;
  if (fromMs !== undefined && fromMs < nowMs) return fromMs;
  throw new CallError(
    "invalid",
    '--since must be a duration such as 7d, or a past time such as "2027-01-14 06:00".',
  );
}

export async function replay(directory: string, { since, all = false, json }: ReplayFlags): Promise<void> {
  const { config, policy, rules } = loadHome(directory);
  const settings = config.content;
  const toMs = systemClock.now();
  const period = { fromMs: startOf(since, toMs, settings.timezone), toMs };
  const replayed = await withRecord(directory, (record) =>
    replayHome(
      { ...record, settings, policyTable: () => policy, prices: storedPrices(record) },
      rules,
      period,
    ),
  );
  console.log(
    json
      ? JSON.stringify(replayAsJson(replayed), null, 2)
      : reportReplay(replayed, settings.timezone, all).join("\n"),
  );
}
