import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { CallError, messageOf } from "../model/errors.js";

const BYTE_ORDER_MARK = "\uFEFF";

/** In one step, and through a link if the file is one. It keeps the file's mode, and its byte order mark. */
export function replaceFile(directory: string, name: string, text: string): void {
  const given = join(directory, name);
  try {
    const exists = existsSync(given);
    const path = exists ? realpathSync(given) : given;
    const mode = exists ? statSync(path).mode : undefined;
    const mark = exists && readFileSync(path, "utf8").startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.new`, mark + text, { mode, flush: true });
    if (mode !== undefined) chmodSync(`${path}.new`, mode);
    renameSync(`${path}.new`, path);
  } catch (error) {
    throw new CallError("unavailable", `${name} cannot be written: ${messageOf(error)}`);
  }
}
