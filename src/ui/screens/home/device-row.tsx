import type { VNode } from "preact";
import type { Device } from "../../../model/device.js";
import { own } from "../../../model/json.js";
import type { Kind } from "../../../model/kinds.js";
import { Row } from "../../components/blocks.js";
import { iconOfDevice } from "../../components/pictures.js";
import { useHouse } from "../../state/house.js";
import { openSheet, type Tone } from "../../state/overlays.js";
import { summaryWords } from "../../words/devices.js";
import { deviceName } from "../../words/requests.js";
import { nameWords, valueWords } from "../../words/values.js";
import { BoostButton } from "./boost.js";
import { Claims } from "./claims.js";
import { DeviceSheet } from "./device-sheet.js";
import { PropertyControl } from "./property-control.js";

/** The control that is on the Home screen itself. The others are one tap away. */
const MAIN_PROPERTY: Partial<Record<Kind, string>> = {
  thermostat: "setpoint",
  battery: "mode",
  plug: "on",
  light: "on",
  cover: "position",
  variable: "value",
};

function toneOf({ available, kind, state }: Device): Tone | "warm" | undefined {
  if (!available) return "bad";
  if (state.heating === true) return "warm";
  if (state.open === true || (kind === "light" && state.on === true)) return "warn";
  return kind === "battery" || state.on === true || state.value === true ? "good" : undefined;
}

export function DeviceRow({ device }: { device: Device }): VNode {
  const control = own(useHouse().controls, device.id);
  const name = MAIN_PROPERTY[device.kind] ?? "";
  const type = control?.params[name]?.type;
  const main = control && <PropertyControl device={device} control={control} name={name} />;
  // Under its room's heading, a device of the same name is better known by its kind.
  const isNamedAfterRoom = deviceName(device.id) === nameWords(device.room ?? "");
  return (
    <li class="device">
      <div class="device-head">
        <button
          type="button"
          class="tappable"
          aria-haspopup="dialog"
          onClick={() => openSheet(<DeviceSheet id={device.id} />)}
        >
          {isNamedAfterRoom && <span class="unseen">{deviceName(device.id)}</span>}
          <Row
            icon={iconOfDevice(device)}
            tone={toneOf(device)}
            title={isNamedAfterRoom ? nameWords(device.kind) : deviceName(device.id)}
            detail={summaryWords(device)}
          >
            {!type && name === "setpoint" && (
              <strong>{valueWords(device, name, device.state.setpoint)}</strong>
            )}
          </Row>
        </button>
        {type === "boolean" && main}
      </div>
      {control && type && type !== "boolean" && (
        <div class="device-controls">
          {main}
          <BoostButton device={device} control={control} />
        </div>
      )}
      <Claims device={device} />
    </li>
  );
}
