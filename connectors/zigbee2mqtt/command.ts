import type { State, Value } from "../../src/model/kinds.js";
import type { Binding, Message } from "./binding.js";
import type { Layout } from "./exposes.js";

export interface Write {
  binding: Binding;
  value: Value;
  keys: Message;
}

/** What to publish, in order, or a sentence that says why nothing can be. */
export type Command = { writes: Write[]; payloads: Message[] } | string;

/** The bindings that count in a mode. While the mode is unknown, so is which setpoint the device follows. */
export function bindingsIn({ bindings }: Layout, mode: Value | undefined): Binding[] {
  return bindings.filter(({ countsIn }) => !countsIn || (mode !== undefined && countsIn(mode)));
}

function whyNot(layout: Layout, name: string, mode: Value | undefined): string {
  if (!layout.bindings.some((binding) => binding.name === name && binding.countsIn))
    return "Zigbee2MQTT offers no way to set that on this device.";
  if (mode === undefined)
    return "It has a setpoint for each mode, and its mode is not known. Give a mode too.";
  return name === "setpoint"
    ? "In auto it keeps a range. Set setpoint_low and setpoint_high, or another mode."
    : "It keeps a range only in auto. Set that mode too, or a setpoint.";
}

function writeOf(layout: Layout, name: string, value: Value, mode: Value | undefined): Write | string {
  const binding = bindingsIn(layout, mode).find((one) => one.name === name);
  const keys = binding?.limits && binding.write(value);
  if (!binding || !keys) return whyNot(layout, name, mode);
  // The door knows only the widest limits of all the modes.
  const { min = -Infinity, max = Infinity } = binding.limits ?? {};
  if (binding.countsIn && mode !== "off" && (Number(value) < min || Number(value) > max))
    return `In ${mode} its ${name} goes from ${min} to ${max} °C.`;
  return { binding, value, keys };
}

/** The bridge writes a payload's keys one by one. The mode goes last, so that it never runs to an old setpoint. */
function inOrder(writes: Write[], { quirks }: Layout, now: State): Write[] {
  const rank = ({ binding, value }: Write): number => {
    if (binding.name === "mode") return quirks.mode_first ? -1 : 2;
    // A valve must not go by what its input last held.
    if (binding.name === "external_sensor") return 1;
    // A thermostat refuses a low end above its high one, so a range that rises moves its high end first.
    return binding.name === "setpoint_low" && !(Number(value) <= Number(now.setpoint_low)) ? 1 : 0;
  };
  return writes.toSorted((a, b) => rank(a) - rank(b));
}

/** `now` is the device's state, as far as it is known. */
export function commandFor(layout: Layout, params: State, now: State): Command {
  const { output, quirks } = layout;
  const { mode, setpoint_low, setpoint_high } = { ...now, ...params };
  const results = Object.entries(params).map(([name, value]) => writeOf(layout, name, value, mode));
  const refusal = results.find((result) => typeof result === "string");
  if (refusal) return refusal;
  const setsRange = "setpoint_low" in params || "setpoint_high" in params;
  if (setsRange && Number(setpoint_low) >= Number(setpoint_high))
    return "Its setpoint_low must stay below its setpoint_high.";

  const writes = inOrder(results as Write[], layout, now);
  // What goes with a setpoint must neither overrule the mode that is asked for, nor switch the device on.
  const alone = "setpoint" in params && !("mode" in params) && mode !== "off";
  const extras = Object.entries((alone && quirks.with_setpoint) || {});
  const pairs = [
    ...extras.map(([name, wire]): [string, unknown] => [output.keyOf(name), wire]),
    ...writes.flatMap(({ keys }) => Object.entries(keys)),
  ];
  if (pairs.length === 0) return "Only an external_temperature switches its input on.";
  const groups = quirks.keys_apart ? pairs.map((pair) => [pair]) : [pairs];
  return { writes, payloads: groups.map((group) => Object.fromEntries(group)) };
}
