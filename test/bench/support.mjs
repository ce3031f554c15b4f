import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";

export const PROGRAM = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

export const machine = () =>
  `${cpus().length} × ${cpus()[0].model}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}`;

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

/** What a process has sent to the disk, in whole blocks, as Linux counts it. */
export const bytesWritten = (pid) =>
  Number(/^write_bytes: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, "utf8"))[1]);

/** `VmRSS` is what a process has in memory now, and `VmHWM` the most that it has had. */
export const memoryMiB = (pid, field) =>
  new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024;

/** How long a process's main thread has run. Other work on the machine disturbs this far less than a clock. */
export const processorMs = (pid) => readFileSync(`/proc/${pid}/schedstat`, "utf8").split(" ")[0] / 1e6;

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "hearthgate-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Writes text as it is, and anything else as YAML. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const text = typeof content === "string" ? content : stringify(content, { aliasDuplicateObjects: false });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}
