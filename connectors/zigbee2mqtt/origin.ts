import type { Report } from "../../src/model/connector.js";

/** The settings under which a valve runs its own timetable. */
const TIMETABLES: Readonly<Record<string, readonly unknown[]>> = {
  preset: ["auto", "schedule", "programming"],
  operating_mode: ["schedule"],
  system_mode: ["auto"],
};

/**
 * Who moved a valve's setpoint, as far as its message tells.
 * `fellBack`: it has returned to what it had before our last command.
 */
export function originOfSetpoint(
  message: Record<string, unknown>,
  news: readonly string[],
  fellBack: boolean,
): Report["origin"] {
  const source = message.setpoint_change_source;
  if (source === "manual") return "person";
  // "externally" is any Zigbee command: ours, if the valve has merely lost it, or a person's in another app.
  if (source !== undefined) return source === "schedule" || fellBack ? "device" : undefined;
  const onTimetable = Object.entries(TIMETABLES).some(
    ([key, values]) => values.includes(message[key]) && !news.includes(key),
  );
  return onTimetable ? "device" : undefined;
}
