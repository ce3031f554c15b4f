import type { Activity } from "../model/action.js";
import type { Notice } from "../model/notice.js";
import type { PeopleWords } from "../model/words/people.js";
import { isAutonomous } from "./kill-switch.js";

/** The notice that offers to undo an autonomous change. A lease renewal gets none, since it changes no value. */
export function undoOffer(activity: Activity, words: PeopleWords): Notice | undefined {
  const { id, source, outcome, undo_until, approved_by, renewal } = activity;
  if (outcome !== "executed" || !undo_until || renewal) return undefined;
  if (!isAutonomous({ source, approvedBy: approved_by })) return undefined;
  return {
    event: "action",
    title: "The house changed by itself",
    message: `Done by ${words.source(source)}: ${words.fullRequest(activity)}.`,
    subject: id,
    actionId: id,
    expiresAtMs: Date.parse(undo_until),
  };
}
