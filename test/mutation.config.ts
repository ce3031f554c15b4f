import { defineConfig } from "vitest/config";

/** The tests that Stryker runs against each mutant: those that need no process, broker or browser. */
export default defineConfig({
  test: {
    include: ["test/{policy,door,agent/guards}/*.test.ts"],
    exclude: ["test/door/property-record.test.ts"],
    isolate: false,
  },
});
