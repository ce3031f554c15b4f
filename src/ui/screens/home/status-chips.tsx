import type { VNode } from "preact";
import { Icon } from "../../components/icon.js";
import { useHouse } from "../../state/house.js";
import { isSetBack, whereaboutsWords } from "../../words/rooms.js";
import { PasskeyOffer } from "../settings/passkey-section.js";

/** One line that is always there, so that news in it moves no control below. Warnings lead, since a phone shows only two. */
export function StatusChips(): VNode {
  const { approvals, rehearsals, standings, climate, agent_pause, channels } = useHouse();
  const doubted = standings.filter(({ autonomous }) => !autonomous);
  const failing = channels.find(({ fault }) => fault);
  return (
    <div class="chips">
      {failing && (
        <a class="button" href="#/settings" data-tone="warn">
          <Icon name="alert" />
          {failing.kind === "notices" ? "Notices are not arriving" : "No heartbeat"}
        </a>
      )}
      {agent_pause.paused && (
        <a class="button" href="#/agents" data-tone="warn">
          <Icon name="pause" />
          Assistant paused
        </a>
      )}
      {doubted.length > 0 && (
        <a class="button" href="#/agents" data-tone="warn">
          <Icon name="spark" />
          An agent has to ask first
        </a>
      )}
      <a class="button" href="#/approvals" data-tone={approvals.length > 0 ? "warn" : undefined}>
        <Icon name={approvals.length > 0 ? "clock" : "shield"} />
        {approvals.length > 0 ? `${approvals.length} waiting` : "Nothing waiting"}
      </a>
      {climate.rooms.length > 0 && (
        <a class="button" href="#/away" data-tone={isSetBack(climate) ? "warn" : undefined}>
          <Icon name={climate.holiday ? "suitcase" : "person"} />
          {whereaboutsWords(climate)}
        </a>
      )}
      <PasskeyOffer />
      {rehearsals.length > 0 && (
        <a class="button" href="#/rehearsal">
          <Icon name="eye" />
          {rehearsals.length} rehearsing
        </a>
      )}
    </div>
  );
}
