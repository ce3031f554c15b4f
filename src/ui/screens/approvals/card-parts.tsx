import type { VNode } from "preact";
import type { Params, Reason } from "../../../model/action.js";
import type { CapLeft } from "../../../model/ground.js";
import { isRecord, own } from "../../../model/json.js";
import { kindOfAction } from "../../../model/kinds/index.js";
import type { Approval } from "../../../model/oversight.js";
import { ACTIONS, actionWords, durationWords } from "../../../model/words/names.js";
import { REASONS } from "../../../model/words/verdicts.js";
import { Disc, Facts } from "../../components/blocks.js";
import { Arguments, Change } from "../../components/change.js";
import { iconOfSource } from "../../components/pictures.js";
import { deviceOf, roomOf } from "../../state/house.js";
import { wording } from "../../words/wording.js";

const PERIODS = { minute: "this minute", hour: "this hour", day: "today", month: "this month" };

const LAPSED: Partial<Record<Reason, string>> = {
  kill_switch: "Everything was stopped when this was asked.",
  paused: "The agents were paused when this was asked.",
  hold: "An earlier change had priority when this was asked.",
  cap: "It went over an allowance when it was asked.",
  trust: "This agent had to ask first at the time.",
};

interface TermsProps {
  approval: Approval;
  /** Shows the exact arguments without a tap. */
  open?: boolean;
}

/** A goal or a one-off reads as a sentence. A tool's arguments are shown as they are. */
function Asked({ approval, open }: TermsProps): VNode {
  const exact = <Arguments params={approval.params} />;
  if (!wording.saysAll(approval)) return exact;
  return (
    <>
      {/* The "tomorrow" of a one-off may be today by now. */}
      <p class="asked">{wording.request({ ...approval, data: { at: approval.needed_at } })}</p>
      {Object.keys(approval.params).length > 0 && (
        <details open={open}>
          <summary>Exactly as asked</summary>
          {exact}
        </details>
      )}
    </>
  );
}

function Wanted({ approval, open }: TermsProps): VNode {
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
  if (!device || !kindOfAction(request.action)) return <Asked approval={approval} open={open} />;
  return <Change device={device} from={device.state} to={params} />;
}

function capFact({ unit, per, limit, left }: CapLeft): [string, string] {
  const words =
    unit === "amount" ? `${wording.money(left)} of ${wording.money(limit)}` : `${left} of ${limit} times`;
  return [`Left ${PERIODS[per]}`, words];
}

export function titleOf({ request }: Approval): string {
  return request.device ? wording.device(request.device) : actionWords(request.action);
}

/** What a card asks for, for how long and at what cost. */
export function Terms({ approval, open }: TermsProps): VNode {
  const { request, cost, needed_at } = approval;
  const terms: [string, string][] = approval.caps.map(capFact);
  if (cost !== undefined) terms.unshift(["Amount", wording.money(cost)]);
  if (request.for) terms.unshift(["Lasts", durationWords(request.for)]);
  if (needed_at) terms.unshift(["First needed", wording.time(needed_at)]);
  return (
    <div class="inset">
      <Wanted approval={approval} open={open} />
      {terms.length > 0 && <Facts facts={terms} />}
    </div>
  );
}

export function Reasons({ approval }: { approval: Approval }): VNode {
  const { reasons, lapsed, details } = approval;
  return (
    <ul class="reasons">
      {reasons.map((reason, index) =>
        lapsed.includes(reason) ? (
          <li key={reason} class="muted">
            {own(LAPSED, reason) ?? "A limit stood in its way when this was asked."} That no longer applies.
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
  );
}

export function CardHeader({
  title,
  approval: { source, created_at },
}: {
  title: string;
  approval: Approval;
}): VNode {
  return (
    <header class="row">
      <Disc icon={iconOfSource(source)} tone="warn" />
      <div class="row-words">
        <h2>{title}</h2>
        <small>
          Asked by {wording.source(source)} · {wording.time(created_at)}
        </small>
      </div>
    </header>
  );
}

/** A tool has no other name that tells it from a similar one. */
export function ToolName({ approval: { request } }: { approval: Approval }): VNode | null {
  return own(ACTIONS, request.action) ? null : (
    <small>
      <code>{request.action}</code>
    </small>
  );
}
