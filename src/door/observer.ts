import type { Attribution, Observation } from "../home/home.js";
import { isDormant, isInternal, restingValue } from "../model/behaviour.js";
import { own } from "../model/json.js";
import type { Property, Value } from "../model/kinds.js";
import type { DoorContext } from "./context.js";
import { confirmation, type Dispatcher } from "./dispatcher.js";
import { arrivals, asRecorded, causeOf, emptyEchoes, type ReportEvent } from "./property-record.js";
import { commandBehind } from "./side-effects.js";

/** Turns what devices report into confirmations, holds, and rows for the changes that were made elsewhere. */
export class Observer {
  private retractions: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly door: DoorContext,
    private readonly dispatcher: Dispatcher,
  ) {}

  observe(observation: Observation): Attribution {
    const { records } = this.door;
    const { device, values, unknown, report } = observation;
    const attribution: Attribution = {};
    for (const property of unknown) records.apply(device.id, { [property]: { type: "unknown" } });
    const settings = Object.keys(values).filter((name) => own(device.properties, name)?.writable);
    if (settings.length === 0) return attribution;

    const arrived = new Set<string>();
    const others: string[] = [];
    // Apply confirmations of our commands first, since the other changes may be their side effects.
    for (const property of settings) {
      const event = this.eventOf(observation, property);
      const pending = arrivals(records.get(device.id, property), event);
      if (pending.length === 0) others.push(property);
      else records.apply(device.id, { [property]: event });
      for (const { actionId, personAtMs } of pending) {
        arrived.add(actionId);
        if (personAtMs !== undefined) attribution.personAtMs = this.door.timeline.toWall(personAtMs);
      }
    }
    const events = others.map((property) => [property, this.eventOf(observation, property)] as const);
    for (const [property, event] of events) this.attribute(observation, property, event, attribution);
    records.apply(device.id, Object.fromEntries(events));
    for (const actionId of arrived) this.confirm(device.id, actionId, report.bridgeOnly ?? false);
    return attribution;
  }

  /** Resolves when all that was observed has been handed to the store. */
  async idle(): Promise<void> {
    await this.retractions;
  }

  private eventOf(
    { device, values, report, followed, corrects, pollMs }: Observation,
    name: string,
  ): ReportEvent {
    const { records, table, timeline } = this.door;
    const { retained = false, origin, bridgeOnly } = report;
    const record = records.get(device.id, name);
    const property = device.properties[name] as Property;
    const isChange = !retained && followed(name) && record.reported !== undefined && !property.internal;
    const unsent = this.dispatcher.unsent(device.id);
    // Side effects cannot be recognised on a device that changes by itself all day, such as a battery.
    const canTell =
      isChange &&
      device.outside_change === "person" &&
      origin !== "automation" &&
      values[name] !== record.reported;
    const timing = { values, nowMs: timeline.now(), pollMs, unsent, isOff: isDormant(device, name, values) };
    return {
      type: "report",
      value: asRecorded(record, values[name] as Value, property),
      retained,
      personal: isChange && (origin ?? (corrects(name) ? "device" : device.outside_change)) === "person",
      byHand: origin === "person",
      byBridge: bridgeOnly,
      safe: values[name] === restingValue(device, name),
      follows: canTell ? commandBehind(device, records.of(device.id), name, timing) : undefined,
      property,
      holdMs: table.holdMs(device),
      unsent,
    };
  }

  /** Records who is behind a change that confirms no command. */
  private attribute(
    { device, report, followed, corrects }: Observation,
    property: string,
    event: ReportEvent,
    into: Attribution,
  ): void {
    const { records, timeline, store } = this.door;
    const record = records.get(device.id, property);
    const cause = causeOf(record, event, timeline.now());
    if (cause === "lost_command")
      for (const { actionId } of emptyEchoes(record, event, timeline.now())) this.retract(actionId);
    if (isInternal(device, property)) return;
    if (cause !== "person" && cause !== "device" && cause !== "side_effect") return;
    const origin = report.origin === "automation" ? "automation" : cause === "person" ? "person" : "device";
    const user = origin === "person" ? report.user : undefined;
    const isLive = !event.retained && followed(property);
    const follows = cause === "side_effect" ? event.follows?.actionId : undefined;
    if (record.reported !== undefined) {
      const data = {
        property,
        from: record.reported,
        to: event.value,
        by: isLive ? origin : "unknown",
        user,
        follows,
      } as const;
      store.audit.record({ kind: "outside_change", device: device.id, data });
    }
    if (!isLive) return;
    into.outside = {
      origin: into.outside?.origin === "person" ? "person" : origin,
      user: into.outside?.user ?? user,
      properties: [...(into.outside?.properties ?? []), property],
      sideEffect: follows !== undefined || record.reported === undefined || undefined,
      correction: (origin === "device" && corrects(property)) || undefined,
    };
    if (origin === "person") into.personAtMs ??= timeline.toWall(timeline.now());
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

  /** Marks an action as unconfirmed when the bridge confirmed it but the device never took it. */
  private retract(actionId: string): void {
    const { journal, store } = this.door;
    // Wait for the store, or the pending "executed" result could overwrite this one.
    const retraction = store.idle().then(() => {
      const record = journal.latest(actionId);
      if (record?.outcome !== "executed") return;
      const detail = `${record.request.device} still has its earlier value, so the command was lost.`;
      void journal.concluded(record, {
        outcome: "unconfirmed",
        reason: "connector_error",
        detail,
        confirmedBy: undefined,
      });
    });
    this.retractions = this.retractions.then(() => retraction);
  }
}
