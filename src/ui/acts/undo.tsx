import type { VNode } from "preact";
import type { Activity, Result } from "../../model/action.js";
import { Note } from "../components/blocks.js";
import { CallButton } from "../components/button.js";
import { Change } from "../components/change.js";
import { Countdown } from "../components/countdown.js";
import { ConfirmSheet } from "../components/sheet.js";
import { call } from "../link/link.js";
import { useHomeNowMs } from "../state/home-clock.js";
import { deviceOf, house, isPerson, useHouse } from "../state/house.js";
import { openSheet, showToast } from "../state/overlays.js";
import { wording } from "../words/wording.js";
import { report } from "./report.js";

/** Those that this person can still undo. While everything is stopped, the windows stand still. */
export function useUndoable(items: readonly Activity[]): Activity[] {
  const { kill_switch } = useHouse();
  const nowMs = useHomeNowMs();
  const cutoffMs = kill_switch.engaged && kill_switch.since ? Date.parse(kill_switch.since) : nowMs;
  return items.filter(
    ({ outcome, undo_until, undone_by }) =>
      isPerson() &&
      (outcome === "executed" || outcome === "unconfirmed") &&
      !undone_by &&
      Date.parse(undo_until ?? "") > cutoffMs,
  );
}

interface UndoProps {
  /** One undoable change, or all those of one group. */
  items: readonly Activity[];
  look?: "primary";
}

export function UndoButton({ items, look }: UndoProps): VNode | null {
  const until = items.map(({ undo_until }) => undo_until).sort()[0];
  if (!until) return null;
  return (
    <CallButton
      icon="undo"
      look={look}
      subject={items.map(({ id }) => id).join()}
      onPress={() => undo(items)}
    >
      <span>
        {items.length > 1 ? "Undo all" : "Undo"}
        {!house().kill_switch.engaged && (
          <small>
            <Countdown until={until} /> left
          </small>
        )}
      </span>
    </CallButton>
  );
}

async function undo(items: readonly Activity[]): Promise<void> {
  if (house().kill_switch.engaged) return takeBack(items);
  const results = await reverse(items, false);
  const conflicts = results.filter(({ reason }) => reason === "undo_conflict");
  if (conflicts.length > 0) openSheet(<ConflictSheet items={items} conflicts={conflicts} />);
  else reportUndo(results);
}

async function reverse(items: readonly Activity[], force: boolean): Promise<Result[]> {
  const group = items.length > 1 && items[0]?.group;
  if (group) return (await call("group.undo", { group, force })).results;
  return Promise.all(items.map(({ id }) => call("action.undo", { id, force })));
}

function reportUndo(results: readonly Result[]): void {
  const shown = results.find(({ outcome }) => outcome !== "executed") ?? results[0];
  if (shown) report(shown, "Undone.");
  else showToast("quiet", "There was nothing left to undo.");
}

/** Under the switch only a rollback can reverse anything. It answers before the devices do, and cannot be forced. */
async function takeBack(items: readonly Activity[]): Promise<void> {
  await call("kill.engage", { rollback: items.map(({ id }) => id) });
  showToast("quiet", "Taking it back, unless it has been changed again since. Activity shows the result.");
}

function ConflictSheet({
  items,
  conflicts,
}: {
  items: readonly Activity[];
  conflicts: readonly Result[];
}): VNode {
  useHouse();
  const stuck = items.filter(
    ({ id }) => items.length === 1 || conflicts.some(({ reversal_of }) => reversal_of === id),
  );
  return (
    <ConfirmSheet
      title="It has changed since"
      confirm="Undo anyway"
      onConfirm={async () => reportUndo(await reverse(stuck, true))}
    >
      <Note tone="warn" icon="alert">
        Someone or something made a later change. Undoing now would overwrite that one too.
      </Note>
      {stuck.map((item) => {
        const device = deviceOf(item.request.device);
        return (
          <div key={item.id} class="stack tight">
            <p>
              You are undoing “{wording.request(item)}”.{" "}
              {device && `That would change ${wording.device(device.id)}:`}
            </p>
            {device && <Change device={device} from={device.state} to={item.before ?? {}} />}
          </div>
        );
      })}
    </ConfirmSheet>
  );
}
