import type { Clock } from "../../src/model/clock.js";
import type { FoundDevice } from "../found.js";
import type { BrokerLink } from "../mqtt/link.js";
import { present } from "../payload.js";
import { type ListedDevice, MAX_LIST_BYTES, parseDeviceList } from "./device-list.js";
import { bindingsOf, GROUP_TYPES } from "./exposes.js";
import { DEFAULT_BASE_TOPIC } from "./settings.js";

const LIST_WITHIN_MS = 2000;

/** One entry for each output of a device, or one for a sensor. */
function entriesOf(listed: ListedDevice, baseTopic: string = DEFAULT_BASE_TOPIC): FoundDevice[] {
  const { ieee_address, friendly_name, definition } = listed;
  const { exposes, vendor, model } = definition;
  // In this order, a thermostat that also has a relay is a thermostat.
  const kinds = Object.keys(GROUP_TYPES) as (keyof typeof GROUP_TYPES)[];
  const main = kinds.find((kind) => exposes.some(({ type }) => type === GROUP_TYPES[kind]));
  const kind = main ?? "sensor";
  const outputs = new Set(
    exposes.filter(({ type }) => main && type === GROUP_TYPES[main]).map((one) => one.endpoint),
  );

  return (outputs.size > 1 ? [...outputs] : [undefined]).flatMap((output) => {
    const endpoint = output ?? undefined;
    const bindings = bindingsOf(exposes, { kind, endpoint, readings: {} });
    if (bindings.length === 0) return [];
    const optional = present<unknown>({
      endpoint,
      base_topic: baseTopic === DEFAULT_BASE_TOPIC ? undefined : baseTopic,
      events: bindings.some(({ name }) => name === "action") ? ["action"] : undefined,
      timeout: kind === "cover" ? "90s" : undefined,
    });
    return {
      name: endpoint ? `${friendly_name} ${endpoint}` : friendly_name,
      model: [vendor, model].filter(Boolean).join(" "),
      entry: { kind, connector: "zigbee2mqtt", ieee_address, ...optional },
    };
  });
}

/** The devices in the list that Zigbee2MQTT keeps on the broker. Nothing is published. */
export function listZigbee2mqtt(
  link: BrokerLink,
  clock: Clock,
  baseTopic: string = DEFAULT_BASE_TOPIC,
): Promise<FoundDevice[]> {
  return new Promise((resolve) => {
    const finish = (text: string): void => {
      cancelWait();
      unsubscribe();
      const devices = (parseDeviceList(text) ?? []).filter(({ disabled }) => !disabled);
      resolve(devices.flatMap((listed) => entriesOf(listed, baseTopic)));
    };
    const cancelWait = clock.after(LIST_WITHIN_MS, () => finish(""));
    const unsubscribe = link.subscribe(`${baseTopic}/bridge/devices`, finish, MAX_LIST_BYTES);
  });
}
