import type { VNode } from "preact";
import type { Approval } from "../../../model/oversight.js";
import { Countdown } from "../../components/countdown.js";
import { TaintNote } from "../../components/taint.js";
import { CardHeader, Reasons, Terms, ToolName, titleOf } from "./card-parts.js";
import { Decision } from "./decision.js";

/** `place` is the card's position in its list: one that slides under a finger counts as new. */
export function ApprovalCard({ approval, place }: { approval: Approval; place: number }): VNode {
  const title = titleOf(approval);
  return (
    <article class="card padded stack approval" aria-label={title}>
      <CardHeader title={title} approval={approval} />
      {approval.request.reason && <blockquote>{approval.request.reason}</blockquote>}
      <Terms approval={approval} />
      <div class="stack tight">
        <h3>Why you are asked</h3>
        <Reasons approval={approval} />
      </div>
      <TaintNote taint={approval.taint} />
      <Decision approval={approval} place={place} />
      <footer>
        <small>
          Expires in <Countdown until={approval.expires_at} />
        </small>
        <ToolName approval={approval} />
      </footer>
    </article>
  );
}
