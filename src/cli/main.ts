#!/usr/bin/env node
import { CallError, messageOf } from "../model/errors.js";
import { ConfigError } from "../model/problem.js";
import { program } from "./program.js";

// A reader such as `head` may hang up early, which is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit(0);
});

/** npm 12 skips a build that it was not told to allow, and a build serves one version of Node. Neither shows until now. */
const SQLITE_NOT_BUILT = /Could not locate the bindings file|NODE_MODULE_VERSION/;

function explain(error: unknown): unknown {
  if (SQLITE_NOT_BUILT.test(messageOf(error)))
    return `SQLite is not built for Node ${process.version}. In the clone, run "npm ci" with this Node, and install again.
If you installed a package with npm, do so again with --allow-scripts=better-sqlite3.`;
  return error instanceof ConfigError || error instanceof CallError ? error.message : error;
}

try {
  await program.parseAsync();
} catch (error) {
  console.error(explain(error));
  process.exitCode = 1;
}
