import type { VNode } from "preact";
import type { Rehearsal } from "../../model/oversight.js";
import { actionWords, capitalise } from "../../model/words/names.js";
import { RunButton } from "../acts/run-rehearsed.js";
import { Awaiting, Empty, Note, Row } from "../components/blocks.js";
import { Button, CallButton } from "../components/button.js";
import { Countdown } from "../components/countdown.js";
import { ConfirmSheet, Sheet } from "../components/sheet.js";
import { useAnswer } from "../link/hooks.js";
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

function GoLiveSheet({ action }: { action: string }): VNode {
  const { answer, problem } = useAnswer("rules.list", {}, "rules.updated");
  const byPlanner = useAnswer("activity.list", {
    action,
    outcome: "dry_run",
    source_kind: "planner",
    limit: 1,
  }).answer;
  if (!answer || !byPlanner) {
    return (
      <Sheet title="Go live now?">
        <Awaiting problem={problem} />
      </Sheet>
    );
  }
  const waiting = answer.rules.flatMap(({ id, waiting }) =>
    waiting.flatMap(({ rehearsed }) => (rehearsed?.action === action ? { id, request: rehearsed } : [])),
  );
  const isPlanned = byPlanner.activity.length > 0;
  return (
    <ConfirmSheet title="Go live now?" confirm="Go live" onConfirm={() => call("rehearsal.end", { action })}>
      <p>
        “{actionWords(action)}” will really happen from now on, within your limits, whenever a rule or the
        assistant asks.
      </p>
      {waiting.length === 0 && !isPlanned ? (
        <Note>No rule is waiting to change anything right now.</Note>
      ) : (
        <Note tone="warn" icon="alert">
          <strong>This happens at once</strong>
          {waiting.map(({ id, request }) => (
            <p key={`${id} ${request.device}`}>
              {wording.request({ request, params: request.params })}, by{" "}
              {wording.source({ kind: "rule", name: id })}
            </p>
          ))}
          {isPlanned && <p>The energy planner starts to follow its plan.</p>}
        </Note>
      )}
    </ConfirmSheet>
  );
}

function RehearsalCard({ rehearsal: { action, until } }: { rehearsal: Rehearsal }): VNode {
  const { entries, showOlder } = useActivity({ action, outcome: "dry_run" }, EXAMPLES);
  const items = entries?.filter(isRequest);
  const title = actionWords(action);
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
        {until && isOwner() && (
          <Button onPress={() => openSheet(<GoLiveSheet action={action} />)}>Go live</Button>
        )}
      </Row>
      <div class="padded stack tight">
        <h2 class="muted">Would have done</h2>
        {items?.length === 0 && <p class="muted">Nothing so far.</p>}
        {items?.map((item) => (
          <div key={item.id} class="beside-button">
            <p>
              {wording.request(item)}
              <small>
                {capitalise(wording.time(item.at))} · {wording.source(item.source)}
              </small>
            </p>
            <RunButton item={item} />
          </div>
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
