import { type Cancel, type Clock, every } from "../model/clock.js";
import type { DeviceChange } from "../model/device.js";
import { HOUR_MS, SECOND_MS } from "../model/duration.js";
import { AVAILABLE, type History, type HistoryQuery, type Sample } from "../model/history.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { State } from "../model/kinds.js";
import type { Store } from "../store/store.js";
import type { Measurements } from "./ages.js";
import { thinHistory } from "./thinning.js";

const BATCH_MS = 30 * SECOND_MS;
/** A batch is written early at this size. While the disk is full, samples past it are dropped. */
const MAX_BATCH = 20_000;

export type Recording = Pick<
  Recorder,
  "lastKnown" | "lastAges" | "saveAges" | "saveUnreported" | "record" | "sample"
>;

/** For a replay, whose history nobody reads. */
export const NO_RECORDING: Recording = {
  lastKnown: () => ({}),
  lastAges: () => ({}),
  saveAges() {},
  saveUnreported() {},
  record() {},
  sample() {},
};

/** Writes history and each device's last known state in batches, to spare an SD card. */
export class Recorder implements History {
  private batch: Sample[] = [];
  private readonly unsaved = new Map<string, State>();
  private readonly unsavedAges = new Map<string, Measurements>();
  private readonly states: KeyValueStore<State>;
  private readonly ages: KeyValueStore<Measurements>;
  private cancelBatch: Cancel | undefined;
  private cancelMaintenance: Cancel | undefined;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {
    this.states = store.keyValues("states");
    this.ages = store.keyValues("ages");
  }

  start(): void {
    this.cancelMaintenance = every(this.clock, HOUR_MS, () => {
      // A failure is reported by the store, and the next hour does the same work.
      this.store.committer.commit(() => thinHistory(this.store, this.clock.now())).catch(() => {});
    });
  }

  stop(): void {
    this.cancelMaintenance?.();
    this.flush();
  }

  lastKnown(device: string): State {
    return this.states.get(device) ?? {};
  }

  lastAges(device: string): Measurements {
    return this.ages.get(device) ?? {};
  }

  /** `soon` is with the next batch. */
  saveAges(device: string, measurements: Measurements, when: "now" | "soon"): void {
    this.unsavedAges.set(device, measurements);
    if (when === "now") this.save(device);
    else this.awaitBatch();
  }

  saveUnreported(device: string, names: string[]): void {
    const keyValues = this.store.keyValues("unreported");
    if (String(keyValues.get(device) ?? []) !== String(names)) keyValues.putLater(device, names);
  }

  record({ device, previous, changed, unknown }: DeviceChange): void {
    if (device.available !== previous.available) this.sample(device.id, AVAILABLE, device.available);
    for (const [property, value] of Object.entries(changed)) this.sample(device.id, property, value);
    for (const property of unknown) this.sample(device.id, property, null);
    if (device.state === previous.state) return;
    this.unsaved.set(device.id, device.state);
    // A setting rides along with the door's own commit, and a first state is all that is known of a device.
    const isFirst = Object.keys(previous.state).length === 0;
    if (isFirst || [...Object.keys(changed), ...unknown].some((name) => device.properties[name]?.writable))
      this.save(device.id);
  }

  sample(device: string, property: string, value: Sample["value"]): void {
    if (this.batch.length < MAX_BATCH)
      this.batch.push({ atMs: Math.floor(this.clock.now()), device, property, value });
    if (this.batch.length === MAX_BATCH && !this.store.committer.fault) this.flush();
    this.awaitBatch();
  }

  samples(query: HistoryQuery): Sample[] {
    this.flush();
    return this.store.samples.samples(query);
  }

  latestAt(device: string, atMs: number): Sample[] {
    this.flush();
    return this.store.samples.latestAt(device, atMs);
  }

  private awaitBatch(): void {
    this.cancelBatch ??= this.clock.after(BATCH_MS, () => this.flush());
  }

  /** A device's state and its ages go in one commit, so that they agree after a crash. */
  private save(device: string): void {
    if (this.unsaved.has(device)) this.states.putLater(device, this.unsaved.get(device));
    if (this.unsavedAges.has(device)) this.ages.putLater(device, this.unsavedAges.get(device));
    this.unsaved.delete(device);
    this.unsavedAges.delete(device);
  }

  private flush(): void {
    this.cancelBatch?.();
    this.cancelBatch = undefined;
    for (const device of [...this.unsaved.keys(), ...this.unsavedAges.keys()]) this.save(device);
    const batch = this.batch;
    if (batch.length === 0 || this.store.committer.fault) return;
    this.batch = [];
    void this.store.committer.keep(() => this.store.samples.append(batch));
  }
}
