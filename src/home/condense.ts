import type { Sample } from "../model/history.js";

/** No mean reaches across a gap, unless a stretch has more gaps than this. */
const MOST_GAPS = 2;
const MOST_WORDS = 3;

export interface Coarseness {
  stretchMs: number;
  /** A stretch with no more numbers than this stays as it is, and likewise for other values. */
  mostNumbers: number;
  mostOthers: number;
  keepsExtremes: boolean;
}

type Run = readonly Sample[];

const rounded = (mean: number): number => Number(mean.toPrecision(6));

/** The mean over time, and then the last value. Energy worked out from a power stays the same. */
function ofNumbers(run: Run, keepsExtremes: boolean): Sample[] {
  const [first, last] = [run[0] as Sample, run.at(-1) as Sample];
  let [area, least, most] = [0, last, last];
  for (let index = 0; index < run.length - 1; index++) {
    const sample = run[index] as Sample;
    const value = sample.value as number;
    area += value * ((run[index + 1] as Sample).atMs - sample.atMs);
    if (value < (least.value as number)) least = sample;
    if (value > (most.value as number)) most = sample;
  }
  // Each extreme stands for a millisecond, which is enough for a chart's range and a replayed threshold.
  const extremes = keepsExtremes
    ? [least, most].filter((one) => one !== last).sort((a, b) => a.atMs - b.atMs)
    : [];
  const meanMs = last.atMs - first.atMs - extremes.length;
  if (meanMs <= 0) return [last];
  for (const { value } of extremes) area -= value as number;
  return [
    { ...first, value: rounded(area / meanMs) },
    ...extremes.map((one, place) => ({ ...one, atMs: first.atMs + meanMs + place })),
    last,
  ];
}

/** The values that stood longest, each for its whole time, and then the last. All numbers count as their mean. */
function ofMixed(run: Run): Sample[] {
  const [first, last] = [run[0] as Sample, run.at(-1) as Sample];
  const totals = new Map<unknown, { value: Sample["value"]; lengthMs: number }>();
  let area = 0;
  for (const [index, { value, atMs }] of run.entries()) {
    const lengthMs = (run[index + 1]?.atMs ?? atMs) - atMs;
    const key = typeof value === "number" ? Number : value;
    if (typeof value === "number") area += value * lengthMs;
    if (lengthMs > 0) totals.set(key, { value, lengthMs: lengthMs + (totals.get(key)?.lengthMs ?? 0) });
  }
  let untilMs = first.atMs;
  const longest = [...totals.values()].sort((a, b) => b.lengthMs - a.lengthMs).slice(0, MOST_WORDS);
  const kept = longest.map(({ value, lengthMs }) => {
    untilMs += lengthMs;
    return {
      ...first,
      atMs: untilMs - lengthMs,
      value: typeof value === "number" ? rounded(area / lengthMs) : value,
    };
  });
  return [...kept, last];
}

function ofRun(run: Run, { mostNumbers, mostOthers, keepsExtremes }: Coarseness): Run {
  if (run.length > mostNumbers && run.every(({ value }) => typeof value === "number"))
    return ofNumbers(run, keepsExtremes);
  return run.length > mostOthers ? ofMixed(run) : run;
}

function ofStretch(stretch: Run, coarseness: Coarseness): Run {
  const gaps: number[] = [];
  for (let index = 0; index < stretch.length; index++) if (stretch[index]?.value === null) gaps.push(index);
  if (gaps.length === 0 || gaps.length > MOST_GAPS) return ofRun(stretch, coarseness);
  return [...gaps, stretch.length].flatMap((gap, place) => [
    ...ofRun(stretch.slice((gaps[place - 1] ?? -1) + 1, gap), coarseness),
    ...stretch.slice(gap, gap + 1),
  ]);
}

/** Leaves a few samples of each stretch of one series. It gives the same array if none had too many. */
export function condense(series: Run, coarseness: Coarseness): Run {
  if (series.length <= Math.min(coarseness.mostNumbers, coarseness.mostOthers)) return series;
  const kept: Sample[] = [];
  for (let start = 0, end = 1; start < series.length; end++) {
    const { atMs } = series[start] as Sample;
    const endMs = (Math.floor(atMs / coarseness.stretchMs) + 1) * coarseness.stretchMs;
    const nextMs = series[end]?.atMs ?? Infinity;
    // A clock that steps back starts a stretch too.
    if (nextMs < endMs && nextMs >= (series[end - 1] as Sample).atMs) continue;
    kept.push(...ofStretch(series.slice(start, end), coarseness));
    start = end;
  }
  return kept.length < series.length ? kept : series;
}
