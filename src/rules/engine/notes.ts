import type { Audit } from "../../model/audit.js";
import { ruleSource } from "../rule.js";

export interface RuleNote {
  event: "deferred" | "skipped" | "let_go" | "paused";
  /** The end of a sentence that starts with the rule. */
  note: string;
}

/** Records what a rule did that never reached the door, so that `why` can tell of it for each device. */
export function noteOnRule(
  audit: Pick<Audit, "record">,
  rule: string,
  devices: readonly string[],
  note: RuleNote,
): void {
  for (const device of devices.length > 0 ? new Set(devices) : [undefined]) {
    audit.record({ kind: "rule", source: ruleSource(rule), device, data: { ...note } });
  }
}
