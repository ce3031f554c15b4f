import type { History, HistoryQuery, Sample, Summary } from "../model/history.js";
import { type Prepare, where } from "./database.js";

type Stored = number | string;

export interface Series {
  device: string;
  property: string;
}

/** One summary reads at most this many samples, which takes a few milliseconds. */
const SUMMARY_SAMPLES = 2000;

const ONE_SERIES = "device = @device AND property = @property";
/** Rows of a part's name, a value, a time and an area. No index orders the recent samples, which are few. */
const SUMMARY = `
  WITH points (at_ms, value) AS (
    SELECT * FROM (SELECT at_ms, value FROM samples WHERE ${ONE_SERIES} AND at_ms <= @fromMs ORDER BY at_ms DESC LIMIT 1)
    UNION ALL SELECT at_ms, value FROM samples WHERE ${ONE_SERIES} AND at_ms > @fromMs AND at_ms < @untilMs
    UNION ALL SELECT at_ms, value FROM recent_samples WHERE ${ONE_SERIES} AND at_ms < @untilMs
  ), spans AS MATERIALIZED (
    SELECT * FROM (
      SELECT max(at_ms, @fromMs) AS at_ms, value, typeof(value) <> 'text' AS is_number,
        lead(at_ms, 1, @untilMs) OVER (ORDER BY at_ms) - max(at_ms, @fromMs) AS length_ms
      FROM points
    ) WHERE length_ms > 0 AND value <> 'null'
  )
  SELECT 'least', min(value), at_ms, NULL FROM spans WHERE is_number
  UNION ALL SELECT 'most', max(value), at_ms, NULL FROM spans WHERE is_number
  UNION ALL SELECT 'known', NULL, total(length_ms), total(value * length_ms) FROM spans WHERE is_number
  UNION ALL SELECT * FROM (
    SELECT 'other', value, total(length_ms), NULL FROM spans WHERE NOT is_number GROUP BY value ORDER BY 3 DESC LIMIT 64
  )`;
type SummaryRow = [part: string, value: number | string | null, ms: number, area: number];

/** Two seeks for each step that has a sample, however many it has. */
const BY_STEP = `
  WITH RECURSIVE steps (property, until_ms) AS (
    SELECT property, @fromMs FROM series WHERE device = @device AND property = ifnull(@property, property)
    UNION ALL SELECT property, (
      SELECT min(@toMs, (CAST(min(at_ms) / @stepMs AS INTEGER) + 1) * @stepMs) FROM samples
      WHERE device = @device AND property = steps.property AND at_ms >= until_ms AND at_ms < @toMs
    ) FROM steps WHERE until_ms IS NOT NULL ORDER BY 2 LIMIT iif(@limit < 0, -1, @limit + 1024)
  )
  SELECT device, property, max(at_ms) AS atMs, value FROM (
    SELECT samples.* FROM steps CROSS JOIN samples ON device = @device AND samples.property = steps.property AND at_ms = (
      SELECT max(at_ms) FROM samples WHERE device = @device AND property = steps.property AND at_ms < until_ms
    ) WHERE until_ms > @fromMs
    UNION ALL SELECT * FROM recent_samples
    WHERE device = @device AND property = ifnull(@property, property) AND at_ms >= @fromMs AND at_ms < @toMs
  ) GROUP BY property, CAST(at_ms / @stepMs AS INTEGER) ORDER BY atMs LIMIT @limit`;

/** Both tables in order of time, as a merge that ends at the limit. */
const OF_SERIES = `
  SELECT at_ms, value FROM samples WHERE ${ONE_SERIES} AND at_ms >= @fromMs AND at_ms < @toMs
  UNION ALL SELECT at_ms, value FROM recent_samples WHERE ${ONE_SERIES} AND at_ms >= @fromMs AND at_ms < @toMs
  ORDER BY at_ms LIMIT @limit`;

const COLUMNS = "device, property, at_ms AS atMs, value";

function encode(value: Sample["value"]): Stored {
  return typeof value === "number" ? value : JSON.stringify(value);
}

function decode(value: Stored): Sample["value"] {
  return typeof value === "number" ? value : (JSON.parse(value) as Sample["value"]);
}

/** State history. Its times are wall times. Methods that write run inside a write. */
export class SampleTable implements History {
  constructor(private readonly prepare: Prepare) {}

  append(samples: readonly Sample[]): void {
    const insert = this.prepare("INSERT INTO recent_samples VALUES (?, ?, ?, ?)");
    for (const { device, property, atMs, value } of samples)
      insert.run(device, property, atMs, encode(value));
  }

  /** How many wait to be folded. Every read goes through them all. */
  recentCount(): number {
    return this.prepare<number | null>("SELECT max(rowid) FROM recent_samples").pluck().get() ?? 0;
  }

  /** Sorts the recent samples into their series. */
  fold(): void {
    this.prepare("INSERT OR IGNORE INTO series SELECT DISTINCT device, property FROM recent_samples").run();
    this.prepare("INSERT OR REPLACE INTO samples SELECT * FROM recent_samples ORDER BY rowid").run();
    this.prepare("DELETE FROM recent_samples").run();
  }

