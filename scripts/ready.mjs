// Lets `npm start` and `npm test` work on a fresh clone: it installs and builds whatever is missing or out of date.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const BUILT = "dist/.built";

function changedAt(path) {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function npm(words, environment = {}) {
  console.error(`npm ${words}`);
  // Standard output is left to the command that follows.
  const options = { shell: true, stdio: ["ignore", 2, 2], env: { ...environment, ...process.env } };
  const { status } = spawnSync(`npm ${words}`, options);
  if (status !== 0) process.exit(status ?? 1);
}

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  // With no prebuilt binary in reach, better-sqlite3 is compiled. Node's own headers spare that a download.
  const prefix = dirname(dirname(process.execPath));
  const headers = existsSync(join(prefix, "include/node/node.h")) ? { npm_config_nodedir: prefix } : {};
  npm("ci --include=dev --ignore-scripts --no-audit --no-fund");
  npm("rebuild better-sqlite3", { ...headers, JOBS: "max" });
}

const sources = ["src", "connectors"].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
);
if ([...sources, "package-lock.json"].some((path) => changedAt(path) > changedAt(BUILT))) {
  npm("run build");
  writeFileSync(BUILT, "");
}
