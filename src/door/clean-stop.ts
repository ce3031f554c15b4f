import { isForced } from "../model/behaviour.js";
import { waitAtMost } from "../model/clock.js";
import type { Device } from "../model/device.js";
import { SECOND_MS } from "../model/duration.js";
import { KINDS } from "../model/kinds.js";
import type { Source } from "../model/source.js";
import type { DoorContext } from "./context.js";
import type { Executor } from "./executor.js";
import type { Leases } from "./leases.js";
import type { Leased } from "./resumption.js";

/** How long a stop waits for the devices to confirm. Docker kills a container after 10 s. */
const CONFIRM_WITHIN_MS = 5 * SECOND_MS;
const CLEAN_STOP: Source = { kind: "system", name: "stop of the daemon" };

/** Whether a leased value would go on drawing power with nothing to end it. */
function needsTheDaemon(device: Device, [property, { value }]: Leased): boolean {
  if (device.safe[property] === value) return false;
  return isForced(device, { [property]: value }) || (KINDS[device.kind].putBackOnStop && !device.fails_safe);
}

function tellWhatStays({ records, timeline, events, words }: DoorContext): void {
  const left = records.devices().flatMap((device) =>
    records.leases(device).flatMap(([property, { value, protective, source, untilMs }]) => {
      const state = words.state(device, { [property]: value });
      if (untilMs <= timeline.now()) return `${state}, which has not confirmed its return`;
      return protective ? `${state}, for ${words.source(source)}, which protects the home` : [];
    }),
  );
  if (left.length === 0) return;
  const message = `Hearthgate has stopped, and leaves these as they are until it runs again: ${left.join("; ")}.`;
  events.emit("notice", { event: "lease_overdue", title: "Hearthgate has stopped", message });
}

/** Ends the leases that are unsafe without the daemon, and tells a person what is left in place. */
export async function putBack(door: DoorContext, executor: Executor, leases: Leases): Promise<void> {
  executor.windDown();
  await door.store.idle();
  for (const device of door.home.devices()) {
    const leased = door.records
      .leases(device.id)
      .filter((one) => !one[1].protective && needsTheDaemon(device, one));
    leases.suspend(CLEAN_STOP, device.id, ({ actionId }) =>
      leased.some(([, one]) => one.actionId === actionId),
    );
  }
  await waitAtMost(door.clock, CONFIRM_WITHIN_MS, executor.idle());
  tellWhatStays(door);
}
