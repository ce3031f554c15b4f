import type { VNode } from "preact";
import { Note } from "../components/blocks.js";
import { Button, CallButton } from "../components/button.js";
import { Icon } from "../components/icon.js";
import { ConfirmSheet, Sheet } from "../components/sheet.js";
import { useLive } from "../link/hooks.js";
import { call } from "../link/link.js";
import { isOwner, isPerson, useHouse } from "../state/house.js";
import { closeSheet, openSheet } from "../state/overlays.js";
import { wording } from "../words/wording.js";

function engage(rollback: boolean): Promise<void> {
  return call("kill.engage", { rollback }).then(closeSheet);
}

export function StopButton(): VNode | null {
  const { kill_switch } = useHouse();
  if (kill_switch.engaged || !isPerson()) return null;
  return (
    <button type="button" class="button stop" aria-haspopup="dialog" onClick={() => openSheet(<StopSheet />)}>
      <Icon name="stop" />
      Stop
    </button>
  );
}

function StopSheet(): VNode {
  const live = useLive();
  return (
    <Sheet title="Stop everything?">
      <p>
        No rule, assistant or phone can change anything until an owner resumes. Boosts and other timed changes
        end now. Devices otherwise stay as they are, and their own buttons still work.
      </p>
      {!live && (
        <Note tone="bad">Your home is out of reach, so it cannot be stopped from this phone right now.</Note>
      )}
      <CallButton look="danger" icon="stop" onPress={() => engage(false)}>
        Stop everything
      </CallButton>
      <CallButton onPress={() => engage(true)}>Stop, and take back the last 15 minutes</CallButton>
      <small>
        Taking back reverses what rules, the planner and agents did by themselves. It leaves people’s changes
        and protective ones.
      </small>
    </Sheet>
  );
}

function ResumeSheet(): VNode {
  return (
    <ConfirmSheet title="Resume?" confirm="Resume" onConfirm={() => call("kill.release", {})}>
      <p>
        Rules and the planner go back to work at once. Requests that came in meanwhile keep waiting for a yes.
      </p>
    </ConfirmSheet>
  );
}

export function StoppedBanner(): VNode | null {
  const { engaged, by, since, reason } = useHouse().kill_switch;
  if (!engaged) return null;
  const who = [by && `By ${wording.person(by)}`, since && wording.time(since)].filter(Boolean).join(", ");
  return (
    <div class="banner stopped" role="alert">
      <Icon name="stop" />
      <p>
        <strong>Everything is stopped</strong>
        <small>{[who, reason, !isOwner() && "An owner can resume"].filter(Boolean).join(" · ")}</small>
      </p>
      {isOwner() && <Button onPress={() => openSheet(<ResumeSheet />)}>Resume</Button>}
    </div>
  );
}
