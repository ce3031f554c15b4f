import type { VNode } from "preact";
import { Empty, Row } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { isOwner, useHouse } from "../../state/house.js";
import { keptStore, useStore } from "../../state/store.js";
import { FIND_DEVICES, NEW_ROOM, TARIFF } from "./addresses.js";
import { canMakeRoom } from "./room-choices.js";

/** Some homes are meant to have no rooms. */
const declined = keptStore<"yes">("no_rooms");

/** Leads a home that has no rooms to its first. */
export function FirstSteps(): VNode | null {
  const house = useHouse();
  const isDeclined = useStore(declined) !== undefined;
  if (house.devices.length === 0) return <Welcome />;
  if (!isOwner() || isDeclined || house.climate.rooms.length > 0 || !canMakeRoom(house)) return null;
  return (
    <div class="card padded stack tight first-steps">
      <Row
        icon="calendar"
        tone="good"
        title="Heat by the week"
        detail="A room keeps its valves to a week of your choosing."
      />
      <div class="buttons">
        <Button onPress={() => declined.set("yes")}>Not now</Button>
        <a class="button" data-look="primary" href={NEW_ROOM}>
          Make a room
        </a>
      </div>
    </div>
  );
}

function Welcome(): VNode {
  if (!isOwner()) {
    return (
      <Empty icon="home" title="No devices yet">
        An owner can add the first ones.
      </Empty>
    );
  }
  return (
    <div class="stack first-steps">
      <Empty icon="home" title="Welcome home">
        Three steps, and a room heats by its own week.
      </Empty>
      <div class="card list">
        <Row icon="search" tone="good" title="1. Find your devices" detail="Valves, thermometers and plugs" />
        <Row icon="home" title="2. Make a room" detail="From the devices that are in it" />
        <Row icon="calendar" title="3. Shape its week" detail="When it is warm, and how warm" />
      </div>
      <a class="button" data-look="primary" href={FIND_DEVICES}>
        Find devices
      </a>
    </div>
  );
}

/** What the Energy screen shows until there are prices. */
export function NoTariff(): VNode {
  return (
    <div class="page">
      <div class="stack first-steps">
        <Empty icon="bolt" title="No tariff yet">
          With one, you see what each hour costs, and can have things run when it is cheap.
          {!isOwner() && " An owner can choose it."}
        </Empty>
        {isOwner() && (
          <a class="button" data-look="primary" href={TARIFF}>
            Choose a tariff
          </a>
        )}
      </div>
    </div>
  );
}
