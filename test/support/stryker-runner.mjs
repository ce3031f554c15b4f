// Runs the Vitest files for Stryker in one warm process. Stryker's own runner starts a worker and imports the
// daemon again for each mutant, which is most of its time: hours in all, on two cores.
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { declareClassPlugin, PluginKind } from "@stryker-mutator/api/plugin";
import { determineHitLimitReached, TestStatus, toMutantRunResult } from "@stryker-mutator/api/test-runner";
import { startTests } from "@vitest/runner";
import { createServer, createServerModuleRunner } from "vite";

/** Those that need no process, broker or browser, quickest first. */
const FOLDERS = ["test/reconcile", "test/policy", "test/agent/guards", "test/door"];
const LEFT_OUT = "property-record.test.ts";

const CONFIG = {
  ...{ root: process.cwd(), setupFiles: [], tags: [], maxConcurrency: 1, retry: 0, passWithNoTests: true },
  ...{ testTimeout: 10_000, hookTimeout: 10_000, sequence: { seed: 0, hooks: "stack", setupFiles: "list" } },
};

class WarmRunner {
  #files = FOLDERS.flatMap((folder) =>
    readdirSync(folder).flatMap((name) =>
      name.endsWith(".test.ts") && name !== LEFT_OUT ? resolve(folder, name) : [],
    ),
  );
  #stray = [];

  capabilities() {
    return { reloadEnvironment: true };
  }

  async init() {
    // The instrumented code reads the first, and `expect` the second.
    globalThis.__stryker__ = {};
    globalThis.__vitest_worker__ = { config: CONFIG };
    this.server = await createServer({
      configFile: false,
      server: { middlewareMode: true, ws: false, watch: null },
    });
    this.modules = createServerModuleRunner(this.server.environments.ssr, {
      hmr: false,
      sourcemapInterceptor: false,
    });
    for (const event of ["unhandledRejection", "uncaughtException"])
      process.on(event, (error) => this.#stray.push(error));
  }

  async dryRun() {
    const tests = await this.#run(this.#files, () => true);
    return { status: "complete", tests, mutantCoverage: globalThis.__stryker__.mutantCoverage };
  }

  async mutantRun({ activeMutant, mutantActivation, reloadEnvironment, testFilter, hitLimit }) {
    const stryker = Object.assign(globalThis.__stryker__, { hitLimit, hitCount: 0, activeMutant: undefined });
    if (reloadEnvironment) this.modules.clearCache();
    const activate = () => Object.assign(stryker, { activeMutant: activeMutant.id });
    if (mutantActivation === "static") activate();
    const files = this.#files.filter((file) => testFilter?.some((id) => id.startsWith(file)) ?? true);
    const tests = await this.#run(files, (id) => activate() && (testFilter?.includes(id) ?? true));
    return toMutantRunResult(
      determineHitLimitReached(stryker.hitCount, hitLimit) ?? { status: "complete", tests },
    );
  }

  dispose() {
    return this.server.close();
  }

  /** It stops at the first failure. */
  async #run(files, isWanted) {
    const stryker = globalThis.__stryker__;
    const results = [];
    const hasFailed = () => results.some(({ status }) => status === TestStatus.Failed);
    const note = (id, name, [error], timeSpentMs = 0) => {
      const status = error ? TestStatus.Failed : TestStatus.Success;
      results.push({ id, name, status, timeSpentMs, failureMessage: error?.message });
    };
    const idOf = (test) => `${test.file.filepath}#${test.id}`;
    const runner = {
      config: CONFIG,
      importFile: (file) => {
        const { evaluatedModules } = this.modules;
        for (const known of evaluatedModules.getModulesByFile(file) ?? [])
          evaluatedModules.invalidateModule(known);
        return this.modules.import(file);
      },
      onBeforeRunTask: (test) => {
        if (hasFailed() || !isWanted(idOf(test))) test.mode = "skip";
        stryker.currentTestId = idOf(test);
      },
      onAfterRunTask: async (test) => {
        await setImmediate();
        note(
          idOf(test),
          test.name,
          [...(test.result.errors ?? []), ...this.#stray.splice(0)],
          test.result.duration,
        );
        stryker.currentTestId = undefined;
      },
    };
    this.#stray = [];
    for (const file of files) {
      if (hasFailed()) break;
      stryker.currentTestId = undefined;
      const [{ result }] = await startTests([file], runner);
      // A mutant can break a file before any of its tests runs.
      if (result?.errors?.length > 0) note(file, file, result.errors);
    }
    return results;
  }
}

export const strykerPlugins = [declareClassPlugin(PluginKind.TestRunner, "warm-vitest", WarmRunner)];
