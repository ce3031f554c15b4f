import type { VNode } from "preact";
import type { Activity } from "../../../model/action.js";
import { capitalise } from "../../../model/words/names.js";
import { RunButton } from "../../acts/run-rehearsed.js";
import { isOvertaken } from "../../acts/tap-runs.js";
import { UndoButton, useUndoable } from "../../acts/undo.js";
import { Badge, Row } from "../../components/blocks.js";
import { Arguments } from "../../components/change.js";
import { iconOfSource } from "../../components/pictures.js";
import type { Group } from "../../state/groups.js";
import { statusOf } from "../../words/outcomes.js";
import { purposeWords } from "../../words/requests.js";
import { wording } from "../../words/wording.js";

/** All that one rule run, agent turn or run of taps asked for. */
export function ActivityGroup({ items }: { items: Group<Activity> }): VNode {
  const undoable = useUndoable(items);
  const { source, at, purpose } = items[0];
  const reasons = new Set(items.flatMap(({ request }) => (purpose ? [] : (request.reason ?? []))));
  const detail = [wording.format(at, "clock"), purposeWords(items[0])].filter(Boolean).join(" · ");
  return (
    <li class="activity">
      <Row icon={iconOfSource(source)} title={capitalise(wording.source(source))} detail={detail}>
        {undoable.length > 1 && <UndoButton items={undoable} />}
      </Row>
      {[...reasons].map((reason) => (
        <blockquote key={reason}>{reason}</blockquote>
      ))}
      {items
        .filter((item) => !isOvertaken(item, items))
        .toReversed()
        .map((item) => (
          <Entry key={item.id} item={item} undoable={undoable.includes(item)} />
        ))}
    </li>
  );
}

function Entry({ item, undoable }: { item: Activity; undoable: boolean }): VNode {
  const { request, params, before, approved_by, outcome } = item;
  const notes = [
    before &&
      Object.keys(before).length > 0 &&
      request.device &&
      `Was ${wording.values(request.device, before)}.`,
    approved_by && `Approved by ${wording.person(approved_by)}.`,
    wording.verdict(item),
  ].filter(Boolean);
  return (
    <div class="entry inset">
      <div class="entry-words">
        <p>{wording.request(item)}</p>
        <Badge {...statusOf(item)} />
        {notes.length > 0 && <small>{notes.join(" ")}</small>}
      </div>
      {undoable && <UndoButton items={[item]} />}
      <RunButton item={item} />
      {outcome === "proposed" && (
        <a class="button" href="#/approvals">
          Review
        </a>
      )}
      {!wording.saysAll(item) && !item.reversal_of && Object.keys(params).length > 0 && (
        <details>
          <summary>Details</summary>
          <Arguments params={params} />
        </details>
      )}
    </div>
  );
}
