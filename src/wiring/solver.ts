import { MINUTE_MS } from "../model/duration.js";
import type { Solve } from "../planner/context.js";
import { runInWorker } from "./worker.js";

export const solveInWorker: Solve = (input, stop) =>
  runInWorker("planner/worker.js", input, AbortSignal.any([stop, AbortSignal.timeout(MINUTE_MS)]));
