import type { VNode } from "preact";
import type { Standing } from "../../model/oversight.js";
import type { Source } from "../../model/source.js";
import { capitalise, count } from "../../model/words/names.js";
import { Row } from "../components/blocks.js";
import { Button } from "../components/button.js";
import { confirmFirst } from "../components/sheet.js";
import { TaintNote } from "../components/taint.js";
import { call } from "../link/link.js";
import { isOwner } from "../state/house.js";
import { wording } from "../words/wording.js";

const STRIKES: Record<Standing["strikes"][number]["cause"], string> = {
  bounds: "Asked for more than your limits allow",
  rejected: "A request was rejected",
  undone: "A change was undone",
};

/** An outside agent has a token, and so a role. */
export function isAssistant({ kind, role }: Source): boolean {
  return kind === "agent" && !role;
}

export function StandingCard({ standing }: { standing: Standing }): VNode {
  const { id, source, autonomous, strikes, taint, until } = standing;
  const name = capitalise(wording.source(source));
  const asks = `Has to ask first${until ? ` until ${wording.time(until)}` : ""}`;
  const restore = autonomous ? "Clear its record" : "Restore trust";
  const askToRestore = (): void =>
    confirmFirst({
      title: `${restore}?`,
      consequence: `${name} starts with a clean record, and acts by itself within your limits.`,
      confirm: restore,
      onConfirm: () => call("standing.restore", { id }),
    });
  return (
    <article class="card padded stack tight" aria-label={name}>
      <Row
        icon="spark"
        tone={autonomous ? "good" : "warn"}
        title={name}
        detail={autonomous ? "Acts by itself, within your limits" : asks}
      />
      {strikes.length > 0 && (
        <div class="inset padded stack tight">
          <strong>{count(strikes.length, "mistake")} in the last hour</strong>
          {strikes.map(({ at, cause, action_id }) => (
            <small key={action_id}>
              {wording.time(at)} · {STRIKES[cause]}
            </small>
          ))}
        </div>
      )}
      <TaintNote taint={taint} />
      {isOwner() && <Button onPress={askToRestore}>{restore}</Button>}
    </article>
  );
}
