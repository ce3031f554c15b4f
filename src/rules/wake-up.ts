import type { ScheduledTask } from "node-cron";
import type { Cancel } from "../model/clock.js";
import type { Events } from "../model/events.js";
import { nodeCron } from "./libraries.js";

/**
 * Wakes the engine on each hour of the wall clock, through node-cron, so that a timer set days ahead is refreshed. What
 * is due is still decided on the injected clock.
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
