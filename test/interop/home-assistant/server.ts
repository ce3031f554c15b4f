import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { scratchFolder, writeInto } from "../../support/house.js";
import { freePort } from "../../support/process.js";
import { cacheFolder, installOnce, run } from "../install.js";

const VERSION = process.env.HEARTHGATE_HOME_ASSISTANT_VERSION ?? "2026.12.2";
const FOLDER = cacheFolder(`home-assistant-${VERSION}`);
const PYTHON = join(FOLDER, "bin/python");
/** Those of the configuration, and those that they import. */
const INTEGRATIONS = [
  "api",
  "template",
  "generic_thermostat",
  "mqtt",
  "person",
  "hassio",
  "recorder",
  "camera",
  "conversation",
  "tts",
  "assist_satellite",
];

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export function installHomeAssistant() {
  return installOnce(FOLDER, async () => {
    const pip = (...words: string[]) =>
      run(PYTHON, ["-m", "pip", "install", "--quiet", "--no-compile", ...words]);
    await run("micromamba", [
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      FOLDER,
      "-c",
      "conda-forge",
      "python=3.14",
      "pip",
    ]);
    await pip(`homeassistant==${VERSION}`);
    const { stdout } = await run(PYTHON, [here("requirements.py"), ...INTEGRATIONS]);
    await pip(...stdout.trim().split("\n"));
  });
}

/** On loopback, joined to that broker. `call` acts as a person in its app would. */
export async function startHomeAssistant(units: "metric" | "us_customary", brokerPort: number) {
  const [folder, port] = [scratchFolder(), await freePort()];
  const configuration = readFileSync(here("configuration.yaml"), "utf8")
    .replace("UNIT_SYSTEM", units)
    .replace("HTTP_PORT", String(port))
    .replace("TARGET_TEMPERATURE", units === "metric" ? "19" : "66");
  writeInto(folder, "configuration.yaml", configuration);
  const child = spawn(PYTHON, [here("serve.py"), folder, String(brokerPort)]);
  const exited = once(child, "exit");
  let [printed, log] = ["", ""];
  child.stdout.on("data", (text) => (printed += text));
  child.stderr.on("data", (text) => (log += text));
  onTestFinished(async ({ task }) => {
    child.kill("SIGKILL");
    await exited;
    if (task.result?.state === "fail") console.error(log.slice(-8000));
  });
  await expect
    .poll(() => printed.endsWith("}\n") || child.exitCode !== null, { timeout: 240_000 })
    .toBe(true);
  const tokens = JSON.parse(printed);
  const url = `http://127.0.0.1:${port}`;
  const api = async (path: string, body?: object) => {
    const headers = { authorization: `Bearer ${tokens.person}` };
    const method = body ? "POST" : "GET";
    return (await fetch(`${url}/api/${path}`, { method, headers, body: JSON.stringify(body) })).json();
  };
  return {
    url,
    log: () => log,
    /** Of a user who is no administrator. */
    token: tokens.hearthgate as string,
    entity: (id: string) => api(`states/${id}`),
    /** As an integration writes a state. */
    write: (id: string, state: string, attributes = {}) => api(`states/${id}`, { state, attributes }),
    call: (service: string, data: object) => api(`services/${service.replace(".", "/")}`, data),
  };
}
