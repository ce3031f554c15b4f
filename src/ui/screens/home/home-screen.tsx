import type { VNode } from "preact";
import type { Device } from "../../../model/device.js";
import { Empty, LinkRow, Section } from "../../components/blocks.js";
import { groupsOf } from "../../state/groups.js";
import { useHouse } from "../../state/house.js";
import { count } from "../../words/time.js";
import { nameWords } from "../../words/values.js";
import { PasskeyOffer } from "../settings/passkey-section.js";
import { DeviceRow } from "./device-row.js";
import { UndoDock } from "./undo-dock.js";

function roomOf({ room }: Device): string {
  return room ? nameWords(room) : "Whole home";
}

export function HomeScreen(): VNode {
  const { devices, approvals, rehearsals } = useHouse();
  return (
    <>
      <div class="page wide">
        <div class="card list prompts">
          {approvals.length > 0 && (
            <LinkRow
              href="#/approvals"
              icon="shield"
              tone="warn"
              title={`${count(approvals.length, "request")} waiting`}
              detail="Nothing happens until someone says yes"
            />
          )}
          {rehearsals.length > 0 && (
            <LinkRow
              href="#/rehearsal"
              icon="eye"
              title="Still rehearsing"
              detail="Some changes are only noted, not made"
            />
          )}
          <PasskeyOffer />
        </div>
        {devices.length === 0 && (
          <Empty icon="home" title="No devices yet">
            Add the first one to <code>config/hearthgate.yaml</code> on your home server.
          </Empty>
        )}
        <div class="columns">
          {groupsOf(devices, roomOf).map((room) => (
            <Section key={roomOf(room[0])} title={roomOf(room[0])}>
              <ul class="card list">
                {room.map((device) => (
                  <DeviceRow key={device.id} device={device} />
                ))}
              </ul>
            </Section>
          ))}
        </div>
      </div>
      <UndoDock />
    </>
  );
}
