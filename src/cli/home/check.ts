import { ConfigError } from "../../model/problem.js";
import { plannerWarnings } from "../../planner/warnings.js";
import { commandedMembers } from "../../rules/room-members.js";
import { unreportedReads } from "../../rules/unreported.js";
import { notFailingSafe } from "../../wiring/connectors.js";
import { type HomeFiles, loadHome } from "../../wiring/home-files.js";
import { controllerWarnings, missingRoomPolicy, policyLines } from "../../wiring/room-policy.js";
import { lastGoodOf } from "../../wiring/stored-home.js";
import { unreportedProperties } from "../../wiring/unreported.js";
import { unattendedReport } from "../rules/unattended.js";
import { allowanceLines } from "./allowances.js";

function loadOrExplain(directory: string): HomeFiles {
  try {
    return loadHome(directory);
  } catch (error) {
    const { folder } = lastGoodOf(directory);
    if (!(error instanceof ConfigError) || !folder) throw error;
    const meanwhile = `Until this is mended, the daemon falls back on the last files that loaded, which are in ${folder}.`;
    throw new ConfigError([...error.problems, "", meanwhile]);
  }
}

function policyAdvice(home: HomeFiles): string[] {
  const additions = policyLines(missingRoomPolicy(home));
  return additions.length > 0
    ? [
        "",
        'The rooms need these lines in the policy. "hearthgate discover --rooms" adds them, and any new rooms.',
        ...additions,
      ]
    : [];
}

/** A warning does not fail the check: the home runs, and may be meant that way. */
export function check(directory: string): void {
  const home = loadOrExplain(directory);
  const { devices, policy, rules } = home;
  const { lines, warnings } = unattendedReport(home);
  const unreported = unreportedProperties(home.config.content, directory);
  warnings.push(...rules.flatMap((rule) => unreportedReads(rule, unreported)));
  warnings.push(
    ...rules.flatMap((rule) => commandedMembers(rule, home.config.content)),
    ...controllerWarnings(home),
    ...plannerWarnings(home.config),
  );
  console.log(
    `The home is valid: ${devices.length} devices, ${policy.actions.length} listed actions and ${rules.length} rules.`,
  );
  console.log(["", ...lines, ...allowanceLines(home, directory)].join("\n"));
  const unguarded = notFailingSafe(home.config.content, directory);
  if (unguarded.length > 0) {
    console.log(
      `\nThese have no timer of their own, so a lease ends only while Hearthgate runs: ${unguarded.join(", ")}.`,
    );
  }
  const needed = policyAdvice(home);
  if (needed.length > 0) console.log(needed.join("\n"));
  if (warnings.length > 0) console.error(["", "Warnings:", ...warnings].join("\n"));
}
