import { KillSwitchState } from "../../door/kill-switch-state.js";
import { SHELL } from "../../model/access.js";
import type { Clock } from "../../model/clock.js";
import type { KeyValueStores } from "../../model/key-value-store.js";
import type { PropertyRecord } from "../../model/records.js";
import { sourceOf } from "../../model/source.js";
import { Tokens } from "../../server/access/tokens.js";
import type { Link } from "../../store/audit-chain.js";
import { openStore, type Store } from "../../store/store.js";
import { Timeline } from "../../store/timeline.js";
import { type KeyValueRow, type Present, readPresent } from "./present.js";

// A restore brings records back. It cannot take the house back, so it must turn back no safeguard.

/** The key-value stores that are records. Any other is about the present, so a new one is safe without a line here. */
const RECORDS: readonly string[] = [
  "agent_conversations",
  "agent_notes",
  "energy_ledger",
  "rule_drafts",
  "thinning",
] satisfies (keyof KeyValueStores)[];
/** Secrets that work once, and may have been used since the backup. */
const SINGLE_USE: (keyof KeyValueStores)[] = ["access.pairings", "access.tickets", "notify.buttons"];
/** The daemon may have run for long after the backup, so its last sign of life there dates no outage. */
const OUTDATED: (keyof KeyValueStores)[] = [...SINGLE_USE, "notify.life"];

export interface CarriedOver {
  head: Link;
  /** Whether all that happened since the backup could be taken into account. */
  complete: boolean;
  engaged: boolean;
  tokenNames: string[];
}

function isLeased([keyValues, , item]: KeyValueRow): boolean {
  const records = keyValues === "properties" ? (JSON.parse(item) as Record<string, PropertyRecord>) : {};
  return Object.values(records).some(({ lease }) => lease);
}

function carryState({ prepare }: Store, present: Present | undefined): void {
  const { keyValueStores = [], spends = [], continuesBackup = false } = present ?? {};
  const listed = "shelf IN (SELECT value FROM json_each(?))";
  if (continuesBackup) prepare(`DELETE FROM shelves WHERE NOT ${listed}`).run(JSON.stringify(RECORDS));
  else prepare(`DELETE FROM shelves WHERE ${listed}`).run(JSON.stringify(OUTDATED));
  for (const row of keyValueStores.filter(
    continuesBackup ? ([keyValues]) => !RECORDS.includes(keyValues) : isLeased,
  ))
    prepare("INSERT OR REPLACE INTO shelves VALUES (?, ?, ?)").run(row);
  if (continuesBackup) prepare("DELETE FROM spends").run();
  for (const row of spends) prepare(`INSERT OR IGNORE INTO spends VALUES (${row.map(() => "?")})`).run(row);
}

/** What was open in the backup may have been approved, collected or undone since. The door closes it at its start. */
function endWhatWasOpen({ actions, cards, audit }: Store, undoUntilMs: number): void {
  const nowMs = audit.timeline.now();
  for (const card of cards.waiting()) cards.put({ ...card, expiresAtMs: nowMs });
  // As if collected, so that no cap is given back.
  for (const permit of actions.awaiting("collection"))
    actions.update({ ...permit, awaits: "report", deadlineMs: nowMs });
  for (const { undo, ...record } of actions.undoableAt(undoUntilMs))
    actions.update({ ...record, undo: undo && { ...undo, untilMs: undoUntilMs } });
}

/** Makes an unpacked backup fit to take the place of the present data, and writes `note` into its log. */
export function carryOver(
  staged: string,
  dataDirectory: string,
  clock: Clock,
  note: Record<string, unknown>,
): CarriedOver {
  let shiftMs = 0;
  const shifted: Clock = {
    now: () => clock.now(),
    monotonic: () => clock.monotonic() + shiftMs,
    after: (delayMs, callback) => clock.after(delayMs, callback),
  };
  const store = openStore({ dataDirectory: staged, clock: shifted, scrub: (text) => text });
  try {
    const { audit, committer, keyValues } = store;
    const present = readPresent(dataDirectory, audit.head());
    const complete = present?.continuesBackup ?? false;
    // The deadlines that come along are in the present's steady time, which differs by each step of the clock since.
    if (present && complete) shiftMs = new Timeline(clock, present.last).now() - audit.timeline.now();
    const source = sourceOf(SHELL);
    const switchState = committer.commitNow(() => {
      carryState(store, present);
      const replaced = present && { sequence: present.last.sequence, hash: present.last.hash };
      audit.append({ kind: "restore", source, data: { ...note, replaced, complete } });
      const switchState = new KillSwitchState(keyValues("kill_switch"), audit.timeline);
      if (!complete && !switchState.engaged) {
        const reason = "a backup was restored, and what has happened since is not known";
        switchState.set({ by: SHELL.name, reason, sinceMs: audit.timeline.now() });
        audit.append({ kind: "kill_switch", source, data: { engaged: true, reason, rollback: false } });
      }
      // Under the switch, a rollback counts from when it was engaged.
      endWhatWasOpen(store, switchState.engagement?.sinceMs ?? audit.timeline.now());
      return switchState;
    });
    const tokenNames = new Tokens({ keyValues, audit, clock }).list().map(({ name }) => name);
    return { head: audit.head(), complete, engaged: switchState.engaged, tokenNames };
  } finally {
    store.close();
  }
}
