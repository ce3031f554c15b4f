import type { VNode } from "preact";
import type { Activity } from "../../../model/action.js";
import { MINUTE_MS } from "../../../model/time-units.js";
import { UndoButton, useUndoable } from "../../acts/undo.js";
import { Row } from "../../components/blocks.js";
import { type Group, groupsOf } from "../../state/groups.js";
import { homeNowMs } from "../../state/home-clock.js";
import { house, useHouse } from "../../state/house.js";
import { statusOf } from "../../words/outcomes.js";
import { wording } from "../../words/wording.js";

function isOwnRecentTap([{ source, at }]: Group<Activity>): boolean {
  return (
    source.kind === "person" && source.name === house().me.name && homeNowMs() - Date.parse(at) < MINUTE_MS
  );
}

/**
 * The newest change that can be undone. It floats under the thumb, so that its coming moves no control.
 * A person's own tap keeps its place for a minute, and what comes after it stands above.
 */
export function UndoDock(): VNode | null {
  const changes = groupsOf(useUndoable(useHouse().activity), ({ id, group }) => group ?? id);
  const shown = [...new Set([changes[0], changes.find(isOwnRecentTap)])].filter(
    (change) => change !== undefined,
  );
  if (shown.length === 0) return null;
  return (
    <section class="dock inverse" aria-label="Latest change">
      {shown.map((items) => (
        <DockedChange key={items[0].id} items={items} />
      ))}
    </section>
  );
}

function DockedChange({ items }: { items: Group<Activity> }): VNode {
  const [newest] = items;
  const more = items.length > 1 ? ` and ${items.length - 1} more` : "";
  const status = statusOf(items.find(({ outcome }) => outcome !== "executed") ?? newest);
  const detail = (
    <>
      <b data-tone={status.tone}>{status.label}</b> · by {wording.source(newest.source)}
    </>
  );
  return (
    <Row title={wording.request(newest) + more} detail={detail}>
      <UndoButton items={items} look="primary" />
    </Row>
  );
}
