import { once } from "node:events";
import { createRequire } from "node:module";
import { createContext, Script } from "node:vm";
import { Worker } from "node:worker_threads";
import { SECOND_MS } from "../../model/duration.js";
import { calendarOf, libraryEvent } from "./times.js";

// The library can search for minutes, as for a 30 February, and only a script's timeout can interrupt it.

const LONGEST_BLOCK_MS = 50;
const LONGEST_EXPANSION_MS = 2 * SECOND_MS;

/** A worker cannot load TypeScript, and this needs nothing of ours. */
const IN_WORKER = `
const { parentPort, workerData: { library, text, from, to, timeout } } = require("node:worker_threads");
const { rrule } = require(library).sync.parseICS(text).one;
const work = () => rrule.between(from, to, true).map(Number);
parentPort.postMessage(require("node:vm").runInNewContext("work()", { work }, { timeout }));`;

async function expandInWorker(text: string, from: Date, to: Date): Promise<number[]> {
  const library = createRequire(import.meta.url).resolve("node-ical");
  const workerData = { library, text, from, to, timeout: LONGEST_EXPANSION_MS };
  const worker = new Worker(IN_WORKER, { eval: true, execArgv: [], workerData });
  try {
    const [starts] = await once(worker, "message");
    return starts as number[];
  } finally {
    await worker.terminate();
  }
}

const runner = { script: new Script("work()"), context: createContext() };

/** The starts that an event's rule gives between two times. A slow one moves to a thread, so the daemon goes on. */
export async function expand(lines: readonly string[], from: Date, to: Date): Promise<number[]> {
  const { rrule } = libraryEvent(lines);
  if (!rrule) throw new Error("Its rule of repeats cannot be read.");
  const work = (): number[] => rrule.between(from, to, true).map(Number);
  try {
    return runner.script.runInContext(Object.assign(runner.context, { work }), { timeout: LONGEST_BLOCK_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    return expandInWorker(calendarOf(lines), from, to);
  }
}
