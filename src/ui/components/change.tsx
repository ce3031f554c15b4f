import type { VNode } from "preact";
import type { Params } from "../../model/action.js";
import type { Device } from "../../model/device.js";
import { isRecord, own } from "../../model/json.js";
import { labelOf } from "../../model/words/names.js";
import { exactWords } from "../words/values.js";
import { wording } from "../words/wording.js";
import { Facts } from "./blocks.js";
import { Icon } from "./icon.js";

/** Each property, from what to what. */
export function Change({ device, from, to }: { device: Device; from?: Params; to: Params }): VNode {
  const facts = Object.entries(to).map(([name, value]): [string, VNode] => [
    labelOf(name),
    <span key={name} class="change">
      <span class="muted">{wording.value(device, name, own(from, name))}</span>
      <Icon name="arrow" />
      <span class="unseen">to</span>
      <strong>{wording.value(device, name, value)}</strong>
    </span>,
  ]);
  return <Facts facts={facts} />;
}

/** Parameters exactly as they would be sent, with nothing rounded or cut off. */
export function Arguments({ params }: { params: Params }): VNode {
  const facts = Object.entries(params).map(([name, value]): [string, VNode] => [
    exactWords(name),
    <Argument key={name} value={value} />,
  ]);
  return <Facts facts={facts} />;
}

function Argument({ value }: { value: unknown }): VNode {
  if (isRecord(value) && Object.keys(value).length > 0) return <Arguments params={value} />;
  if (Array.isArray(value) && value.length > 0) {
    return (
      <ul class="arguments">
        {value.map((item, index) => (
          <li key={index}>
            <Argument value={item} />
          </li>
        ))}
      </ul>
    );
  }
  const words = exactWords(value);
  return words.includes("\n") ? <pre>{words}</pre> : <strong>{words}</strong>;
}
