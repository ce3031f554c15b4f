import { canonicalJson } from "../../model/json.js";
import type { Risk } from "../../model/tool.js";

/** Knows a turn's calls. A change is made once; a read is worth making again only after a change. */
export class Repeats {
  private readonly changes = new Set<string>();
  private readonly reads = new Set<string>();
  private count = 0;

  /** Notes the call, and says whether it has been made before. */
  isRepeat(name: string, rawArguments: unknown, risk: Risk): boolean {
    const call = canonicalJson([name, rawArguments]);
    const made = risk === "read" ? this.reads : this.changes;
    if (made.has(call)) {
      this.count += 1;
      return true;
    }
    if (risk !== "read") this.reads.clear();
    made.add(call);
    return false;
  }

  /** One repeat gets a reminder. A second is a loop. */
  get looping(): boolean {
    return this.count > 1;
  }
}
