#!/usr/bin/env node
import { CallError } from "../model/errors.js";
import { ConfigError } from "../model/problem.js";
import { program } from "./program.js";

// A reader such as `head` may hang up early, which is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit(0);
});

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof ConfigError || error instanceof CallError ? error.message : error);
  process.exitCode = 1;
}
