import { join } from "node:path";
import Sqlite from "better-sqlite3";
import type { Evidence } from "./checker.js";

/** A connection of its own to a home's database, which sees only what has been committed. */
export class Witness {
  private readonly database;
  private readonly lastRow;

  constructor(home: string) {
    this.database = new Sqlite(join(home, "data/hearthgate.db"), { readonly: true });
    this.lastRow = this.database.prepare<[], number>("SELECT coalesce(max(sequence), 0) FROM audit").pluck();
  }

  storedRows() {
    return this.lastRow.get() as number;
  }

  rows() {
    return this.database
      .prepare("SELECT content, hash FROM audit ORDER BY sequence")
      .all() as Evidence["rows"];
  }

  close() {
    this.database.close();
  }
}
