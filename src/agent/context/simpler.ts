import type { Device } from "../../model/device.js";
import { isRecord } from "../../model/json.js";
import { KIND_NAMES, setActionOf } from "../../model/kinds.js";
import { settable } from "../../model/settable.js";
import type { Tool } from "../../model/tool.js";
import { toolName } from "../tools/action-tool.js";
import { namesBrightness, namesLaterTime, namesLengthOfTime } from "./topics.js";

// A tool as a small model is shown it. Such a model fills in whatever it sees, and takes the first tool that fits.

const SETTERS = new Map(KIND_NAMES.map((kind) => [toolName(setActionOf(kind)), kind]));

/** By tool, optional arguments that it would invent, and can do without. */
const NEVER_SHOWN: Readonly<Record<string, string>> = {
  history_read: "property",
  holiday_set: "setpoint",
  rules_read: "id",
  weather_read: "date",
};

/** Optional arguments that it is shown only if its message names such a thing. */
const SHOWN_FOR: Readonly<Record<string, (text: string) => boolean>> = {
  for: namesLengthOfTime,
  hours: namesLengthOfTime,
  brightness: namesBrightness,
};

type Properties = Record<string, unknown>;

function propertiesOf({ parameters }: Tool): Properties {
  return isRecord(parameters.properties) ? parameters.properties : {};
}

function taking(tool: Tool, properties: Properties): Tool {
  return { ...tool, parameters: { ...tool.parameters, properties } };
}

/** A server that enforces the schema then lets no invented id through. */
function withDeviceIds(tool: Tool, devices: readonly Device[]): Tool {
  const properties = propertiesOf(tool);
  if (!isRecord(properties.device) || properties.device.enum) return tool;
  const kind = SETTERS.get(tool.name);
  const ids = devices
    .filter((device) => !kind || device.kind === kind)
    .filter((device) => tool.risk === "read" || Object.keys(settable(device, undefined)).length > 0)
    .map(({ id }) => id);
  return ids.length === 0
    ? tool
    : taking(tool, { ...properties, device: { ...properties.device, enum: ids } });
}

function withoutUnasked(tool: Tool, said: readonly string[]): Tool {
  const shown = Object.entries(propertiesOf(tool)).filter(
    ([name]) => name !== NEVER_SHOWN[tool.name] && (!SHOWN_FOR[name] || said.some(SHOWN_FOR[name])),
  );
  return taking(tool, Object.fromEntries(shown));
}

/** Without `at` on the device's own tool, what is asked for later would be done now. */
function withTime(setter: Tool, schedule: Tool): Tool {
  return {
    ...taking(setter, { ...propertiesOf(setter), at: propertiesOf(schedule).at }),
    run({ at, ...given }, call) {
      if (at === undefined) return setter.run(given, call);
      const { device, for: lease, ...params } = given;
      return schedule.run({ at, device, for: lease, params }, call);
    },
  };
}

/** `said` is what the model is asked, newest first. `schedule` is `schedule_add`, if the policy has it. */
export function simpler(
  tool: Tool,
  devices: readonly Device[],
  said: readonly string[],
  schedule: Tool | undefined,
): Tool {
  const plain = withoutUnasked(tool, said);
  const isTimed = schedule && SETTERS.has(tool.name) && said.some(namesLaterTime);
  return withDeviceIds(isTimed ? withTime(plain, schedule) : plain, devices);
}
