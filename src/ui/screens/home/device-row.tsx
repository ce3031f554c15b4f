import type { VNode } from "preact";
import type { Device } from "../../../model/device.js";
import { own } from "../../../model/json.js";
import { KINDS } from "../../../model/kinds/index.js";
import { labelOf, nameWords, unitOf } from "../../../model/words/names.js";
import { Row } from "../../components/blocks.js";
import { iconOfDevice } from "../../components/pictures.js";
import { useHouse } from "../../state/house.js";
import { openSheet, type Tone } from "../../state/overlays.js";
import { summaryWords } from "../../words/devices.js";
import { wording } from "../../words/wording.js";
import { BoostButton } from "./boost.js";
import { Claims } from "./claims.js";
import { DeviceSheet } from "./device-sheet.js";
import { PropertyControl } from "./property-control.js";

function toneOf({ available, kind, state }: Device): Tone | "warm" | undefined {
  if (!available) return "bad";
  if (state.heating === true) return "warm";
  if (state.open === true) return "warn";
  return KINDS[kind].app.tone?.(state) || (state.on === true || state.value === true ? "good" : undefined);
}

export function DeviceRow({ device }: { device: Device }): VNode {
  const control = own(useHouse().controls, device.id);
  const names = KINDS[device.kind].app.main(device.state);
  const settable = names.filter((name) => own(control?.params, name));
  const isSwitch = settable.length === 1 && control?.params[settable[0] ?? ""]?.type === "boolean";
  const main =
    control &&
    settable.map((name) => {
      const input = <PropertyControl key={name} device={device} control={control} name={name} />;
      return names.length === 1 ? (
        input
      ) : (
        <div key={name} class="labelled-control">
          {labelOf(name, device)}
          {input}
        </div>
      );
    });
  // A target that this person cannot set is still worth seeing. The summary has the other main values.
  const targets = names.filter((name) => !settable.includes(name) && unitOf(device, name) === "°C");
  // Under its room's heading, a device of the same name is better known by its kind.
  const isNamedAfterRoom = wording.device(device.id) === nameWords(device.room ?? "");
  return (
    <li class="device">
      <div class="device-head">
        <button
          type="button"
          class="tappable"
          aria-haspopup="dialog"
          onClick={() => openSheet(<DeviceSheet id={device.id} />, { returns: true })}
        >
          {isNamedAfterRoom && <span class="unseen">{wording.device(device.id)}</span>}
          <Row
            icon={iconOfDevice(device)}
            tone={toneOf(device)}
            title={isNamedAfterRoom ? nameWords(device.kind) : wording.device(device.id)}
            detail={summaryWords(device)}
          >
            {targets.length > 0 && (
              <strong>
                {targets.map((name) => wording.value(device, name, device.state[name])).join(" to ")}
              </strong>
            )}
          </Row>
        </button>
        {isSwitch && main}
      </div>
      {control && settable.length > 0 && !isSwitch && (
        <div class="device-controls">
          {main}
          <BoostButton device={device} control={control} />
        </div>
      )}
      <Claims device={device} />
    </li>
  );
}
