import type { Result } from "../model/action.js";
import type { DoorView } from "../model/door.js";
import type { PeopleWords } from "../model/words/people.js";
import { printable } from "../model/words/printable.js";
import { OUTCOME_WORDS } from "../model/words/programs.js";

function describeResult(result: Result, view: Pick<DoorView, "action">, words: PeopleWords): string {
  const { id, outcome, detail, reversal_of } = result;
  // An undo is told by the change that it takes back.
  const activity = view.action(reversal_of ?? id);
  const what = `${reversal_of ? "undo of " : ""}${activity ? words.fullRequest(activity) : "a request"}`;
  // Within a turn, a card ends only by being taken back.
  if (result.reason === "expired") return `Taken back, before anyone approved it: ${what}.`;
  // A handler's own sentence says what came of it, such as a goal's cost.
  const done = activity?.request.device ? "" : detail;
  return `${OUTCOME_WORDS[outcome]}: ${what}. ${outcome === "executed" ? done : words.verdict(result)}`.trim();
}

export function mayHaveChanged({ outcome }: Result): boolean {
  return outcome === "executed" || outcome === "unconfirmed";
}

/** What the door did in a turn, a line for each request. It stands beside the reply, whatever that claims. */
export function accountOf(
  actions: readonly Result[],
  view: Pick<DoorView, "action">,
  words: PeopleWords,
): string {
  // A line break in what the model wrote would pass for a further line of the door's.
  const lines = actions.map((result) => printable(describeResult(result, view, words)));
  return [...(actions.some(mayHaveChanged) ? [] : ["Nothing was changed."]), ...lines].join("\n");
}
