import { readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";

/** These simulate weeks of a home, or try thousands of cases. */
const LONG_RUNS = [
  ...["faults/", "agent/audition", "connectors/any-message", "door/property-record", "rules/record"],
  ...[
    "planner/backtest",
    "planner/goals",
    "planner/heating",
    "planner/steering",
    "server/flood",
    "server/properties",
  ],
  ...["climate/precedence", "climate/winter", "agent/jobs"],
];
const READ_THE_BUILD = ["planner/optimiser", "server/app-files"];
const STARTS_A_PROGRAM = /"node:child_process"|\/(process|programs|terminal|host|desktop)\.m?js"/;

/** `unit` is whatever runs quickly inside the test's own process. It needs no build, and no program but Node. */
function projectOf(file: string): string {
  if (file.startsWith("test/interop/")) return "interop";
  if (file.startsWith("test/app/")) return "browser";
  const isListed = [...LONG_RUNS, ...READ_THE_BUILD].some((start) => file.startsWith(`test/${start}`));
  return isListed || STARTS_A_PROGRAM.test(readFileSync(file, "utf8")) ? "process" : "unit";
}

const files = readdirSync("test", { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".test.ts"))
  .map((name) => `test/${name.replaceAll("\\", "/")}`);

export default defineConfig({
  test: {
    // Generous, because a limit here only catches a hang. No test measures speed.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    maxWorkers: 3,
    // Importing the daemon takes longer than most test files do, so a worker does it once.
    isolate: false,
    experimental: { fsModuleCache: true },
    projects: ["unit", "process", "browser", "interop"].map((name) => ({
      extends: true,
      test: {
        name,
        include: files.filter((file) => projectOf(file) === name),
        ...(name === "interop" && { fileParallelism: false }),
      },
    })),
  },
});
