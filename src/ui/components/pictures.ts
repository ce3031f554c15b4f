import type { Device } from "../../model/device.js";
import type { Source } from "../../model/source.js";
import type { IconName } from "./icon.js";

const SOURCES: Record<Source["kind"], IconName> = {
  person: "person",
  rule: "calendar",
  planner: "bolt",
  controller: "home",
  agent: "spark",
  gateway: "key",
  home_assistant: "home",
  system: "home",
};

export function iconOfSource({ kind }: Source): IconName {
  return SOURCES[kind];
}

export function iconOfDevice({ kind, state }: Device): IconName {
  if (state.heating === true) return "flame";
  return "open" in state ? "window" : kind;
}
