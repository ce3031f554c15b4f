import type { Activity } from "../../model/action.js";
import { CallError } from "../../model/errors.js";
import type { PeopleWords } from "../../model/words/people.js";
import { printable } from "../../model/words/printable.js";
import { type DaemonClient, withDaemon } from "../local-client.js";
import { engage, newest, reportReversals, undoableChanges, wordsOf } from "./changes.js";

export interface UndoOptions {
  group?: boolean;
  force?: boolean;
}

/** A device's name wins over an id, since an agent chooses its own ids. */
function choose(changes: readonly Activity[], what: string | undefined, words: PeopleWords): Activity {
  const named =
    changes.find(({ request }) => what === undefined || request.device === what) ??
    changes.find(
      ({ request: { device } }) => device && words.device(device).toLowerCase() === what?.toLowerCase(),
    ) ??
    changes.find(({ id }) => id === what);
  if (named) return named;
  const [match, ...others] = changes.filter(({ id }) => what && id.endsWith(what));
  if (others.length > 0) throw new CallError("invalid", `Several ids end with "${what}". Type more of it.`);
  if (match) return match;
  const hint = `Nothing that can still be undone matches "${what}". "hearthgate status" lists what can.`;
  throw new CallError("not_found", changes.length > 0 ? hint : "There is nothing that can still be undone.");
}

async function takeBack(
  daemon: DaemonClient,
  { id, group }: Activity,
  options: UndoOptions,
): Promise<Activity[]> {
  const { force } = options;
  const results =
    options.group && group
      ? (await daemon.call("group.undo", { group, force })).results
      : [await daemon.call("action.undo", { id, force })];
  const activity = await newest(daemon, { source_kind: "person" });
  return results.flatMap((result) => activity.find((reversal) => reversal.id === result.id) ?? []);
}

export function undo(home: string, what: string | undefined, options: UndoOptions): Promise<void> {
  return withDaemon(home, async (daemon) => {
    const killSwitch = await daemon.call("kill.get", {});
    if (killSwitch.engaged && options.force)
      throw new CallError("conflict", "No undo can be forced while the kill switch is engaged.");
    const changes = await undoableChanges(daemon, killSwitch);
    const words = wordsOf(await daemon.call("home.snapshot", {}));
    const chosen = choose(changes, what, words);
    const targets =
      options.group && chosen.group ? changes.filter(({ group }) => group === chosen.group) : [chosen];
    for (const change of targets)
      console.log(printable(`Undoing ${words.fullRequest(change)}, by ${words.source(change.source)}.`));
    if (!killSwitch.engaged) return reportReversals(await takeBack(daemon, chosen, options), words);
    // Under the switch only a rollback leaves.
    const engaged = await engage(daemon, { rollback: targets.map(({ id }) => id) });
    reportReversals(await engaged.reversals(), words);
  });
}
