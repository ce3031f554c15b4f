import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { parseDocument } from "yaml";
import { HOUR_MS } from "../model/duration.js";
import { inZone } from "../model/local-time.js";

/** The package's own `config/`, `policies/` and `rules/` are the demo home. */
export const DEMO_HOME = dirname(createRequire(import.meta.url).resolve("hearthgate/package.json"));

export interface DemoPlace {
  timeZone: string;
  nowMs: number;
  http: { host: string; port: number };
  brokerPort: number;
  devicesPort: number;
  /** `agent.model`, if the visitor has one. */
  model?: object;
}

const CONFIG = "config/hearthgate.yaml";
const DEVICES_ADDRESS = "127.0.0.1:8471";

/** Copies the demo home, fitted to this machine. The copy is an ordinary home, which every command can open. */
export function writeDemoHome(directory: string, place: DemoPlace, folders: readonly string[]): void {
  for (const folder of folders) cpSync(join(DEMO_HOME, folder), join(directory, folder), { recursive: true });
  const text = readFileSync(join(directory, CONFIG), "utf8");
  const config = parseDocument(text.replaceAll(DEVICES_ADDRESS, `127.0.0.1:${place.devicesPort}`));
  const hoursEast = inZone(place.nowMs, place.timeZone).offsetNanoseconds / 1e6 / HOUR_MS;
  config.set("timezone", place.timeZone);
  // So that the sun sets in the visitor's evening.
  config.setIn(["location", "longitude"], Math.min(180, hoursEast * 15));
  config.setIn(["http", "host"], place.http.host);
  config.setIn(["http", "port"], place.http.port);
  config.setIn(["mqtt", "port"], place.brokerPort);
  if (place.model) config.setIn(["agent", "model"], place.model);
  writeFileSync(join(directory, CONFIG), config.toString({ lineWidth: 0 }));
}
