import type { VNode } from "preact";
import type { Params } from "../../model/action.js";
import type { Device } from "../../model/device.js";
import { own } from "../../model/json.js";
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
  const facts = Object.entries(params).map(([name, value]): [string, VNode] => {
    const words = exactWords(value);
    return [
      exactWords(name),
      words.includes("\n") ? <pre key={name}>{words}</pre> : <strong key={name}>{words}</strong>,
    ];
  });
  return <Facts facts={facts} />;
}
