import type { VNode } from "preact";
import type { RoomStatus } from "../../../model/climate.js";
import { Row } from "../../components/blocks.js";
import { Icon } from "../../components/icon.js";
import { openSheet } from "../../state/overlays.js";
import { heatingWords, isWaitingForBoiler, reasonWords, warmthWords } from "../../words/rooms.js";
import { RoomSheet } from "./room-sheet.js";
import { RoomTarget } from "./room-target.js";

/** A flame stands for the word, which would wrap and move the rooms below each time the heating starts. */
function Warmth({ room }: { room: RoomStatus }): VNode {
  const waits = isWaitingForBoiler(room);
  return (
    <>
      {room.heating && <Icon name={waits ? "clock" : "flame"} />}
      {warmthWords(room)}
      {room.heating && <span class="unseen"> · {heatingWords(room)}</span>}
    </>
  );
}

/** A room at a glance: how warm it is, its target, why, and the next change. */
export function RoomRow({ room }: { room: RoomStatus }): VNode {
  const [problem] = room.problems;
  return (
    <li
      class="room"
      data-tone={problem ? "warn" : room.heating && !isWaitingForBoiler(room) ? "warm" : undefined}
    >
      <div class="device-head">
        <button
          type="button"
          class="tappable"
          aria-haspopup="dialog"
          onClick={() => openSheet(<RoomSheet id={room.id} />)}
        >
          <Row title={room.name} detail={<Warmth room={room} />} />
        </button>
        <RoomTarget room={room} />
      </div>
      <small class="room-why">
        {problem && <Icon name="alert" />}
        {problem && "Needs a look · "}
        {reasonWords(room)}
      </small>
    </li>
  );
}
