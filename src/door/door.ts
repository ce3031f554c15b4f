import type { Attribution, Observation } from "../home/home.js";
import type { Sender } from "../model/connector.js";
import type { DoorClient, DoorControls, DoorView, Permits } from "../model/door.js";
import { type Source, sourceKey } from "../model/source.js";
import type { PolicyTable } from "../policy/table.js";
import { clientOf, controlsOf, viewOf } from "./api.js";
import { putBack } from "./clean-stop.js";
import type { DoorContext } from "./context.js";
import { INTERRUPTED } from "./dispatcher.js";
import { Journal } from "./journal.js";
import { KillSwitchState } from "./kill-switch-state.js";
import { DoorModules } from "./modules.js";
import { PropertyRecords } from "./property-records.js";
import { takeRenames } from "./renames.js";
import { undoOffer } from "./undo-offer.js";

const NEW_CONFIG: Source = { kind: "system", name: "change of the config" };

export interface DoorOptions extends Omit<DoorContext, "timeline" | "journal" | "records" | "switchState"> {
  sender: Sender;
}

/** The door from outside: how it starts and stops, and what it hands to the rest of the daemon. */
export class Door {
  readonly view: DoorView;
  readonly controls: DoorControls;
  readonly permits: Permits;
  private readonly context: DoorContext;
  private readonly modules: DoorModules;

  constructor({ sender, ...options }: DoorOptions) {
    const { store, events, addresses } = options;
    const { timeline } = store.audit;
    this.context = {
      ...options,
      timeline,
      journal: new Journal(store, events),
      records: new PropertyRecords(store.keyValues("properties"), timeline),
      switchState: new KillSwitchState(store.keyValues("kill_switch"), timeline),
    };
    this.context.records.rename(takeRenames(store.keyValues("addresses"), addresses));
    this.modules = new DoorModules(this.context, sender, (source) => this.dismiss(source));
    this.view = viewOf(this.modules);
    this.controls = controlsOf(this.modules);
    this.permits = this.modules.permits;
    events.on("action.concluded", (activity) => {
      const offer = undoOffer(activity, options.words);
      if (offer) events.emit("notice", offer);
    });
  }

  /** Restores the last run's state. A command that was under way is marked as interrupted, and is not sent again. */
  async start(): Promise<void> {
    const { store, journal, timeline, table } = this.context;
    const { clockWatch, holdsAndLeases, leases, cards, permits } = this.modules;
    this.loadPolicy(table);
    for (const record of store.actions.awaiting("result")) void journal.concluded(record, INTERRUPTED);
    this.modules.revocations.catchUp();
    if (timeline.behind) this.endAllThatWasTimed();
    for (const module of [clockWatch, holdsAndLeases, leases, cards, permits]) module.start();
    await store.idle();
  }

  /** The first half of a clean stop, while the devices can still be reached. */
  putBack(): Promise<void> {
    return putBack(this.context, this.modules.executor, this.modules.leases);
  }

  /** Ends every lease on some devices, which are about to leave the config. */
  release(devices: readonly string[]): void {
    for (const device of devices) this.modules.leases.end(NEW_CONFIG, () => true, device);
  }

  /** Resolves when no request is under way. */
  idle(): Promise<void> {
    return this.modules.executor.idle();
  }

  async stop(): Promise<void> {
    const { clockWatch, holdsAndLeases, leases, cards, permits, rehearsals, executor } = this.modules;
    for (const module of [clockWatch, holdsAndLeases, leases, cards, permits, rehearsals]) module.stop();
    this.modules.allowances.stop();
    await executor.stop();
  }

  /** The last step of a stop, once no report can come and before the store closes. */
  observed(): Promise<void> {
    return this.modules.observer.idle();
  }

  /** Replaces the whole table. Its text goes into the audit log whenever it differs from the last one's. */
  loadPolicy(table: PolicyTable): void {
    const { store, events } = this.context;
    const files = store.audit.policy === table.hash ? undefined : table.texts;
    this.context.table = table;
    store.audit.policy = table.hash;
    store.audit.record({ kind: "policy", data: { files } });
    this.modules.rehearsals.adoptTable();
    this.modules.allowances.review();
    events.emit("policy.changed", { hash: table.hash });
  }

  doubtPolicy(isDoubted: boolean): void {
    this.modules.trust.doubtsPolicy = isDoubted;
  }

  get table(): PolicyTable {
    return this.context.table;
  }

  bind(source: Source): DoorClient {
    return clientOf(this.modules, source);
  }

  observe(observation: Observation): Attribution {
    return this.modules.observer.observe(observation);
  }

  /** Ends a revoked token's cards, permits, strikes, allowances and leases, so that none is approved or passes to a new token. */
  private dismiss(source: Source): void {
    const { cards, permits, trust } = this.modules;
    void cards.withdraw(source, undefined, "Its token was revoked.");
    permits.lapseAll(source);
    trust.forget(sourceKey(source));
    this.modules.offers.forget(source);
    this.bind(source).endLeases();
  }

  /** With the clock behind, nobody knows how long the daemon was away. So every stored deadline counts as passed. */
  private endAllThatWasTimed(): void {
    const { store, journal, timeline, switchState } = this.context;
    const { leases, cards, permits } = this.modules;
    // A rollback judges undo windows at the time the kill switch was engaged, so they must end by then.
    const untilMs = switchState.engagement?.sinceMs ?? timeline.now();
    leases.end({ kind: "system", name: "clock" }, () => true);
    for (const card of cards.waiting())
      void cards.expire(card, "The clock was wrong at a start, so its age is unknown.");
    for (const { id } of store.actions.awaiting("collection")) permits.lapse(id);
    for (const { id, undo } of store.actions.undoableAt(untilMs)) {
      if (undo) void journal.amend(id, { undo: { ...undo, untilMs } });
    }
  }
}
