import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Activity, UndoPreview } from "../../model/action.js";
import { Note } from "../components/blocks.js";
import { Button, CallButton } from "../components/button.js";
import { Change } from "../components/change.js";
import { Countdown } from "../components/countdown.js";
import { Sheet } from "../components/sheet.js";
import { call } from "../link/link.js";
import { useHomeNowMs } from "../state/home-clock.js";
import { deviceOf, house, isMe, isPerson, useHouse } from "../state/house.js";
import { closeSheet, openSheet, showToast } from "../state/overlays.js";
import { useStore } from "../state/store.js";
import { wording } from "../words/wording.js";
import { report } from "./report.js";
import { drafts, isOvertaken, type TapRun } from "./tap-runs.js";

/** A timed change that has ended, or has been replaced, leaves nothing to take back. */
function isOver({ id, lease_until }: Activity): boolean {
  return (
    lease_until !== undefined && !house().leases.some(({ action_id, owed }) => action_id === id && !owed)
  );
}

/** Those that this person can still undo. While everything is stopped, the windows stand still. */
export function useUndoable(items: readonly Activity[]): Activity[] {
  const { kill_switch, activity } = useHouse();
  const nowMs = useHomeNowMs();
  const cutoffMs = kill_switch.engaged && kill_switch.since ? Date.parse(kill_switch.since) : nowMs;
  return items.filter(
    (item) =>
      isPerson() &&
      (item.outcome === "executed" || item.outcome === "unconfirmed") &&
      !item.undone_by &&
      Date.parse(item.undo_until ?? "") > cutoffMs &&
      !isOver(item) &&
      !isOvertaken(item, activity),
  );
}

interface UndoProps {
  /** One undoable change, or all those of one group. */
  items: readonly Activity[];
  /** The run of taps to take back, where it may have no row yet. */
  run?: TapRun;
  look?: "primary";
}

export function UndoButton({ items, look, ...props }: UndoProps): VNode | null {
  const series = items[0]?.request.series;
  const run = useStore(drafts).find((draft) => draft.run.series === series)?.run ?? props.run;
  const until = items.map(({ undo_until }) => undo_until).sort()[0];
  if (!until && !run) return null;
  return (
    <CallButton
      icon="undo"
      look={look}
      subject={run?.series ?? series ?? items.map(({ id }) => id).join()}
      onPress={() => (run ? run.undo() : undo(items))}
    >
      <span class="undo-words">
        {items.length > 1 ? "Undo all" : "Undo"}
        {until && !house().kill_switch.engaged && (
          <small>
            <Countdown until={until} /> left
          </small>
        )}
      </span>
    </CallButton>
  );
}

async function preview(items: readonly Activity[]): Promise<UndoPreview[]> {
  return (await call("undo.preview", { ids: items.map(({ id }) => id) })).previews;
}

function isConflict({ reason }: UndoPreview): boolean {
  return reason === "undo_conflict";
}

/** It looks first, so that nothing is half done by the time that a conflict is shown. */
async function undo(items: readonly Activity[]): Promise<void> {
  if (house().kill_switch.engaged) return takeBack(items);
  const previews = await preview(items);
  if (previews.some(isConflict)) openSheet(<ConflictSheet items={items} previews={previews} />);
  else await reverse(items, false);
}

async function reverse(items: readonly Activity[], force: boolean): Promise<void> {
  // Taking back one's own change leaves no trace. Taking back another's must keep it from being made again.
  const hold = !items.every(({ source }) => isMe(source));
  const { results } = await call("undo.many", { ids: items.map(({ id }) => id), force, hold });
  const shown = results.find(({ outcome }) => outcome !== "executed") ?? results[0];
  if (shown) report(shown, "Undone.");
  else showToast("quiet", "There was nothing left to undo.");
}

/** Under the switch only a rollback can reverse anything. It answers before the devices do, and cannot be forced. */
async function takeBack(items: readonly Activity[]): Promise<void> {
  await call("kill.engage", { rollback: items.map(({ id }) => id) });
  showToast("quiet", "Taking it back, unless it has been changed again since. Activity shows the result.");
}

function ConflictSheet({ items, ...props }: { items: readonly Activity[]; previews: UndoPreview[] }): VNode {
  useHouse();
  const [previews, setPreviews] = useState(props.previews);
  const conflicts = new Map(previews.filter(isConflict).map(({ id, params }) => [id, params]));
  const others = items.filter(({ id }) => !conflicts.has(id));

  async function go(chosen: readonly Activity[], force: boolean): Promise<void> {
    // A timed change can end while the sheet is open, and the undo then goes back to another value.
    const fresh = await preview(items);
    if (JSON.stringify(fresh) !== JSON.stringify(previews)) {
      setPreviews(fresh);
      return showToast("warn", "Something has changed. Please look again.");
    }
    closeSheet();
    await reverse(chosen, force);
  }

  return (
    <Sheet title="It has changed since">
      <Note tone="warn" icon="alert">
        Someone or something made a later change, which undoing would overwrite. Nothing has been undone yet.
      </Note>
      {items.map((item) => {
        const device = deviceOf(item.request.device);
        const to = conflicts.get(item.id);
        return (
          to && (
            <div key={item.id} class="stack tight">
              <p>
                You are undoing “{wording.request(item)}”.{" "}
                {device && `That would change ${wording.device(device.id)}:`}
              </p>
              {device && <Change device={device} from={device.state} to={to} />}
            </div>
          )
        );
      })}
      {others.length > 0 && (
        <CallButton onPress={() => go(others, false)}>
          Undo only {others.map((item) => `“${wording.request(item)}”`).join(", ")}
        </CallButton>
      )}
      <div class="buttons">
        <Button onPress={closeSheet}>Cancel</Button>
        <CallButton look="primary" onPress={() => go(items, true)}>
          {others.length > 0 ? "Undo all anyway" : "Undo anyway"}
        </CallButton>
      </div>
    </Sheet>
  );
}
