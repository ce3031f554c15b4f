import { parentPort, workerData } from "node:worker_threads";
import { makePlan, type PlanInput } from "./optimiser/plan.js";

parentPort?.postMessage(makePlan(workerData as PlanInput));
