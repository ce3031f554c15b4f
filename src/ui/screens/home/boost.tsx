import type { VNode } from "preact";
import type { Control } from "../../../model/api.js";
import type { Device } from "../../../model/device.js";
import { KINDS } from "../../../model/kinds/index.js";
import { MINUTE_MS } from "../../../model/time-units.js";
import { ask } from "../../acts/ask.js";
import { CallButton } from "../../components/button.js";
import { useHouse } from "../../state/house.js";
import { wording } from "../../words/wording.js";

const BOOST_MINUTES = 30;

export function BoostButton({ device, control }: { device: Device; control: Control }): VNode | null {
  const { leases } = useHouse();
  const params = KINDS[device.kind].app.boost?.(device.state, control.params);
  if (!params || (control.max_for_ms ?? Infinity) < BOOST_MINUTES * MINUTE_MS) return null;
  const boosted = leases.some((lease) => lease.device === device.id && lease.source.kind === "person");
  return (
    <CallButton
      label={`Boost ${BOOST_MINUTES} min: ${wording.device(device.id)}, ${wording.values(device.id, params)}`}
      disabled={!device.available || boosted}
      onPress={() => ask({ action: control.action, device: device.id, params, for: `${BOOST_MINUTES}m` })}
    >
      <span>
        Boost <small>{BOOST_MINUTES} min</small>
      </span>
    </CallButton>
  );
}
