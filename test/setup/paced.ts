import { SimulatedClock } from "../../src/model/simulated-clock.js";
import { pacing } from "../connectors/bench.js";

/** Runs a command whose waits are on a clock that a busy machine slows as much as the peers. */
export async function paced<Outcome>(run: (clock: SimulatedClock) => Promise<Outcome>) {
  const clock = new SimulatedClock(Date.now());
  let done = false;
  const running = run(clock).finally(() => {
    done = true;
  });
  running.catch(() => {});
  await pacing(clock).until(() => done, 20);
  return running;
}
