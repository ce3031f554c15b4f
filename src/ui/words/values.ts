import type { Device } from "../../model/device.js";

/** A sensor may report more than it declares. */
export function propertiesOf(device: Device): string[] {
  return [...new Set([...Object.keys(device.properties), ...Object.keys(device.state)])].filter(
    (name) => !device.events.includes(name) && !device.properties[name]?.internal,
  );
}

/** The value as it would be sent, with characters that hide or reorder text made visible. */
export function exactWords(value: unknown): string {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}
