import type { ActionRequest, Result } from "../../model/action.js";
import { call } from "../link/link.js";
import { ApprovalSheet } from "../screens/approvals/approval-sheet.js";
import { openSheet, showToast } from "../state/overlays.js";
import { report } from "./report.js";

/** A person's own request. */
export async function ask(request: ActionRequest): Promise<Result> {
  return follow(await call("action.submit", request));
}

/** Tells a person what came of their own request. One that needs their confirmation gets it on the spot. */
export function follow(result: Result, done?: string): Result {
  if (result.reason === "kill_switch") {
    showToast(
      "warn",
      "Nothing was changed, because everything is stopped. Your request waits under Approvals.",
    );
  } else if (result.outcome === "proposed" && result.approval_id) {
    openSheet(<ApprovalSheet id={result.approval_id} />);
  } else {
    report(result, done);
  }
  return result;
}