  series(): Series[] {
    return this.prepare<Series>("SELECT device, property FROM series").all();
  }

  /** The time of the oldest folded sample that is not older than this. */
  firstAtOrAfter(atMs: number): number | undefined {
    const sql = `SELECT min((
                   SELECT min(at_ms) FROM samples WHERE device = series.device AND property = series.property AND at_ms >= ?
                 )) FROM series`;
    return this.prepare<number | null>(sql).pluck().get(atMs) ?? undefined;
  }

  /** Replaces the folded samples from the first of `old` to its last. */
  replace(old: readonly Sample[], kept: readonly Sample[]): void {
    this.prepare("DELETE FROM samples WHERE device = ? AND property = ? AND at_ms BETWEEN ? AND ?").run(
      old[0]?.device,
      old[0]?.property,
      old[0]?.atMs,
      old.at(-1)?.atMs,
    );
    const insert = this.prepare("INSERT INTO samples VALUES (?, ?, ?, ?)");
    for (const { device, property, atMs, value } of kept) insert.run(device, property, atMs, encode(value));
  }

  /** Of one series, oldest first. */
  folded(query: Series & Required<Pick<HistoryQuery, "fromMs" | "toMs" | "limit">>): Sample[] {
    return this.readSeries(
      `SELECT at_ms, value FROM samples WHERE ${ONE_SERIES} AND at_ms >= @fromMs AND at_ms < @toMs ORDER BY at_ms LIMIT @limit`,
      query,
    );
  }

  samples({ device, property, fromMs, toMs, limit = -1, stepMs }: HistoryQuery): Sample[] {
    if (stepMs !== undefined) return this.read(BY_STEP, { device, property, fromMs, toMs, limit, stepMs });
    if (device !== undefined && property !== undefined)
      return this.readSeries(OF_SERIES, { device, property, fromMs, toMs, limit });
    const { clause, values } = where({
      "device = ?": device,
      "property = ?": property,
      "at_ms >= ?": fromMs,
      "at_ms < ?": toMs,
    });
    // Going through `series` makes one range scan of each, which ends at the limit.
    return this.read(
      `SELECT * FROM (
         SELECT ${COLUMNS} FROM series CROSS JOIN samples USING (device, property) WHERE ${clause} ORDER BY at_ms LIMIT ?
       )
       UNION ALL SELECT ${COLUMNS} FROM recent_samples WHERE ${clause}
       ORDER BY atMs LIMIT ?`,
      [...values, limit, ...values, limit],
    );
  }

  summary(device: string, property: string, stretch: { fromMs: number; untilMs: number }): Summary {
    const asked = { device, property, ...stretch };
    const end = `SELECT at_ms FROM samples WHERE ${ONE_SERIES} AND at_ms > @fromMs AND at_ms < @untilMs
                 ORDER BY at_ms LIMIT 1 OFFSET ${SUMMARY_SAMPLES}`;
    const untilMs = this.prepare<number>(end).pluck().get(asked) ?? stretch.untilMs;
    const rows = this.prepare<SummaryRow>(SUMMARY)
      .raw()
      .all({ ...asked, untilMs });
    const [least, most, [, , knownMs, area], ...others] = rows as [
      SummaryRow,
      SummaryRow,
      SummaryRow,
      ...SummaryRow[],
    ];
    const point = ([, value, atMs]: SummaryRow) => ({ atMs, value: Number(value) });
    return {
      untilMs,
      numbers: knownMs > 0 ? { least: point(least), most: point(most), area, knownMs } : undefined,
      others: others.map(([, text, lengthMs]) => ({ value: JSON.parse(String(text)), lengthMs })),
    };
  }

  latestAt(device: string, atMs: number): Sample[] {
    const candidates = this.read(
      `SELECT ${COLUMNS} FROM series CROSS JOIN samples USING (device, property)
       WHERE device = @device AND at_ms = (
         SELECT max(at_ms) FROM samples AS earlier
         WHERE earlier.device = series.device AND earlier.property = series.property AND earlier.at_ms <= @atMs
       )
       UNION ALL SELECT ${COLUMNS} FROM recent_samples WHERE rowid IN (
         SELECT max(rowid) FROM recent_samples WHERE device = @device AND at_ms <= @atMs GROUP BY property
       )
       ORDER BY atMs`,
      { device, atMs },
    );
    return [...new Map(candidates.map((sample) => [sample.property, sample])).values()];
  }

  private read(sql: string, values: object): Sample[] {
    return this.prepare<[string, string, number, Stored]>(sql)
      .raw()
      .all(values)
      .map(([device, property, atMs, value]) => ({ device, property, atMs, value: decode(value) }));
  }

  /** The rows leave the names out. Making two strings for each would be most of the work of a long read. */
  private readSeries(sql: string, query: Series & HistoryQuery): Sample[] {
    const { device, property } = query;
    return this.prepare<[number, Stored]>(sql)
      .raw()
      .all(query)
      .map(([atMs, value]) => ({ device, property, atMs, value: decode(value) }));
  }
}
