import { withoutOwnTimer } from "../../wiring/connectors.js";
import { loadHome } from "../../wiring/home-files.js";
import { unattendedReport } from "../rules/unattended.js";

/** A warning does not fail the check: the home runs, and may be meant that way. */
export function check(directory: string): void {
  const home = loadHome(directory);
  const { devices, policy, rules } = home;
  const { lines, warnings } = unattendedReport(home);
  console.log(
    `The home is valid: ${devices.length} devices, ${policy.actions.length} listed actions and ${rules.length} rules.`,
  );
  console.log(["", ...lines].join("\n"));
  const unguarded = withoutOwnTimer(home.config.content);
  if (unguarded.length > 0) {
    console.log(
      `\nThese have no timer of their own, so a lease ends only while Hearthgate runs: ${unguarded.join(", ")}.`,
    );
  }
  if (warnings.length > 0) console.error(["", "Warnings:", ...warnings].join("\n"));
}
