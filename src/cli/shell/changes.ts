import { setTimeout } from "node:timers/promises";
import type { Activity } from "../../model/action.js";
import type { Calls, Snapshot } from "../../model/api.js";
import { SECOND_MS } from "../../model/duration.js";
import type { KillState } from "../../model/oversight.js";
import { isOnItsWay } from "../../model/progress.js";
import { type PeopleWords, wordsOfHome } from "../../model/words/people.js";
import { printable } from "../../model/words/printable.js";
import type { DaemonClient } from "../local-client.js";

const LARGEST_PAGE = 1000;
const CHECK_EVERY_MS = 250;
const LONGEST_WAIT_MS = 90 * SECOND_MS;
const ENGAGE_TIMEOUT_MS = 10 * SECOND_MS;

export function wordsOf({
  devices,
  clock,
  ...home
}: Pick<Snapshot, "devices" | "clock" | "timezone" | "temperature_unit" | "currency">): PeopleWords {
  return wordsOfHome(
    home,
    (id) => devices.find((device) => device.id === id),
    () => Date.parse(clock.now),
  );
}

/** The first page for each filter, as one list. The filters keep a flood of denials from burying what is sought. */
export async function newest(
  daemon: DaemonClient,
  ...filters: Calls["activity.list"]["params"][]
): Promise<Activity[]> {
  const pages = await Promise.all(
    filters.map((filter) => daemon.call("activity.list", { ...filter, limit: LARGEST_PAGE })),
  );
  return pages.flatMap(({ activity }) => activity).sort((a, b) => b.sequence - a.sequence);
}

/** Newest first. Under the switch, that is all whose window was open when it was engaged. */
export async function undoableChanges(daemon: DaemonClient, killSwitch: KillState): Promise<Activity[]> {
  const moment = killSwitch.since ?? (await daemon.call("clock.get", {})).now;
  const asked = { no_routine: true };
  const acted = await newest(daemon, { ...asked, outcome: "executed" }, { ...asked, outcome: "unconfirmed" });
  return acted.filter(({ undo_until }) => undo_until && Date.parse(undo_until) > Date.parse(moment));
}

/** A reversal that waits for its device's turn is not listed yet, but the request ahead of it is. */
async function untilQuiet(daemon: DaemonClient): Promise<void> {
  const giveUpMs = performance.now() + LONGEST_WAIT_MS;
  const isBusy = async (): Promise<boolean> =>
    (await newest(daemon, { outcome: "unconfirmed" })).some(isOnItsWay);
  while ((await isBusy()) && performance.now() < giveUpMs) await setTimeout(CHECK_EVERY_MS);
}

export interface Engaged {
  state: KillState;
  /** Waits for the reversals that follow, and gives them oldest first. */
  reversals(): Promise<Activity[]>;
}

export async function engage(
  daemon: DaemonClient,
  options: Calls["kill.engage"]["params"],
): Promise<Engaged> {
  // Sent together, so that the switch waits for no answer.
  const [before, state] = await Promise.all([
    daemon.call("activity.list", { limit: 1 }),
    daemon.call("kill.engage", options, ENGAGE_TIMEOUT_MS),
  ]);
  const lastSequence = before.activity[0]?.sequence ?? 0;
  return {
    state,
    async reversals() {
      await untilQuiet(daemon);
      const recent = await newest(daemon, { source_kind: "person" }, { source_kind: "system" });
      return recent.filter(({ sequence, purpose }) => sequence > lastSequence && purpose).reverse();
    },
  };
}

function lineFor(reversal: Activity, words: PeopleWords): string {
  const change = words.fullRequest(reversal);
  if (reversal.outcome === "executed") return `Put back ${change}.`;
  if (reversal.outcome === "unconfirmed")
    return `Sent, and not confirmed: ${change}. ${words.verdict(reversal)}`;
  const hint = reversal.reason === "undo_conflict" ? " Add --force to overrule that change." : "";
  return `Not put back: ${change}. ${words.verdict(reversal)}${hint}`;
}

/** A line for each. Any that did not surely happen makes the command fail. */
export function reportReversals(reversals: readonly Activity[], words: PeopleWords): void {
  for (const reversal of reversals) console.log(printable(lineFor(reversal, words)));
  if (reversals.some(({ outcome }) => outcome !== "executed")) process.exitCode = 1;
}
