import { once } from "node:events";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type ResourceLimits, Worker } from "node:worker_threads";

/**
 * Runs a module of `src` on a thread of its own, and gives its one message. The thread ends with that, and so holds
 * no memory between jobs.
 */
export async function runInWorker<Answer>(
  module: string,
  workerData: unknown,
  signal: AbortSignal,
  resourceLimits?: ResourceLimits,
): Promise<Answer> {
  // A worker can load only compiled code, so it is found from the package's root and not from this file.
  const root = dirname(createRequire(import.meta.url).resolve("hearthgate/package.json"));
  const worker = new Worker(join(root, "dist/src", module), { workerData, execArgv: [], resourceLimits });
  try {
    const [answer] = await once(worker, "message", { signal });
    return answer as Answer;
  } finally {
    await worker.terminate();
  }
}
