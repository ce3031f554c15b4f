import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { cacheFolder, installOnce, run } from "../install.js";

const PACKAGE = "zigbee-herdsman-converters";
const VERSION = "26.139.0";
const FOLDER = cacheFolder(`${PACKAGE}-${VERSION}`);

// biome-ignore lint/suspicious/noExplicitAny: The package is not there when the project is type-checked.
export type Theirs = any;

/** The library that Zigbee2MQTT translates with, and every model that it defines. */
export async function loadConverters() {
  await installOnce(FOLDER, () => {
    mkdirSync(FOLDER, { recursive: true });
    return run("npm", ["install", "--prefix", FOLDER, "--ignore-scripts", `${PACKAGE}@${VERSION}`]);
  });
  const load = createRequire(join(FOLDER, "package.json"));
  const library: Theirs = load(PACKAGE);
  const silence = () => {};
  library.setLogger({ debug: silence, info: silence, warning: silence, error: silence });
  const definitions: Theirs[] = load(`${PACKAGE}/devices/index`).default.map(library.prepareDefinition);
  return { definitions, zcl: load("zigbee-herdsman").Zcl as Theirs };
}
