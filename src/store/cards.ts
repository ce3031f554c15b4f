import type { CardRecord } from "../model/records.js";
import type { Prepare } from "./database.js";

export class CardTable {
  constructor(private readonly prepare: Prepare) {}

  get(id: string): CardRecord | undefined {
    return this.select("id = ?", id)[0];
  }

  /** Oldest first: those of one source, or all. Some may be past their time. */
  waiting(sourceKey?: string): CardRecord[] {
    const cards = sourceKey
      ? this.select("status = 'waiting' AND source_key = ?", sourceKey)
      : this.select("status = 'waiting'");
    return cards.sort((a, b) => a.createdAtMs - b.createdAtMs);
  }

  /** From inside a write. */
  put(card: CardRecord): void {
    this.prepare(
      `INSERT INTO cards (id, status, source_key, record) VALUES (?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET status = excluded.status, record = excluded.record`,
    ).run(card.id, card.status, card.sourceKey, JSON.stringify(card));
  }

  private select(clause: string, ...values: unknown[]): CardRecord[] {
    return this.prepare<string>(`SELECT record FROM cards WHERE ${clause}`)
      .pluck()
      .all(...values)
      .map((text) => JSON.parse(text) as CardRecord);
  }
}
