import { declareDevices } from "../../home/devices.js";
import { systemClock } from "../../model/clock.js";
import type { Device } from "../../model/device.js";
import { CallError } from "../../model/errors.js";
import type { Explanation, RuleExplanation } from "../../model/rules.js";
import { wordsOfHome } from "../../model/words/people.js";
import { deviceCalled, explain } from "../../rules/explain.js";
import { loadConfig } from "../../wiring/home-files.js";
import { ruleFilesIn } from "../../wiring/rules.js";
import type { Settings } from "../../wiring/settings.js";
import { withDaemon } from "../local-client.js";
import { withRecord } from "./record.js";

export interface WhyFlags {
  at?: string;
  rule?: boolean;
  json?: boolean;
}

const ANSWER_WITHIN_MS = 10_000;

/** Only the daemon knows the values that a condition reads now. */
function ofRule(directory: string, id: string, at: string | undefined): Promise<RuleExplanation> {
  if (at !== undefined)
    throw new CallError("invalid", "A rule is explained as it stands now. Leave out --at.");
  return withDaemon(directory, (daemon) => daemon.call("rules.why", { id }, ANSWER_WITHIN_MS));
}

/** The daemon adds what only it knows, such as a room's next change. Without one, the record answers. */
async function ofDevice(
  directory: string,
  settings: Settings,
  devices: Device[],
  id: string,
  at: string | undefined,
): Promise<Explanation> {
  try {
    if (at === undefined)
      return await withDaemon(directory, (daemon) => daemon.call("device.why", { id }, ANSWER_WITHIN_MS));
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
  }
  const words = wordsOfHome(settings, (one) => devices.find((device) => device.id === one), Date.now);
  const home = { clock: systemClock, timeZone: settings.timezone, devices, words };
  return withRecord(directory, (record) => explain({ ...home, ...record, view: record }, id, at));
}

/** It compiles no rule and loads no policy, so that it still answers while one of those is broken. */
export async function why(directory: string, name: string, { at, rule, json }: WhyFlags): Promise<void> {
  const settings = loadConfig(directory).content;
  const devices = declareDevices(settings);
  const isRule = (): boolean =>
    ruleFilesIn(directory).files.some(({ content }) => content.some(({ id }) => id === name));
  const explanation = await (rule || (!deviceCalled(devices, name) && isRule())
    ? ofRule(directory, name, at)
    : ofDevice(directory, settings, devices, name, at));
  console.log(json ? JSON.stringify(explanation, null, 2) : explanation.sentences.join("\n"));
}
