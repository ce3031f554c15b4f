import { setTimeout } from "node:timers/promises";
import type { Activity } from "../../model/action.js";
import { SECOND_MS } from "../../model/duration.js";
import { CallError } from "../../model/errors.js";
import { printable } from "../../model/words/printable.js";
import { type DaemonClient, NoAnswerError, withDaemon } from "../local-client.js";
import { engage, reportReversals, undoableChanges, wordsOf } from "./changes.js";
import type { StoredState } from "./stored-switch.js";

/** Long enough for a daemon that is just starting. */
const PATIENCE_MS = 15 * SECOND_MS;
const RETRY_MS = 250;

export interface KillOptions {
  reason?: string;
  rollback?: boolean;
}

function ranByItself({ source, approved_by }: Activity): boolean {
  return ["rule", "planner", "agent"].includes(source.kind) && !approved_by;
}

async function engageLive(daemon: DaemonClient, options: KillOptions): Promise<void> {
  const { state, reversals } = await engage(daemon, options);
  console.log('The kill switch is engaged. "hearthgate kill --release" releases it.');
  const { fault } = await daemon.call("daemon.status", {});
  if (fault) console.error(`It may not outlive a restart. ${fault}`);
  const words = wordsOf(await daemon.call("home.snapshot", {}));
  reportReversals(await reversals(), words);

  for (const { device, property, returns_to, owed } of (await daemon.call("lease.list", {})).leases) {
    if (!owed) continue;
    console.log(
      printable(
        `Still owed: ${words.state(device, { [property]: returns_to })}. It is asked until it confirms.`,
      ),
    );
    process.exitCode = 1;
  }
  if (!options.rollback) return;
  for (const change of (await undoableChanges(daemon, state)).filter(ranByItself)) {
    const why = change.protective ? "It is protective." : "It has been changed since, or cannot be reached.";
    console.log(printable(`Left as it is: ${words.fullRequest(change)}. ${why}`));
  }
}

function reportStored(home: string, { left_running }: StoredState, { rollback }: KillOptions): void {
  console.log(`No daemon is running for ${home}. The kill switch is stored, and its next start is under it.`);
  for (const lease of left_running)
    console.log(printable(`Left running until then, unless the device has its own timer: ${lease}.`));
  if (rollback) console.log("Nothing was taken back. Start the daemon, and run this again.");
  if (rollback || left_running.length > 0) process.exitCode = 1;
}

/** It ends well only if the house has stopped, and all that was to go back has. */
export async function kill(
  home: string,
  options: KillOptions,
  patienceMs: number = PATIENCE_MS,
): Promise<void> {
  const giveUpMs = performance.now() + patienceMs;
  for (;;) {
    try {
      return await withDaemon(home, (daemon) => engageLive(daemon, options));
    } catch (error) {
      if (!(error instanceof NoAnswerError)) throw error;
    }
    const { storeEngagement, whileDown } = await import("./stored-switch.js");
    const stored = whileDown(home, () => storeEngagement(home, options.reason));
    if (stored) return reportStored(home, stored, options);
    if (performance.now() >= giveUpMs) {
      storeEngagement(home, options.reason);
      throw new CallError(
        "unavailable",
        "The daemon is running but does not answer, and may still command devices. Stop or restart it now: the kill switch is stored, and its next start is under it.",
      );
    }
    await setTimeout(RETRY_MS);
  }
}

export function release(home: string): Promise<void> {
  return withDaemon(home, async (daemon) => {
    const { engaged } = await daemon.call("kill.get", {});
    await daemon.call("kill.release", {});
    console.log(
      engaged
        ? "The kill switch is released. Rules and the planner ask afresh."
        : "The kill switch was not engaged.",
    );
  });
}
