import type { VNode } from "preact";
import type { Device } from "../../../model/device.js";
import { nameWords } from "../../../model/words/names.js";
import { Empty, Section } from "../../components/blocks.js";
import { groupsOf } from "../../state/groups.js";
import { useHouse } from "../../state/house.js";

import { DeviceRow } from "./device-row.js";
import { StatusChips } from "./status-chips.js";
import { UndoDock } from "./undo-dock.js";

function roomOf({ room }: Device): string {
  return room ? nameWords(room) : "Whole home";
}

export function HomeScreen(): VNode {
  const { devices } = useHouse();
  return (
    <>
      <div class="page wide">
        <StatusChips />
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
