import type { VNode } from "preact";
import { own } from "../../../model/json.js";
import { KINDS } from "../../../model/kinds/index.js";
import { labelOf } from "../../../model/words/names.js";
import { Facts, Note } from "../../components/blocks.js";
import { Sheet } from "../../components/sheet.js";
import { deviceOf, useHouse } from "../../state/house.js";
import { summaryWords } from "../../words/devices.js";
import { propertiesOf } from "../../words/values.js";
import { wording } from "../../words/wording.js";
import { BoostButton } from "./boost.js";
import { Claims } from "./claims.js";
import { DayChart } from "./day-chart.js";
import { PropertyControl } from "./property-control.js";
import { Why } from "./why.js";

export function DeviceSheet({ id }: { id: string }): VNode {
  const control = own(useHouse().controls, id);
  const device = deviceOf(id);
  if (!device) return <Sheet title={wording.device(id)}>This device has been removed.</Sheet>;
  const hidden = KINDS[device.kind].app.hidden?.(device.state) ?? [];
  const facts = propertiesOf(device)
    .filter((name) => !hidden.includes(name) && (name in device.state || own(control?.params, name)))
    .map((name): [string, VNode | string] => [
      labelOf(name, device),
      control && own(control.params, name) ? (
        <PropertyControl key={name} device={device} control={control} name={name} />
      ) : (
        wording.value(device, name, device.state[name])
      ),
    ]);
  return (
    <Sheet title={wording.device(id)}>
      {!device.available && <Note tone="bad">{summaryWords(device)}. These are the last known values.</Note>}
      <DayChart device={device} />
      <Facts facts={facts} />
      {control && <BoostButton device={device} control={control} />}
      <Claims device={device} />
      <Why device={device} />
      {control && !device.fails_safe && (
        <small>
          It has no timer of its own. If the home server is off when a timed change should end, it stays as it
          is until the server is back.
        </small>
      )}
    </Sheet>
  );
}
