import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { freePort } from "../../support/process.js";
import { cacheFolder, installOnce, run } from "../install.js";

const PACKAGES = ["pymodbus==3.16.3", "pysunspec2==1.3.7"];
const FOLDER = cacheFolder(PACKAGES.join("-").replaceAll("==", "-"));

export function installPymodbus() {
  return installOnce(FOLDER, async () => {
    await run("python3", ["-m", "venv", FOLDER]);
    await run(join(FOLDER, "bin/pip"), ["install", "--quiet", ...PACKAGES]);
  });
}

interface InverterState {
  flowW: number;
  /** The owner's, by address. */
  settings: Record<string, number>;
  /** Every call that it answered with an exception. */
  refused: number[][];
}

export async function startInverter(make: string) {
  const port = await freePort();
  const script = ["-B", "test/interop/inverters/serve.py", make, String(port)];
  const child = spawn(join(FOLDER, "bin/python"), script, { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  /** Its timers run only by this. */
  const after = async (seconds: number): Promise<InverterState> => {
    child.stdin.write(`${seconds}\n`);
    return JSON.parse((await lines.next()).value);
  };
  return { port, after, atFirst: await after(0) };
}
