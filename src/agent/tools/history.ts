import { z } from "zod";
import type { Clock } from "../../model/clock.js";
import type { Device, HomeView } from "../../model/device.js";
import { HOUR_MS, MINUTE_MS } from "../../model/duration.js";
import { AVAILABLE, type History, type Point, presencesIn, type Summary } from "../../model/history.js";
import { formatLocalTime, inZone } from "../../model/local-time.js";
import { letOthersRun } from "../../model/pace.js";
import { roundToStep } from "../../model/rounding.js";
import { isTypedFact } from "../guards/facts.js";
import { type ActionTool, handling, takes, text } from "./action-tool.js";
import { noSuchDevice } from "./home.js";

const MAX_HOURS = 31 * 24;
const MAX_PROPERTIES = 12;
const BUCKET_MINUTES = [5, 15, 30, ...[1, 2, 3, 6, 12, 24, 48, 96, 168].map((hours) => 60 * hours)];
const MOST_BUCKETS = { ofOne: 28, ofAll: 8 };

const query = z.strictObject({
  device: z.string(),
  property: z.string().nullish(),
  hours: z.number().positive().max(MAX_HOURS).default(24),
});

export interface HistoryParts {
  home: HomeView;
  history: History;
  clock: Clock;
  timeZone: string;
}

/** What one property did in one stretch of time. A value counts for as long as it stood. */
class Bucket {
  least?: Point;
  most?: Point;
  private area = 0;
  private knownMs = 0;
  private readonly lengthsMs = new Map<string | boolean, number>();

  constructor(
    readonly fromMs: number,
    readonly untilMs: number,
  ) {}

  add({ numbers, others }: Omit<Summary, "untilMs">): void {
    for (const { value, lengthMs } of others)
      this.lengthsMs.set(value, (this.lengthsMs.get(value) ?? 0) + lengthMs);
    if (!numbers) return;
    if (numbers.least.value < (this.least?.value ?? Infinity)) this.least = numbers.least;
    if (numbers.most.value > (this.most?.value ?? -Infinity)) this.most = numbers.most;
    this.area += numbers.area;
    this.knownMs += numbers.knownMs;
  }

  /** Undefined if the value was unknown throughout. */
  figures(): object | undefined {
    const { least, most, lengthsMs } = this;
    const minutes = (lengthMs = 0): number => Math.round(lengthMs / MINUTE_MS);
    if (least && most)
      return { least: least.value, mean: roundToStep(this.area / this.knownMs, 0.01), most: most.value };
    if (lengthsMs.has(true) || lengthsMs.has(false)) return { minutes_on: minutes(lengthsMs.get(true)) };
    const words = [...lengthsMs].map(([word, lengthMs]) => [word, minutes(lengthMs)]);
    return words.length > 0 ? { minutes: Object.fromEntries(words) } : undefined;
  }
}

/** They begin at round local times, so that a night is not spread over the days around it. */
function bucketsOf(fromMs: number, untilMs: number, minutes: number, timeZone: string): Bucket[] {
  const buckets: Bucket[] = [];
  let edge = inZone(fromMs, timeZone).startOfDay().toPlainDateTime();
  for (let startMs = fromMs; startMs < untilMs; ) {
    edge = edge.add({ minutes });
    const endMs = Math.min(untilMs, edge.toZonedDateTime(timeZone).epochMilliseconds);
    if (endMs <= startMs) continue;
    buckets.push(new Bucket(startMs, endMs));
    startMs = endMs;
  }
  return buckets;
}

/** A summary at a time, so that a fast meter does not stall the door. */
async function fill(
  bucket: Bucket,
  history: History,
  device: Device,
  property: string,
  deadline: AbortSignal,
): Promise<void> {
  await letOthersRun();
  for (let { fromMs, untilMs } of presencesIn(history, device.id, bucket)) {
    while (fromMs < untilMs) {
      deadline.throwIfAborted();
      const {
        numbers,
        others,
        untilMs: reachedMs,
      } = history.summary(device.id, property, { fromMs, untilMs });
      bucket.add({ numbers, others: others.filter(({ value }) => isTypedFact(device, property, value)) });
      fromMs = reachedMs;
      await letOthersRun();
    }
  }
}

function summarise(buckets: readonly Bucket[], timeZone: string): object | undefined {
  const whole = new Bucket(0, 0);
  for (const { least, most } of buckets)
    whole.add({ numbers: least && most && { least, most, area: 0, knownMs: 0 }, others: [] });
  const point = (one?: Point): unknown => one && [formatLocalTime(one.atMs, timeZone), one.value];
  const known = buckets.flatMap((bucket) => {
    const figures = bucket.figures();
    return figures ? { from: formatLocalTime(bucket.fromMs, timeZone), ...figures } : [];
  });
  return known.length > 0
    ? { lowest: point(whole.least), highest: point(whole.most), buckets: known }
    : undefined;
}

export function historyRead({ home, history, clock, timeZone }: HistoryParts): ActionTool {
  return {
    action: "history.read",
    risk: "read",
    description: "Get a device's past readings over time: least, mean, most, and time on.",
    parameters: takes({ device: text(), property: text(), hours: { type: "number" } }, ["device"]),
    handler: {
      read: true,
      ...handling(query, async ({ device: id, property, hours }, _call, deadline) => {
        const device = home.device(id);
        if (!device) return noSuchDevice(home);
        await letOthersRun();
        deadline.throwIfAborted();
        const untilMs = Math.floor(clock.now()) + 1;
        const fromMs = Math.round(untilMs - 1 - hours * HOUR_MS);
        const most = property ? MOST_BUCKETS.ofOne : MOST_BUCKETS.ofAll;
        const minutes = BUCKET_MINUTES.find((size) => size * most >= hours * 60) ?? hours * 60;
        const names = history
          .latestAt(id, untilMs)
          .map((sample) => sample.property)
          .filter((name) => name !== AVAILABLE && isTypedFact(device, name, 0))
          .filter((name) => !property || name === property);
        const series: [string, object | undefined][] = [];
        for (const name of names.slice(0, MAX_PROPERTIES)) {
          const buckets = bucketsOf(fromMs, untilMs, minutes, timeZone);
          for (const bucket of buckets) await fill(bucket, history, device, name, deadline);
          series.push([name, summarise(buckets, timeZone)]);
        }
        const left_out = names.length > MAX_PROPERTIES ? "More properties. Ask for one by name." : undefined;
        const data = { ...Object.fromEntries(series), bucket_minutes: minutes, left_out };
        return { status: "done", data };
      }),
    },
  };
}
