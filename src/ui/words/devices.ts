import type { Device } from "../../model/device.js";
import { amountWords, labelOf, propertiesOf, valueWords } from "./values.js";

/** Below this, a battery's flow is noise. */
const IDLE_W = 20;
const SUMMARY_READINGS = 3;

function flowWords(flowW: number): string {
  if (Math.abs(flowW) < IDLE_W) return "Resting";
  return `${flowW > 0 ? "Charging" : "Supplying"} ${amountWords(Math.abs(flowW), "W")}`;
}

function readingWords(device: Device, name: string): string {
  const value = device.state[name];
  if (name === "grid_w" && typeof value === "number")
    return `${value < 0 ? "To" : "From"}\u00a0grid\u00a0${amountWords(Math.abs(value), "W")}`;
  const words = valueWords(device, name, value);
  return ["open", "present", "temperature"].includes(name) ? words : `${labelOf(name)}\u00a0${words}`;
}

function highlights(device: Device): (string | false)[] {
  const { state } = device;
  const words = (name: string, suffix = ""): string | false =>
    name in state && valueWords(device, name, state[name]) + suffix;
  switch (device.kind) {
    case "thermostat":
      return [
        words("temperature", " now"),
        state.mode === "off" ? "Off" : state.heating === true && "Heating",
      ];
    case "battery":
      return [words("soc", " full"), typeof state.flow_w === "number" && flowWords(state.flow_w)];
    case "sensor":
      return propertiesOf(device)
        .filter((name) => name in state && !name.startsWith("battery_"))
        .slice(0, SUMMARY_READINGS)
        .map((name) => readingWords(device, name));
    default:
      return [
        words("on"),
        words("value"),
        words("position", " open"),
        state.on === true && (words("power_w") || words("brightness")),
      ];
  }
}

/** How a device is, in one line. */
export function summaryWords(device: Device): string {
  if (!device.available) return device.stale ? "Has gone silent" : "Not reachable";
  const parts = [...highlights(device), device.state.battery_low === true && "Cells low"];
  return parts.filter(Boolean).join(" · ") || "No readings yet";
}
