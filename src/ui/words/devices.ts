import type { Device } from "../../model/device.js";
import { KINDS, type Kind } from "../../model/kinds/index.js";
import { labelOf, nameWords } from "../../model/words/names.js";
import { propertiesOf } from "./values.js";
import { wording } from "./wording.js";

const SUMMARY_READINGS = 3;

function readingWords(device: Device, name: string): string {
  const value = device.state[name];
  if (name === "grid_w" && typeof value === "number")
    return `${value < 0 ? "To" : "From"}\u00a0grid\u00a0${wording.amount(Math.abs(value), "W")}`;
  const words = wording.value(device, name, value);
  return ["open", "present", "temperature"].includes(name) ? words : `${labelOf(name, device)}\u00a0${words}`;
}

function highlights(device: Device): (string | false)[] {
  const { state } = device;
  const say = (name: string, suffix = ""): string | false =>
    name in state && wording.value(device, name, state[name]) + suffix;
  return (
    KINDS[device.kind].app.summary?.(state, {
      say,
      amount: (amount, unit) => wording.amount(amount, unit),
    }) ??
    propertiesOf(device)
      .filter((name) => name in state && !name.startsWith("battery_"))
      .slice(0, SUMMARY_READINGS)
      .map((name) => readingWords(device, name))
  );
}

/** `Plugs`, as a heading. */
export function kindsWords(kind: Kind): string {
  return `${nameWords(kind).replace(/y$/, "ie")}s`;
}

/** How a device is, in one line. */
export function summaryWords(device: Device): string {
  if (!device.available) return device.stale ? "Has gone silent" : "Not reachable";
  const parts = [...highlights(device), device.state.battery_low === true && "Cells low"];
  // The charge of its cells is left out, unless it is all that there is to say.
  const cells = "battery_level" in device.state && readingWords(device, "battery_level");
  return parts.filter(Boolean).join(" · ") || cells || "No readings yet";
}
