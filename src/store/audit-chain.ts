import { hash } from "node:crypto";
import { isRecord } from "../model/json.js";

/** A row's place in the chain. */
export interface Link {
  sequence: number;
  hash: string;
}

export const GENESIS: Link = { sequence: 0, hash: "0".repeat(64) };

export function hashRow(previousHash: string, content: string): string {
  return hash("sha256", previousHash + content);
}

/** A row as one line of JSON: its content, with `hash` as a last key. */
export function exportLine(row: { content: string; hash: string }): string {
  return `${row.content.slice(0, -1)},"hash":"${row.hash}"}`;
}

function parseRow(line: string): Record<string, unknown> | undefined {
  try {
    const row: unknown = JSON.parse(line);
    return isRecord(row) ? row : undefined;
  } catch {
    return undefined;
  }
}

export type ChainFinding = { whole: true; last: Link } | { whole: false; fault: string };

/** Follows exported lines from the first row. `head` is a link that the chain must reach. */
export async function verifyChain(
  lines: AsyncIterable<string> | Iterable<string>,
  head?: Link,
): Promise<ChainFinding> {
  const broken = (fault: string): ChainFinding => ({ whole: false, fault });
  let last = GENESIS;
  for await (const line of lines) {
    if (line.trim() === "") continue;
    const sequence = last.sequence + 1;
    const row = parseRow(line.trim());
    if (!row) return broken(`Row ${sequence} is not a JSON object.`);
    if (row.sequence !== sequence) return broken(`Row ${sequence} is missing or out of place.`);
    const { hash: written, ...content } = row;
    last = { sequence, hash: hashRow(last.hash, JSON.stringify(content)) };
    if (written !== last.hash)
      return broken(`Row ${sequence} does not match its hash, so it has been changed.`);
    if (head?.sequence === sequence && head.hash !== last.hash) {
      return broken(
        `Row ${sequence} is not the one that was recorded as the head, so the log has been rewritten.`,
      );
    }
  }
  if (head && head.sequence > last.sequence) {
    return broken(
      `The log ends at row ${last.sequence}, but once reached row ${head.sequence}. Its tail is cut off.`,
    );
  }
  return { whole: true, last };
}
