import { parentPort, workerData } from "node:worker_threads";
import { type HouseInput, planHouse } from "./optimiser/house.js";

parentPort?.postMessage(planHouse(workerData as HouseInput));
