import type { VNode } from "preact";
import type { Activity } from "../../model/action.js";
import { kindOfAction } from "../../model/kinds/index.js";
import { CallButton } from "../components/button.js";
import { call } from "../link/link.js";
import { isPerson } from "../state/house.js";
import { wording } from "../words/wording.js";
import { follow } from "./ask.js";

/** Offered only where the line beside it says all that would be done. */
export function RunButton({ item }: { item: Activity }): VNode | null {
  const { id, outcome, request, source } = item;
  const isSaid = request.device ? kindOfAction(request.action) !== undefined : wording.saysAll(item);
  // A person's own request rehearses only under `dry_run: true`, and would do so again.
  const isRunnable = outcome === "dry_run" && source.kind !== "gateway" && source.kind !== "person";
  if (!isRunnable || !isSaid || !isPerson()) return null;
  return (
    <CallButton onPress={async () => follow(await call("action.run", { id }), "Done.")}>
      Do it now<span class="unseen">: {wording.request(item)}</span>
    </CallButton>
  );
}
