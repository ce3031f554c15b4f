import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseYaml } from "../../config/yaml-file.js";
import { HOUR_MS } from "../../model/duration.js";
import { CallError, messageOf } from "../../model/errors.js";
import { ConfigError } from "../../model/problem.js";
import { appUrl, isLoopback } from "../../server/address.js";
import { loadPolicy } from "../../wiring/home-files.js";
import { settings } from "../../wiring/settings.js";
import { CONFIG_FILE } from "../../wiring/stored-home.js";
import { withAccess } from "../access/commands.js";
import { terminalQrCode } from "../access/qr-code.js";
import { rehearsalLines } from "../rules/unattended.js";
import { type Answers, checkFlags, type InitFlags, secretVariables } from "./answers.js";
import { energySteps } from "./energy-sections.js";
import { newHomeFiles } from "./new-home.js";
import { checkNoticeFlags, noticesStep, withTopic } from "./notices.js";
import { hasTerminal } from "./terminal.js";

function refuseToReplace(home: string, names: readonly string[]): void {
  const taken = names.filter((name) => existsSync(join(home, name)));
  if (taken.length === 0) return;
  throw new CallError(
    "conflict",
    `Nothing was written, because ${home} already has ${taken.join(", ")}. Name a new folder with --home.`,
  );
}

function writeHome(home: string, files: Record<string, string>): void {
  try {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      // Only the config holds passwords.
      writeFileSync(join(home, name), text, { flag: "wx", mode: name === CONFIG_FILE ? 0o600 : 0o644 });
    }
  } catch (error) {
    throw new CallError("unavailable", `The home cannot be written: ${messageOf(error)}`);
  }
}

/** The home is written by now, so a search that fails or is cancelled only leaves that step for later. */
async function findDevices(home: string): Promise<boolean> {
  try {
    return await (await import("./discover.js")).discover(home, {});
  } catch (error) {
    if (!(error instanceof CallError || error instanceof ConfigError)) throw error;
    console.error("The search for devices and rooms did not finish.");
    return false;
  }
}

function nextSteps(home: string, answers: Answers, hasSearched: boolean): string[] {
  const variables = secretVariables(answers);
  const addDevices =
    answers.mqtt || answers.homeAssistant
      ? 'Add your devices and rooms with "hearthgate discover".'
      : `Add your devices to ${CONFIG_FILE}, or find Shelly devices with "hearthgate discover --mdns".`;
  return [
    ...(home === process.cwd() ? [] : [`Go there, or give each command --home ${home}`]),
    ...(variables.length > 0 ? [`Keep ${variables.join(" and ")} set for each command.`] : []),
    ...(answers.mqtt === "embedded"
      ? [`Point your MQTT devices here. Their login is in ${CONFIG_FILE}.`]
      : []),
    ...(hasSearched ? [] : [addDevices]),
    ...(answers.model ? ['Try the model with "hearthgate doctor".'] : []),
    noticesStep(answers),
    'Start the daemon with "hearthgate run", or start its service.',
    ...energySteps(answers.energy),
  ];
}

export async function init(home: string, flags: InitFlags): Promise<void> {
  checkFlags(flags);
  checkNoticeFlags(flags);
  refuseToReplace(home, Object.keys(newHomeFiles(flags)));
  const answers: Answers = withTopic(
    hasTerminal() && !flags.yes ? await (await import("./questions.js")).ask(flags) : flags,
  );
  const files = newHomeFiles(answers);
  // A secret that is to come from the environment need not be there yet.
  const environment = Object.fromEntries(secretVariables(answers).map((name) => [name, "to come"]));
  const config = parseYaml(CONFIG_FILE, files[CONFIG_FILE] ?? "", settings, { environment });
  writeHome(home, files);
  const hasSearched = answers.searchNow === true && (await findDevices(home));

  const owner = { name: answers.owner ?? "owner", role: "owner" } as const;
  const { url } = await withAccess(home, ({ pairings }) =>
    pairings.create(owner, appUrl(config.content), { lifetimeMs: HOUR_MS }),
  );
  const steps = [
    ...nextSteps(home, answers, hasSearched),
    `Open this link. It signs ${owner.name} in as an owner, once, within an hour. "hearthgate pair NAME" makes another.`,
  ];
  const rehearsals = rehearsalLines(loadPolicy(home, undefined));
  console.log([`Wrote a new home in ${home}.`, ...rehearsals, "", "Next:", ""].join("\n"));
  for (const [index, step] of steps.entries()) console.log(`  ${index + 1}. ${step}`);
  if (hasTerminal() && !isLoopback(url)) console.log(`\n${terminalQrCode(url)}`);
  console.log(`\n${url}`);
}
