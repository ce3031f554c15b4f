import type { ActionRecord } from "../model/records.js";
import { hashParams } from "./submission.js";

/** Parameters up to this size are always kept whole. */
export const ORDINARY_BYTES = 2048;
/** What a person has seen on a card, such as a drafted rule, stays readable once it is rejected. */
const CARD_BYTES = 16_384;
const PREFIX_LENGTH = 256;

/**
 * A request that will never run needs no more than the start of large parameters, and their hash, by which a retry
 * is still recognised. Hide its secrets first, since half of one would not be found.
 */
export function cutDown(record: ActionRecord): ActionRecord {
  if (record.outcome !== "denied" && !record.joins) return record;
  const text = JSON.stringify(record.request.params);
  const bytes = Buffer.byteLength(text);
  if (bytes <= (record.approvalId && !record.joins ? CARD_BYTES : ORDINARY_BYTES)) return record;
  const sha256 = hashParams(record.request.params);
  const params = {
    $cut: { start: text.slice(0, PREFIX_LENGTH).replace(/[\ud800-\udbff]$/, ""), bytes, sha256 },
  };
  return {
    ...record,
    request: { ...record.request, params },
    params,
    paramsHash: record.paramsHash ?? sha256,
    undo: undefined,
  };
}
