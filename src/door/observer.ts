import type { Attribution, Observation } from "../home/home.js";
import type { DeviceChange } from "../model/device.js";
import { own } from "../model/json.js";
import type { Value } from "../model/kinds.js";
import type { DoorContext } from "./context.js";
import { confirmation, type Dispatcher } from "./dispatcher.js";
import { arrivals, causeOf, type ReportEvent } from "./property-record.js";

/** Turns what devices report into confirmations, holds, and rows for the changes that were made elsewhere. */
export class Observer {
  constructor(
    private readonly door: DoorContext,
    private readonly dispatcher: Dispatcher,
  ) {}

  observe(observation: Observation): Attribution {
    const settings = this.eventsOf(observation);
    if (settings.length === 0) return {};
    const { records, timeline, store } = this.door;
    const { id } = observation.device;
    const events: Record<string, ReportEvent> = {};
    const arrived = new Set<string>();
    let outside: DeviceChange["outside"];
    for (const [property, event] of settings) {
      const record = records.get(id, property);
      const cause = causeOf(record, event, timeline.now());
      events[property] = event;
      for (const { actionId } of arrivals(record, event)) arrived.add(actionId);
      if ((cause !== "person" && cause !== "device") || record.reported === undefined) continue;
      const followed = !event.retained && observation.followed(property);
      const data = { property, from: record.reported, to: event.value, by: followed ? cause : "unknown" };
      store.audit.record({ kind: "outside_change", device: id, data });
      if (followed) outside = { origin: cause, properties: [...(outside?.properties ?? []), property] };
    }
    records.apply(id, events);
    for (const actionId of arrived) this.confirm(id, actionId, observation.report.bridgeOnly ?? false);
    return { outside };
  }

  private eventsOf({
    device,
    values,
    report: { retained = false, origin },
    followed,
  }: Observation): [string, ReportEvent][] {
    const events: [string, ReportEvent][] = [];
    for (const property in values) {
      const declared = own(device.properties, property);
      if (!declared?.writable) continue;
      const value = values[property] as Value;
      const holdMs = this.door.table.holdMs(device);
      const personal = !retained && followed(property) && (origin ?? device.outside_change) === "person";
      const unsent = this.dispatcher.unsent(device.id);
      const travels = declared.travels ?? false;
      events.push([property, { type: "report", value, retained, personal, travels, holdMs, unsent }]);
    }
    return events;
  }

  /** An action is executed once the last of its values has arrived, in time or late. */
  private confirm(device: string, actionId: string, byBridge: boolean): void {
    const { records, journal } = this.door;
    const isPending = Object.values(records.of(device)).some(({ pending }) =>
      pending.some((one) => one.actionId === actionId && !one.confirmed),
    );
    if (isPending || this.dispatcher.confirm(actionId, byBridge)) return;
    const record = journal.latest(actionId);
    if (record?.outcome === "unconfirmed") void journal.concluded(record, confirmation(record, byBridge));
  }
}
