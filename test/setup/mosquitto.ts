import { spawn, spawnSync } from "node:child_process";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { scratchFolder, writeInto } from "../support/house.js";
import { freePort } from "../support/process.js";
import { examplesIn } from "./manual.js";

// Debian keeps it in a folder that is not on every user's path.
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
export const HAS_MOSQUITTO = !spawnSync("mosquitto", ["-h"], { env }).error;

/** A real Mosquitto on loopback, with the manual's own config and access list. Each password is the user's name. */
export async function mosquittoAsInTheManual() {
  const [folder, port] = [scratchFolder(), await freePort()];
  const [accessList, config = ""] = examplesIn("start.md", "conf");
  const fitted = config
    .replaceAll("/etc/mosquitto", folder)
    .replace("listener 1883", `listener ${port} 127.0.0.1`);
  writeInto(folder, "acl", accessList);
  writeInto(folder, "mosquitto.conf", `user ${userInfo().username}\n${fitted}`);
  writeInto(folder, "passwords", "hearthgate:hearthgate\ndevices:devices\n");
  spawnSync("mosquitto_passwd", ["-U", join(folder, "passwords")], { env });

  const broker = spawn("mosquitto", ["-c", join(folder, "mosquitto.conf")], { env });
  onTestFinished(() => void broker.kill());
  let log = "";
  broker.stderr.on("data", (text) => {
    log += text;
  });
  await expect.poll(() => log).toContain("running");
  return { port, url: `mqtt://127.0.0.1:${port}` };
}
