import type { Result } from "../../model/action.js";
import { showToast } from "../state/overlays.js";
import { statusOf } from "../words/outcomes.js";
import { wording } from "../words/wording.js";

/** Tells the person whatever is not plain success, and success too if there are words for it. */
export function report(result: Result, done?: string): void {
  if (result.outcome === "executed" || result.outcome === "permitted") {
    if (done) showToast("good", done);
    return;
  }
  const { label, tone } = statusOf(result);
  showToast(tone, `${label}. ${wording.verdict(result)}`);
}
