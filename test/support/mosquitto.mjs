import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { env } from "./programs.mjs";

export const openListener = (port) =>
  `listener ${port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n`;

/** Resolves, once it listens, to a function that kills it. */
export async function startMosquitto(folder, config) {
  const file = join(folder, "mosquitto.conf");
  writeFileSync(file, `user ${userInfo().username}\n${config}`);
  const broker = spawn("mosquitto", ["-c", file], { env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(broker, "exit");
  let log = "";
  await new Promise((resolve, reject) => {
    broker.stderr.on("data", (text) => {
      log += text;
      if (log.includes(" running")) resolve();
    });
    exited.then(() => reject(new Error(`Mosquitto exited:\n${log}`)), reject);
  });
  return async () => {
    broker.kill("SIGKILL");
    await exited;
  };
}
