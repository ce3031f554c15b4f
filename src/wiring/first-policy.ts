import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseDocument, visit } from "yaml";
import { DEMO_HOME } from "../demo/files.js";

export const DEVICE_POLICY_FILE = "policies/devices.yaml";
export const ROOM_POLICY_FILE = "policies/rooms.yaml";
const WISH_POLICY_FILE = "policies/wishes.yaml";

export function demoFile(name: string): string {
  return readFileSync(join(DEMO_HOME, name), "utf8");
}

/** The demo's policy, less its exceptions for its own devices, and with every rehearsal still to come. */
function devicePolicyText(): string {
  const policy = parseDocument(demoFile(DEVICE_POLICY_FILE));
  visit(policy, {
    Pair: (_key, { key }) => (["devices", "dry_run"].includes(String(key)) ? visit.REMOVE : undefined),
  });
  return policy.toString({ lineWidth: 0 });
}

/** The policy files that a new home starts with, by their path in it. */
export function firstPolicy(): Record<string, string> {
  return {
    [DEVICE_POLICY_FILE]: devicePolicyText(),
    [ROOM_POLICY_FILE]: demoFile(ROOM_POLICY_FILE),
    [WISH_POLICY_FILE]: demoFile(WISH_POLICY_FILE),
  };
}
