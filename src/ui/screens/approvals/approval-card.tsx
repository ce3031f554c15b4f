import type { VNode } from "preact";
import type { CapLeft } from "../../../model/ground.js";
import type { Approval } from "../../../model/oversight.js";
import { actionWords, durationWords } from "../../../model/words/names.js";
import { REASONS } from "../../../model/words/people.js";
import { Disc, Facts } from "../../components/blocks.js";
import { Arguments, Change } from "../../components/change.js";
import { Countdown } from "../../components/countdown.js";
import { iconOfSource } from "../../components/pictures.js";
import { TaintNote } from "../../components/taint.js";
import { deviceOf } from "../../state/house.js";
import { wording } from "../../words/wording.js";
import { Decision } from "./decision.js";

const PERIODS = { minute: "this minute", hour: "this hour", day: "today", month: "this month" };

function capFact({ unit, per, limit, left }: CapLeft): [string, string] {
  const words =
    unit === "amount" ? `${wording.money(left)} of ${wording.money(limit)}` : `${left} of ${limit} times`;
  return [`Left ${PERIODS[per]}`, words];
}

/** `place` is the card's position in its list: one that slides under a finger counts as new. */
export function ApprovalCard({ approval, place }: { approval: Approval; place: number }): VNode {
  const { request, params, source, reasons, details, cost } = approval;
  const device = deviceOf(request.device);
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
        {device ? <Change device={device} from={device.state} to={params} /> : <Arguments params={params} />}
        {terms.length > 0 && <Facts facts={terms} />}
      </div>
      <div class="stack tight">
        <h3>Why you are asked</h3>
        <ul class="reasons">
          {reasons.map((reason, index) => (
            <li key={`${reason} ${details[index]}`}>
              {REASONS[reason]}
              <small>
                {wording.particulars(reason, details[index] ?? "", approval.grounds?.[index] ?? [])}
              </small>
            </li>
          ))}
        </ul>
      </div>
      <TaintNote taint={approval.taint} />
      <Decision approval={approval} place={place} />
      <footer>
        <small>
          Expires in <Countdown until={approval.expires_at} />
        </small>
        <small>{request.action}</small>
      </footer>
    </article>
  );
}
