import type { VNode } from "preact";
import type { Params, Reason } from "../../../model/action.js";
import type { CapLeft } from "../../../model/ground.js";
import { isRecord, own } from "../../../model/json.js";
import { kindOfAction } from "../../../model/kinds/index.js";
import type { Approval } from "../../../model/oversight.js";
import { ACTIONS, actionWords, durationWords } from "../../../model/words/names.js";
import { REASONS } from "../../../model/words/people.js";
import { Disc, Facts } from "../../components/blocks.js";
import { Arguments, Change } from "../../components/change.js";
import { Countdown } from "../../components/countdown.js";
import { iconOfSource } from "../../components/pictures.js";
import { TaintNote } from "../../components/taint.js";
import { deviceOf, roomOf } from "../../state/house.js";
import { wording } from "../../words/wording.js";
import { Decision } from "./decision.js";

const PERIODS = { minute: "this minute", hour: "this hour", day: "today", month: "this month" };

const LAPSED: Partial<Record<Reason, string>> = {
  kill_switch: "Everything was stopped when this was asked.",
  paused: "The agents were paused when this was asked.",
  hold: "An earlier change had priority when this was asked.",
  cap: "It went over an allowance when it was asked.",
  trust: "This agent had to ask first at the time.",
};

/** A goal or a one-off reads as a sentence. A tool's arguments are shown as they are. */
function Asked({ approval }: { approval: Approval }): VNode {
  const exact = <Arguments params={approval.params} />;
  if (!wording.saysAll(approval)) return exact;
  return (
    <>
      <p class="asked">{wording.request(approval)}</p>
      {Object.keys(approval.params).length > 0 && (
        <details>
          <summary>Exactly as asked</summary>
          {exact}
        </details>
      )}
    </>
  );
}

function Wanted({ approval }: { approval: Approval }): VNode {
  const { request, params } = approval;
  const device = deviceOf(request.device);
  const room = roomOf(request.device);
  if (room && isRecord(params.week)) {
    const lines = (week: Params): string => wording.week(week).join("\n");
    return (
      <Facts
        facts={[
          ["Week now", lines(room.week)],
          ["New week", <strong key="new">{lines(params.week)}</strong>],
        ]}
      />
    );
  }
  if (!device || !kindOfAction(request.action)) return <Asked approval={approval} />;
  return <Change device={device} from={device.state} to={params} />;
}

function capFact({ unit, per, limit, left }: CapLeft): [string, string] {
  const words =
    unit === "amount" ? `${wording.money(left)} of ${wording.money(limit)}` : `${left} of ${limit} times`;
  return [`Left ${PERIODS[per]}`, words];
}

/** `place` is the card's position in its list: one that slides under a finger counts as new. */
export function ApprovalCard({ approval, place }: { approval: Approval; place: number }): VNode {
  const { request, source, reasons, lapsed, details, cost } = approval;
  const title = request.device ? wording.device(request.device) : actionWords(request.action);
  const terms: [string, string][] = approval.caps.map(capFact);
  if (cost !== undefined) terms.unshift(["Amount", wording.money(cost)]);
  if (request.for) terms.unshift(["Lasts", durationWords(request.for)]);
  return (
    <article class="card padded stack approval" aria-label={title}>
      <header class="row">
        <Disc icon={iconOfSource(source)} tone="warn" />
        <div class="row-words">
          <h2>{title}</h2>
          <small>
            Asked by {wording.source(source)} · {wording.time(approval.created_at)}
          </small>
        </div>
      </header>
      {request.reason && <blockquote>{request.reason}</blockquote>}
      <div class="inset">
        <Wanted approval={approval} />
        {terms.length > 0 && <Facts facts={terms} />}
      </div>
      <div class="stack tight">
        <h3>Why you are asked</h3>
        <ul class="reasons">
          {reasons.map((reason, index) =>
            lapsed.includes(reason) ? (
              <li key={reason} class="muted">
                {own(LAPSED, reason) ?? "A limit stood in its way when this was asked."} That no longer
                applies.
              </li>
            ) : (
              <li key={reason}>
                {REASONS[reason]}
                <small>
                  {wording.particulars(reason, details[index] ?? "", approval.grounds?.[index] ?? [])}
                </small>
              </li>
            ),
          )}
        </ul>
      </div>
      <TaintNote taint={approval.taint} />
      <Decision approval={approval} place={place} />
      <footer>
        <small>
          Expires in <Countdown until={approval.expires_at} />
        </small>
        {/* A tool has no other name that tells it from a similar one. */}
        {!own(ACTIONS, request.action) && (
          <small>
            <code>{request.action}</code>
          </small>
        )}
      </footer>
    </article>
  );
}
