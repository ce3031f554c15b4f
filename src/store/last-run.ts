import { readIfPossible } from "./database.js";
import { databasePath } from "./files.js";

const HAS_RUN = "SELECT 1 FROM audit WHERE kind = 'daemon' UNION ALL SELECT 1 FROM audit_archives";
const LAST_POLICY = `SELECT content -> '$.data.files' AS files FROM audit
                     WHERE kind = 'policy' AND files IS NOT NULL ORDER BY sequence DESC`;

/** The policy files that the audit log last saw in force, by name. Undefined if no daemon has run here. */
export function policyOfLastRun(dataDirectory: string): Record<string, string> | undefined {
  return readIfPossible(databasePath(dataDirectory), (database) =>
    database.prepare(HAS_RUN).get()
      ? JSON.parse(database.prepare<[], string>(LAST_POLICY).pluck().get() ?? "{}")
      : undefined,
  );
}
