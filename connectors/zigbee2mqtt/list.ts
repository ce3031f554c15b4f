import type { Clock } from "../../src/model/clock.js";
import { mapValues } from "../../src/model/json.js";
import type { Find, FoundDevice } from "../found.js";
import type { BrokerLink } from "../mqtt/link.js";
import { present } from "../payload.js";
import { type Expose, type ListedDevice, MAX_LIST_BYTES, parseDeviceList } from "./device-list.js";
import { abilitiesOf, layoutOf, METER_READINGS } from "./exposes.js";
import { endpointsOf, GROUP_TYPES } from "./output.js";
import { type QuirkTable, quirksOf } from "./quirks.js";
import { DEFAULT_BASE_TOPIC } from "./settings.js";

const LIST_WITHIN_MS = 2000;
const KINDS = Object.keys(GROUP_TYPES) as (keyof typeof GROUP_TYPES)[];
/** Groups of features that no kind of ours stands for. */
const FOREIGN_GROUPS = ["lock", "fan"];

interface Part {
  kind: FoundDevice["entry"]["kind"];
  endpoint?: string;
}

/** A sensor that has one reading on several endpoints is a sensor for each. */
function sensorEndpoints(exposes: readonly Expose[]): (string | undefined)[] {
  const readings = exposes.filter(
    ({ features, category, name }) => !features && (!category || name === "action"),
  );
  const repeated = readings.filter((one) =>
    readings.some((other) => other !== one && other.name === one.name),
  );
  const endpoints = [...new Set(repeated.map(({ endpoint }) => endpoint ?? undefined))];
  return endpoints.length > 1 ? endpoints : [undefined];
}

function partsOf(exposes: readonly Expose[]): Part[] {
  const kinds = KINDS.filter((kind) => endpointsOf(exposes, kind).length > 0);
  // A thermostat's relay is the thermostat's to switch.
  const outputs = (kinds.includes("thermostat") ? kinds.slice(0, 1) : kinds).flatMap((kind) =>
    endpointsOf(exposes, kind).map((endpoint, _, all) => ({
      kind,
      endpoint: all.length > 1 ? endpoint : undefined,
    })),
  );
  return outputs.length > 0
    ? outputs
    : sensorEndpoints(exposes).map((endpoint) => ({ kind: "sensor", endpoint }));
}

function findsOf(listed: ListedDevice, table: QuirkTable, baseTopic: string): Find[] {
  const { ieee_address, friendly_name: name, definition } = listed;
  const model = [definition?.vendor, definition?.model].filter(Boolean).join(" ") || "unknown model";
  if (listed.disabled) return [{ name, model, unusable: "It is disabled in Zigbee2MQTT." }];
  if (!definition) return [{ name, model, unusable: "Zigbee2MQTT has not identified it. Pair it again." }];
  const { exposes } = definition;

  const describe = (part: Part, suffix?: string): (FoundDevice & { names: string[] })[] => {
    const wanted = { ...part, readings: {} };
    const layout = layoutOf(exposes, wanted, quirksOf(table, definition.model));
    const { offers = {}, readings: { action, ...readings } = {} } = abilitiesOf(layout, wanted);
    if (layout.bindings.length === 0) return [];
    const optional = present<unknown>({
      endpoint: part.endpoint,
      base_topic: baseTopic === DEFAULT_BASE_TOPIC ? undefined : baseTopic,
      // With these in the config, `check` knows every name that a rule can use.
      readings: Object.keys(readings).length > 0 ? mapValues(readings, ({ type }) => type) : undefined,
      limits: offers.setpoint_low && { setpoint_low: {}, setpoint_high: {} },
      events: action && ["action"],
      timeout: part.kind === "cover" ? "90s" : undefined,
    });
    const entry = { kind: part.kind, connector: "zigbee2mqtt", ieee_address, ...optional };
    const names = layout.bindings.map((binding) => binding.name);
    return [{ name: [name, part.endpoint, suffix].filter(Boolean).join(" "), model, entry, names }];
  };

  const parts = partsOf(exposes);
  const found = parts.flatMap((part) => describe(part, part.kind === parts[0]?.kind ? undefined : part.kind));
  // Its buttons, and a meter that belongs to no one output, make a sensor beside the outputs.
  const isLeft = (reading: string): boolean =>
    ["action", ...METER_READINGS].includes(reading) && !found.some(({ names }) => names.includes(reading));
  const rest = describe({ kind: "sensor" }, "sensor").filter(({ names }) => names.some(isLeft));
  const usable = [...found, ...rest].map(({ names: _, ...find }) => find);

  const foreign = FOREIGN_GROUPS.find((type) =>
    exposes.some((expose) => expose.type === type && isOutput(expose)),
  );
  if (foreign) return [...usable, { name, model, unusable: `Hearthgate cannot work a ${foreign}.` }];
  return usable.length > 0 ? usable : [{ name, model, unusable: "It exposes nothing to set or to read." }];
}

/** A child lock is exposed as a lock too. */
function isOutput({ features }: Expose): boolean {
  return !features?.some(({ property }) => property?.includes("child_lock"));
}

/** The devices in the list that Zigbee2MQTT keeps on the broker. Nothing is published. */
export function listZigbee2mqtt(
  link: BrokerLink,
  clock: Clock,
  table: QuirkTable,
  baseTopic: string = DEFAULT_BASE_TOPIC,
): Promise<Find[]> {
  return new Promise((resolve) => {
    const finish = (text: string): void => {
      cancelWait();
      unsubscribe();
      const devices = (parseDeviceList(text) ?? []).filter(({ type }) => type !== "Coordinator");
      resolve(devices.flatMap((listed) => findsOf(listed, table, baseTopic)));
    };
    const cancelWait = clock.after(LIST_WITHIN_MS, () => finish(""));
    const unsubscribe = link.subscribe(`${baseTopic}/bridge/devices`, finish, MAX_LIST_BYTES);
  });
}
