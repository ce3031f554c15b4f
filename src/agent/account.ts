import { describeParams, type Result } from "../model/action.js";
import type { DoorView } from "../model/door.js";
import { formatLocalTime } from "../model/local-time.js";
import { OUTCOME_WORDS } from "../model/words/programs.js";

const MAX_PARAMS_LENGTH = 160;

function describeResult(result: Result, view: Pick<DoorView, "action">, timeZone: string): string {
  const { id, outcome, detail, reversal_of, lease_until } = result;
  const activity = view.action(id) ?? view.action(reversal_of ?? "");
  const subject = activity?.request.device ?? activity?.request.action ?? "a request";
  const values = describeParams(activity?.params ?? {});
  const what = [
    reversal_of && "undo of",
    subject,
    values.length > MAX_PARAMS_LENGTH ? `${values.slice(0, MAX_PARAMS_LENGTH)}…` : values,
    lease_until && `until ${formatLocalTime(Date.parse(lease_until), timeZone)}`,
  ];
  const why = outcome === "executed" && activity?.request.device ? "" : detail;
  return `${OUTCOME_WORDS[outcome]}: ${what.filter(Boolean).join(" ")}. ${why}`.trim();
}

export function mayHaveChanged({ outcome }: Result): boolean {
  return outcome === "executed" || outcome === "unconfirmed";
}

/** What the door did in a turn, a line for each request. It stands beside the reply, whatever that claims. */
export function accountOf(
  actions: readonly Result[],
  view: Pick<DoorView, "action">,
  timeZone: string,
): string {
  const lines = actions.map((result) => describeResult(result, view, timeZone));
  return [...(actions.some(mayHaveChanged) ? [] : ["Nothing was changed."]), ...lines].join("\n");
}
