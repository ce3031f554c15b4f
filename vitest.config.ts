import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Generous, because a limit here only catches a hang. No test measures speed.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    maxWorkers: 3,
    // Importing the daemon takes longer than most test files do, so a worker does it once.
    isolate: false,
    projects: [
      { extends: true, test: { name: "main", include: ["test/**/*.test.ts"], exclude: ["test/interop/**"] } },
      {
        extends: true,
        test: { name: "interop", include: ["test/interop/**/*.test.ts"], fileParallelism: false },
      },
    ],
  },
});
