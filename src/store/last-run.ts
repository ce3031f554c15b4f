import { CallError } from "../model/errors.js";
import { isSqliteError } from "./damage.js";
import { type Database, openForReading } from "./database.js";
import { databasePath } from "./files.js";

const HAS_RUN = "SELECT 1 FROM audit WHERE kind = 'daemon' UNION ALL SELECT 1 FROM audit_archives";
const LAST_POLICY = `SELECT content -> '$.data.files' AS files FROM audit
                     WHERE kind = 'policy' AND files IS NOT NULL ORDER BY sequence DESC`;

/** The policy files that the audit log last saw in force, by name. Undefined if no daemon has run here. */
export function policyOfLastRun(dataDirectory: string): Record<string, string> | undefined {
  let database: Database | undefined;
  try {
    database = openForReading(databasePath(dataDirectory));
    if (!database.prepare(HAS_RUN).get()) return undefined;
    return JSON.parse(database.prepare<[], string>(LAST_POLICY).pluck().get() ?? "{}");
  } catch (error) {
    if (error instanceof CallError || isSqliteError(error)) return undefined;
    throw error;
  } finally {
    database?.close();
  }
}
