import { createHash } from "node:crypto";
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import Sqlite from "better-sqlite3";

export function overwrite(path: string, offset: number, length: number) {
  const descriptor = openSync(path, "r+");
  writeSync(descriptor, Buffer.alloc(length, 0xa5), 0, length, offset);
  closeSync(descriptor);
}

/** Where a table's first page is in the file. */
export function placeOf(path: string, table: string) {
  const database = new Sqlite(path);
  const page = database
    .prepare("SELECT rootpage FROM sqlite_schema WHERE name = ?")
    .pluck()
    .get(table) as number;
  const size = database.pragma("page_size", { simple: true }) as number;
  database.close();
  return [(page - 1) * size, size] as const;
}

/** As a worn SD card would. */
export function ruinTable(path: string, table: string) {
  overwrite(path, ...placeOf(path, table));
}

export function fingerprint(path: string) {
  return createHash("sha256").update(readFileSync(path)).digest("hex");
}

/** As someone with the file in their hands could. */
export function rewriteRow(path: string, sequence: number) {
  const database = new Sqlite(path);
  database.exec("DROP TRIGGER audit_no_update");
  database
    .prepare("UPDATE audit SET content = json_set(content, '$.kind', 'forged') WHERE sequence = ?")
    .run(sequence);
  database.close();
}
