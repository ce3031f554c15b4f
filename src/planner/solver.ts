import { once } from "node:events";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import { MINUTE_MS } from "../model/duration.js";
import type { HouseInput, HousePlan } from "./optimiser/house.js";

export type Solve = (input: HouseInput, stop: AbortSignal) => Promise<HousePlan>;

/** A worker can load only compiled code, so it is found from the package's root and not from this file. */
function workerFile(): string {
  return join(
    dirname(createRequire(import.meta.url).resolve("hearthgate/package.json")),
    "dist/src/planner/worker.js",
  );
}

/** Plans on a thread of its own. The thread ends with the plan, and so holds no memory between plans. */
export async function solveInWorker(input: HouseInput, stop: AbortSignal): Promise<HousePlan> {
  const worker = new Worker(workerFile(), { workerData: input, execArgv: [] });
  try {
    const [plan] = await once(worker, "message", {
      signal: AbortSignal.any([stop, AbortSignal.timeout(MINUTE_MS)]),
    });
    return plan as HousePlan;
  } finally {
    await worker.terminate();
  }
}
