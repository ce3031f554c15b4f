import type { ScheduledTask } from "node-cron";
import type { Cancel } from "../model/clock.js";
import type { Events } from "../model/events.js";
import { nodeCron } from "./libraries.js";

/**
 * Has node-cron wake the engine on each hour of the wall clock, so that a timer that was set days ahead is set anew.
 * It only wakes: what is due is decided on the injected clock.
 */
export function wakeHourly(events: Events, wake: () => void): Cancel {
  const start = (): ScheduledTask =>
    nodeCron().schedule("0 * * * *", wake, { unref: true, suppressMissedWarning: true });
  let task = start();
  // After a step of the clock, node-cron would count off every hour that it had skipped.
  const stopListening = events.on("clock.changed", () => {
    void task.destroy();
    task = start();
  });
  return () => {
    stopListening();
    void task.destroy();
  };
}
