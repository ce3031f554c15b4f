import type { History, HistoryQuery, Sample } from "../model/history.js";
import { type Prepare, where } from "./database.js";

type StoredSample = [device: string, property: string, atMs: number, value: number | string];

export interface Series {
  device: string;
  property: string;
}

const COLUMNS = "device, property, at_ms AS atMs, value";

function encode(value: Sample["value"]): number | string {
  return typeof value === "number" ? value : JSON.stringify(value);
}

function decode([device, property, atMs, value]: StoredSample): Sample {
  return {
    device,
    property,
    atMs,
    value: typeof value === "number" ? value : (JSON.parse(value) as Sample["value"]),
  };
}

/** State history. Its times are wall times. Methods that write run inside a write. */
export class SampleTable implements History {
  constructor(private readonly prepare: Prepare) {}

  append(samples: readonly Sample[]): void {
    const insert = this.prepare("INSERT INTO recent_samples VALUES (?, ?, ?, ?)");
    for (const { device, property, atMs, value } of samples)
      insert.run(device, property, atMs, encode(value));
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

  samples({ device, property, fromMs, toMs, limit = -1 }: HistoryQuery): Sample[] {
    const { clause, values } = where({
      "device = ?": device,
      "property = ?": property,
      "at_ms >= ?": fromMs,
      "at_ms < ?": toMs,
    });
    // Going through `series` makes one range scan of each, where the samples alone would be read whole.
    return this.prepare<StoredSample>(
      `SELECT ${COLUMNS} FROM series CROSS JOIN samples USING (device, property) WHERE ${clause}
       UNION ALL SELECT ${COLUMNS} FROM recent_samples WHERE ${clause}
       ORDER BY atMs LIMIT ?`,
    )
      .raw()
      .all(...values, ...values, limit)
      .map(decode);
  }

  latestAt(device: string, atMs: number): Sample[] {
    const candidates = this.prepare<StoredSample>(
      `SELECT ${COLUMNS} FROM series CROSS JOIN samples USING (device, property)
       WHERE device = @device AND at_ms = (
         SELECT max(at_ms) FROM samples AS earlier
         WHERE earlier.device = series.device AND earlier.property = series.property AND earlier.at_ms <= @atMs
       )
       UNION ALL SELECT ${COLUMNS} FROM recent_samples WHERE device = @device AND at_ms <= @atMs
       ORDER BY atMs`,
    )
      .raw()
      .all({ device, atMs })
      .map(decode);
    return [...new Map(candidates.map((sample) => [sample.property, sample])).values()];
  }
}
