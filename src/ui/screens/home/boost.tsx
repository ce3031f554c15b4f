import type { VNode } from "preact";
import type { Control } from "../../../model/api.js";
import type { Device } from "../../../model/device.js";
import type { State } from "../../../model/kinds.js";
import { ask } from "../../acts/ask.js";
import { CallButton } from "../../components/button.js";
import { useHouse } from "../../state/house.js";
import { deviceName, settingWords } from "../../words/requests.js";
import { MINUTE_MS } from "../../words/time.js";
import { allowedValue } from "./steps.js";

const BOOST_MINUTES = 30;
const BOOST_DEGREES = 2;

function thermostatBoost({ state }: Device, { params }: Control): State | undefined {
  const known = [state.setpoint, state.temperature].filter((value) => typeof value === "number");
  if (!params.setpoint || known.length === 0) return undefined;
  const direction = state.mode === "cool" ? -1 : 1;
  const wanted = direction > 0 ? Math.max(...known) + BOOST_DEGREES : Math.min(...known) - BOOST_DEGREES;
  const setpoint = allowedValue(wanted, params.setpoint);
  if (state.mode === "off")
    return params.mode?.values?.includes("heat") ? { setpoint, mode: "heat" } : undefined;
  return (setpoint - Number(state.setpoint)) * direction > 0 ? { setpoint } : undefined;
}

/** What more of the same means for a device, within this person's limits. */
function boostOf(device: Device, control: Control): State | undefined {
  if (device.kind === "thermostat") return thermostatBoost(device, control);
  return control.params.on && device.state.on === false ? { on: true } : undefined;
}

export function BoostButton({ device, control }: { device: Device; control: Control }): VNode | null {
  const { leases } = useHouse();
  const params = boostOf(device, control);
  if (!params || (control.max_for_ms ?? Infinity) < BOOST_MINUTES * MINUTE_MS) return null;
  const boosted = leases.some((lease) => lease.device === device.id && lease.source.kind === "person");
  return (
    <CallButton
      label={`Boost ${BOOST_MINUTES} min: ${deviceName(device.id)}, ${settingWords(device, params)}`}
      disabled={!device.available || boosted}
      onPress={() => ask({ action: control.action, device: device.id, params, for: `${BOOST_MINUTES}m` })}
    >
      Boost {BOOST_MINUTES} min
    </CallButton>
  );
}
