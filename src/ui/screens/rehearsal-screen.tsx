import type { VNode } from "preact";
import type { Rehearsal } from "../../model/oversight.js";
import { actionWords, capitalise } from "../../model/words/names.js";
import { Empty, Note, Row } from "../components/blocks.js";
import { Button, CallButton } from "../components/button.js";
import { Countdown } from "../components/countdown.js";
import { ConfirmSheet } from "../components/sheet.js";
import { call } from "../link/link.js";
import { isOwner, useHouse } from "../state/house.js";
import { openSheet } from "../state/overlays.js";
import { wording } from "../words/wording.js";
import { isRequest, useActivity } from "./activity/use-activity.js";

const EXAMPLES = 5;

export function RehearsalScreen(): VNode {
  const { rehearsals } = useHouse();
  return (
    <div class="page">
      {rehearsals.length === 0 ? (
        <Empty icon="eye" title="Everything is live">
          A new kind of change is rehearsed for 14 days first. You will see here what it would have done.
        </Empty>
      ) : (
        <Note icon="eye">
          Rules and the assistant only note these changes, so you can see whether you agree. Your own taps are
          real.
        </Note>
      )}
      {rehearsals.map((rehearsal) => (
        <RehearsalCard key={rehearsal.action} rehearsal={rehearsal} />
      ))}
    </div>
  );
}

function RehearsalCard({ rehearsal: { action, until } }: { rehearsal: Rehearsal }): VNode {
  const { entries, showOlder } = useActivity({ action, outcome: "dry_run" }, EXAMPLES);
  const items = entries?.filter(isRequest);
  const title = actionWords(action);
  const confirm = (
    <ConfirmSheet title="Go live now?" confirm="Go live" onConfirm={() => call("rehearsal.end", { action })}>
      <p>
        “{title}” will really happen from now on, within your limits, whenever a rule or the assistant asks.
      </p>
    </ConfirmSheet>
  );
  const left = until ? (
    <>
      Goes live in <Countdown until={until} />
    </>
  ) : (
    "Rehearses until its policy is edited"
  );
  return (
    <article class="card list" aria-label={title}>
      <Row icon="eye" title={title} detail={left}>
        {until && isOwner() && <Button onPress={() => openSheet(confirm)}>Go live</Button>}
      </Row>
      <div class="padded stack tight">
        <h2 class="muted">Would have done</h2>
        {items?.length === 0 && <p class="muted">Nothing so far.</p>}
        {items?.map((item) => (
          <p key={item.id}>
            {wording.request(item)}
            <small>
              {capitalise(wording.time(item.at))} · {wording.source(item.source)}
            </small>
          </p>
        ))}
        {showOlder && (
          <CallButton look="plain" onPress={showOlder}>
            Show older
          </CallButton>
        )}
      </div>
    </article>
  );
}
