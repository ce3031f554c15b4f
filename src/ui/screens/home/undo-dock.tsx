import type { VNode } from "preact";
import type { Activity } from "../../../model/action.js";
import { isOnItsWay, ON_ITS_WAY } from "../../../model/progress.js";
import { MINUTE_MS } from "../../../model/time-units.js";
import { type Draft, drafts } from "../../acts/tap-runs.js";
import { UndoButton, useUndoable } from "../../acts/undo.js";
import { Row } from "../../components/blocks.js";
import { groupsOf } from "../../state/groups.js";
import { homeNowMs } from "../../state/home-clock.js";
import { isMe, useHouse } from "../../state/house.js";
import { useStore } from "../../state/store.js";
import { statusOf } from "../../words/outcomes.js";
import { wording } from "../../words/wording.js";

function isOwnRecentTap({ source, at }: Activity): boolean {
  return isMe(source) && homeNowMs() - Date.parse(at) < MINUTE_MS;
}

/**
 * The newest change that can be undone. It floats under the thumb, so that its coming moves no control.
 * A person's own tap has the lowest place from its first moment and for a minute, and what comes after it stands above.
 */
export function UndoDock(): VNode | null {
  const { activity } = useHouse();
  const changes = groupsOf(useUndoable(activity), ({ id, group }) => group ?? id);
  const draft = useStore(drafts).at(-1);
  // While an undo is on its way, the change before it must not slide under an impatient finger.
  const undoing = activity.find((item) => item.purpose === "undo" && isMe(item.source) && isOnItsWay(item));
  if (undoing && !draft) {
    return (
      <section class="dock inverse" aria-label="Latest change">
        <Row title={wording.request(undoing)} detail="Undoing…" />
      </section>
    );
  }
  const own = changes.find(([item]) =>
    draft ? item.request.series === draft.run.series : isOwnRecentTap(item),
  );
  const newest = changes[0] === own || (draft && !own) ? undefined : changes[0];
  if (!newest && !own && !draft) return null;
  return (
    <section class="dock inverse" aria-label="Latest change">
      {newest && <DockedChange key={newest[0].id} items={newest} />}
      {(own || draft) && <DockedChange key="own" items={own ?? []} draft={draft} />}
    </section>
  );
}

function DockedChange({ items, draft }: { items: readonly Activity[]; draft?: Draft }): VNode {
  const [newest] = items;
  const tapped = draft?.run.request(draft.value);
  const shown = tapped ? { request: tapped, params: tapped.params } : newest;
  const more = items.length > 1 ? ` and ${items.length - 1} more` : "";
  const status = statusOf(
    draft || !newest ? ON_ITS_WAY : (items.find(({ outcome }) => outcome !== "executed") ?? newest),
  );
  const detail = (
    <>
      <b data-tone={status.tone}>{status.label}</b> · by {newest ? wording.source(newest.source) : "you"}
    </>
  );
  return (
    <Row title={`${shown && wording.request(shown)}${more}`} detail={detail}>
      <UndoButton items={items} run={draft?.run} look="primary" />
    </Row>
  );
}
