import type { Device } from "../../model/device.js";
import { own } from "../../model/json.js";
import type { State, Value } from "../../model/kinds.js";

/** A sensor chooses its own keys, so one that is long enough to be a sentence is not passed on. */
const WORD = /^(?=.{1,32}$)[a-z\d]+(_[a-z\d]+){0,3}$/i;

/** A number, a boolean, or one of a closed list of words. All other text could be anyone's instruction. */
export function isTypedFact({ properties }: Pick<Device, "properties">, name: string, value: Value): boolean {
  if (!WORD.test(name) || own(properties, name)?.internal) return false;
  return (
    typeof value !== "string" || (WORD.test(value) && own(properties, name)?.values?.includes(value) === true)
  );
}

export function typedState(device: Pick<Device, "properties" | "state">): State {
  return Object.fromEntries(
    Object.entries(device.state).filter(([name, value]) => isTypedFact(device, name, value)),
  );
}
