import type { Device } from "../../model/device.js";
import { KINDS } from "../../model/kinds.js";
import { WEATHER } from "../facts.js";
import { type Rule, readsOfRule } from "../rule.js";

interface Readers {
  rules: readonly Rule[];
  readByRooms: readonly string[];
  thermometer?: string;
  staleAfterMs(device: string): number | undefined;
}

/**
 * Whether a replay needs a reading. It errs towards yes: a rule counts as reading each property of its devices that
 * its file so much as names. Most of what sensors report, such as their signal and their cells, is in no file.
 */
export function readingsRead({
  rules,
  readByRooms,
  thermometer,
  staleAfterMs,
}: Readers): (device: Device, property: string) => boolean {
  const whole = new Set(readByRooms);
  const watched = new Set<string>();
  const texts = new Map<string, Set<string>>();
  for (const rule of rules) {
    for (const read of readsOfRule(rule))
      texts.set(read, (texts.get(read) ?? new Set<string>()).add(rule.origin.text));
    for (const body of rule.bodies.values())
      for (const trigger of body.kind === "when" ? body.triggers : []) {
        if (trigger.type === "press") whole.add(trigger.device);
        if (trigger.type === "state" && trigger.watches)
          watched.add(`${trigger.watches.device}.${trigger.watches.property}`);
      }
  }
  if (thermometer && texts.has(WEATHER)) whole.add(thermometer);
  return ({ id, kind }, property) => {
    const files = texts.get(id);
    if (whole.has(id) || watched.has(`${id}.${property}`)) return true;
    // Any reading keeps a device from going stale, and a derived value can rest on any.
    if (files && (KINDS[kind].derived || staleAfterMs(id) !== undefined)) return true;
    return [...(files ?? [])].some((text) => text.includes(property));
  };
}
