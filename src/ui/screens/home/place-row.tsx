import type { VNode } from "preact";
import { count } from "../../../model/words/names.js";
import { Row } from "../../components/blocks.js";
import { Icon } from "../../components/icon.js";
import { iconOfDevice } from "../../components/pictures.js";
import { Sheet } from "../../components/sheet.js";
import { useHouse } from "../../state/house.js";
import { openSheet } from "../../state/overlays.js";
import { summaryWords } from "../../words/devices.js";
import { DeviceRow } from "./device-row.js";
import { type Place, placesOf } from "./places.js";
import { UndoDock } from "./undo-dock.js";

function PlaceSheet({ title }: { title: string }): VNode {
  const { climate, devices } = useHouse();
  const place = placesOf(climate.rooms, devices).find((one) => one.title === title);
  return (
    <Sheet title={title}>
      <ul class="list flush">
        {place?.devices.map((device) => (
          <DeviceRow key={device.id} device={device} />
        ))}
      </ul>
      <UndoDock />
    </Sheet>
  );
}

/** A place with its devices folded away. It still says what is on, and what cannot be reached. */
export function PlaceRow({ place: { title, devices } }: { place: Place }): VNode {
  const [first, second] = devices;
  const on = devices.filter(({ available, state }) => available && state.on === true).length;
  const away = devices.filter(({ available }) => !available).length;
  const facts = [count(devices.length, "device"), on > 0 && `${on} on`, away > 0 && `${away} not reachable`];
  return (
    <button
      type="button"
      class="tappable"
      aria-haspopup="dialog"
      onClick={() => openSheet(<PlaceSheet title={title} />)}
    >
      <Row
        icon={first && iconOfDevice(first)}
        tone={away > 0 ? "bad" : on > 0 ? "good" : undefined}
        title={title}
        detail={first && !second ? summaryWords(first) : facts.filter(Boolean).join(" · ")}
      >
        <Icon name="chevron" />
      </Row>
    </button>
  );
}
