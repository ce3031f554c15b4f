import { wordOf } from "../mapping/field.js";
import type { Message } from "./binding.js";
import type { Output } from "./output.js";

const NAMES = ["running", "moving", "motor_state", "work_state", "status"];
const AT_REST: readonly unknown[] = ["false", "stop", "stopped", "standby", "pause"];
const MOVING: readonly unknown[] = ["true", "up", "down", "forward", "reverse", "opening", "closing"];

export type Motion = "set_off" | "came_to_rest" | undefined;

/** What a message says of a cover's motor. `news` holds the keys that have changed. */
export function motionIn(message: Message, news: readonly string[], output: Output): Motion {
  // Some motors name only their last direction, and never say that they have stopped.
  const keys = NAMES.filter(
    (name) => output.feature(name)?.values?.some((value) => AT_REST.includes(wordOf(value))) ?? true,
  ).map((name) => output.keyOf(name));
  const words = keys.filter((key) => news.includes(key)).map((key) => wordOf(message[key]));
  if (words.some((word) => AT_REST.includes(word))) return "came_to_rest";
  return words.some((word) => MOVING.includes(word)) ? "set_off" : undefined;
}
