import type { VNode } from "preact";
import { Button } from "../components/button.js";
import { Icon } from "../components/icon.js";
import { ConfirmSheet } from "../components/sheet.js";
import { call, link } from "../link/link.js";
import { homeNowMs } from "../state/home-clock.js";
import { isOwner, useHouse } from "../state/house.js";
import { openSheet } from "../state/overlays.js";
import { useStore } from "../state/store.js";
import { wording } from "../words/wording.js";

export function OutOfDateBanner(): VNode | null {
  const state = useStore(link);
  if (state.status !== "lost") return null;
  return (
    <div class="banner" role="alert">
      <Icon name="alert" />
      <p>
        <strong>Out of date since {wording.time(state.heardAtMs)}</strong>
        <small>Trying to reach your home. Nothing can be changed meanwhile.</small>
      </p>
    </div>
  );
}

function ClockSheet(): VNode {
  const nowMs = homeNowMs();
  return (
    <ConfirmSheet
      title="Is this the right time?"
      confirm="Yes, it is right"
      onConfirm={() => call("clock.accept", {})}
    >
      <p class="figure">
        {wording.format(nowMs, "date")}, {wording.format(nowMs, "clock")}
      </p>
      <p>
        That is earlier than things your home has already recorded. If it is wrong, correct the home server’s
        clock instead.
      </p>
    </ConfirmSheet>
  );
}

export function ClockBanner(): VNode | null {
  if (!useHouse().clock.behind) return null;
  return (
    <div class="banner" role="alert">
      <Icon name="clock" />
      <p>
        <strong>The home server’s clock looks wrong</strong>
        <small>Schedules wait until it is put right.</small>
      </p>
      {isOwner() && <Button onPress={() => openSheet(<ClockSheet />)}>Check</Button>}
    </div>
  );
}
