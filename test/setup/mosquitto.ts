import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scratchFolder, writeInto } from "../support/house.js";
import { examplesIn } from "../support/manual.js";
import { startMosquitto } from "../support/mosquitto.mjs";
import { freePort } from "../support/process.js";

/** A real Mosquitto on loopback, with the manual's own config and access list. Each password is the user's name. */
export async function mosquittoAsInTheManual() {
  const [folder, port] = [scratchFolder(), await freePort()];
  const [accessList, config = ""] = examplesIn("start.md", "conf");
  const fitted = config
    .replaceAll("/etc/mosquitto", folder)
    .replace("listener 1883", `listener ${port} 127.0.0.1`);
  writeInto(folder, "acl", accessList);
  writeInto(folder, "passwords", "hearthgate:hearthgate\ndevices:devices\n");
  spawnSync("mosquitto_passwd", ["-U", join(folder, "passwords")]);
  onTestFinished(await startMosquitto(folder, fitted));
  return { port, url: `mqtt://127.0.0.1:${port}` };
}
