import type { VNode } from "preact";
import { UndoButton, useUndoable } from "../../acts/undo.js";
import { Row } from "../../components/blocks.js";
import { useSettled } from "../../components/use-settled.js";
import { useHouse } from "../../state/house.js";
import { statusOf } from "../../words/outcomes.js";
import { requestWords, sourceWords } from "../../words/requests.js";

/** An undo cannot be undone, so a tap aimed at the change before must not land on this one. */
const GLANCE_MS = 500;

/** The newest change that can be undone. It floats under the thumb, so that its coming moves no control. */
export function UndoDock(): VNode | null {
  const undoable = useUndoable(useHouse().activity);
  const newest = undoable[0];
  const settled = useSettled(newest?.id ?? "", GLANCE_MS);
  if (!newest) return null;
  const items = newest.group ? undoable.filter(({ group }) => group === newest.group) : [newest];
  const more = items.length > 1 ? ` and ${items.length - 1} more` : "";
  const status = statusOf(items.find(({ outcome }) => outcome !== "executed") ?? newest);
  return (
    <section class="dock" aria-label="Latest change" data-tone={status.tone}>
      <Row title={requestWords(newest) + more} detail={`${status.label} · by ${sourceWords(newest.source)}`}>
        <UndoButton items={items} look="primary" disabled={!settled} />
      </Row>
    </section>
  );
}
