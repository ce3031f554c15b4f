import type { Link } from "../../store/audit-chain.js";
import { readHead } from "../../store/audit-head.js";
import { findDamage } from "../../store/damage.js";
import { type Database, formatVersion, readIfPossible } from "../../store/database.js";
import { databasePath, headPath } from "../../store/files.js";
import { MIGRATIONS } from "../../store/migrations.js";
import type { TimeMark } from "../../store/timeline.js";

export type KeyValueRow = [keyValues: string, key: string, item: string];

/** What can still be read of the database that a restore replaces. */
export interface Present {
  keyValueStores: KeyValueRow[];
  spends: unknown[][];
  last: Link & TimeMark;
  /** It grew from the backup and lacks no tail, so it knows all that has happened since. */
  continuesBackup: boolean;
}

function read(database: Database, backupHead: Link, head: Link | undefined): Present | undefined {
  if (formatVersion(database) !== MIGRATIONS.length) return undefined;
  // Damage is most often in the large tables, which leaves these whole.
  if (findDamage(database, "shelves") || findDamage(database, "spends")) return undefined;
  const last = database
    .prepare<[], Link & TimeMark>(
      "SELECT sequence, hash, steady_ms AS steadyMs, latest_ms AS latestMs FROM audit ORDER BY sequence DESC LIMIT 1",
    )
    .get();
  const holds = ({ sequence, hash }: Link): boolean =>
    database.prepare("SELECT 1 FROM audit WHERE sequence = ? AND hash = ?").get(sequence, hash) !== undefined;
  return (
    last && {
      keyValueStores: database.prepare<[], KeyValueRow>("SELECT shelf, key, item FROM shelves").raw().all(),
      spends: database.prepare<[], unknown[]>("SELECT * FROM spends").raw().all(),
      last,
      continuesBackup: holds(backupHead) && (!head || holds(head)),
    }
  );
}

/** Nothing, if it is missing, of another format, or too damaged. */
export function readPresent(dataDirectory: string, backupHead: Link): Present | undefined {
  return readIfPossible(databasePath(dataDirectory), (database) =>
    read(database, backupHead, readHead(headPath(dataDirectory))),
  );
}
