import { type Document, parseDocument } from "yaml";
import { hindrances } from "../climate/policy-needs.js";
import { blockOf, type Entries } from "../config/additions.js";
import { zonesOf } from "../model/climate.js";
import { DEVICE_POLICY_FILE, firstPolicy, ROOM_POLICY_FILE } from "./first-policy.js";
import type { HomeFiles } from "./home-files.js";

type Home = Pick<HomeFiles, "config" | "devices" | "policy">;

/** Entries for one place in a policy file, which need not exist yet. */
export interface PolicyAddition {
  file: string;
  path: string[];
  entries: Entries;
}

function hindrancesOf({ config, devices, policy }: Home): ReturnType<typeof hindrances> {
  return hindrances(config.content, devices, (action, device) =>
    policy.resolve(action, "controller", device),
  );
}

/** `file:line:column: sentence` for each way in which the policy keeps the room controller from its job. */
export function controllerWarnings(home: Home): string[] {
  const all = hindrancesOf(home);
  return all.flatMap((one) => {
    const alike = all.filter(({ action, fault }) => action === one.action && fault === one.fault);
    const devices = alike.map(({ device }) => device).join(", ");
    const sentence = `For ${one.action} on ${devices}, the room controller ${one.fault}.`;
    return alike[0] === one ? home.config.problem(one.path, sentence) : [];
  });
}

/** As `roomPolicyNeeds`, but a home with no rooms lacks nothing. */
export function missingRoomPolicy(home: Home): PolicyAddition[] {
  return Object.keys(zonesOf(home.config.content)).length > 0 ? roomPolicyNeeds(home) : [];
}

/** YAML for a person to paste, each block after an empty line. */
export function policyLines(additions: readonly PolicyAddition[]): string[] {
  return additions.flatMap(({ file, path, entries }) => ["", `# In ${file}:`, ...blockOf(path, entries)]);
}

/** What rooms need from the policy of a new home, and this one lacks. It changes no entry that is written. */
export function roomPolicyNeeds(home: Home): PolicyAddition[] {
  const { policy } = home;
  const first = firstPolicy();
  const [ofDevices, ofRooms] = [DEVICE_POLICY_FILE, ROOM_POLICY_FILE].map((name) =>
    parseDocument(first[name] ?? ""),
  ) as [Document, Document];
  const unlisted = (from: Document, actions: readonly string[], file: string): PolicyAddition[] => {
    const missing = actions.filter((action) => !policy.actions.includes(action));
    const entries = Object.fromEntries(missing.map((action) => [action, from.getIn(["actions", action])]));
    return missing.length > 0 ? [{ file, path: ["actions"], entries }] : [];
  };
  const hindered = [...new Set(hindrancesOf(home).map(({ action }) => action))];
  const forController = Object.entries(policy.texts).flatMap(([file, text]) => {
    const written = parseDocument(text);
    return hindered.flatMap((action) => {
      const path = ["actions", action, "sources"];
      const isMissing = written.hasIn(["actions", action]) && !written.hasIn([...path, "controller"]);
      return isMissing
        ? { file, path, entries: { controller: ofDevices.getIn([...path, "controller"]) } }
        : [];
    });
  });
  return [
    ...unlisted(ofDevices, hindered, DEVICE_POLICY_FILE),
    ...forController,
    ...unlisted(ofRooms, Object.keys(ofRooms.toJS().actions), ROOM_POLICY_FILE),
  ];
}
