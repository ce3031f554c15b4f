import { declareDevices } from "../../home/devices.js";
import { systemClock } from "../../model/clock.js";
import { wordsOfHome } from "../../model/words/people.js";
import { explain } from "../../rules/explain.js";
import { loadConfig } from "../../wiring/home-files.js";
import { withRecord } from "./record.js";

export interface WhyFlags {
  at?: string;
  json?: boolean;
}

/** It loads only the config, so that it still answers while a rule or policy file is broken. */
export async function why(directory: string, device: string, { at, json }: WhyFlags): Promise<void> {
  const settings = loadConfig(directory).content;
  const devices = declareDevices(settings);
  const words = wordsOfHome(settings, (id) => devices.find((one) => one.id === id), Date.now);
  const home = { clock: systemClock, timeZone: settings.timezone, devices, words };
  const explanation = await withRecord(directory, (record) =>
    explain({ ...home, ...record, view: record }, device, at),
  );
  console.log(json ? JSON.stringify(explanation, null, 2) : explanation.sentences.join("\n"));
}
