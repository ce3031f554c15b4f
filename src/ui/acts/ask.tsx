import type { ActionRequest, Result } from "../../model/action.js";
import { call } from "../link/link.js";
import { ApprovalSheet } from "../screens/approvals/approval-sheet.js";
import { openSheet, showToast } from "../state/overlays.js";
import { report } from "./report.js";

/** A person's own request. One that needs their confirmation gets it on the spot. */
export async function ask(request: ActionRequest): Promise<Result> {
  const result = await call("action.submit", request);
  if (result.reason === "kill_switch") {
    showToast(
      "warn",
      "Nothing was changed, because everything is stopped. Your request waits under Approvals.",
    );
  } else if (result.outcome === "proposed" && result.approval_id) {
    openSheet(<ApprovalSheet id={result.approval_id} />);
  } else {
    report(result);
  }
  return result;
}
