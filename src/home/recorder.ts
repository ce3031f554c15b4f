import { type Cancel, type Clock, every } from "../model/clock.js";
import type { DeviceChange } from "../model/device.js";
import { HOUR_MS, SECOND_MS } from "../model/duration.js";
import { AVAILABLE, type History, type HistoryQuery, type Sample, type Summary } from "../model/history.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { State } from "../model/kinds.js";
import type { Store } from "../store/store.js";
import type { Measurements } from "./ages.js";
import { type Coarseness, condense } from "./condense.js";
import { thinHistory } from "./thinning.js";

const BATCH_MS = 30 * SECOND_MS;
/** A batch is written early at this size. While the disk is full, samples past it are dropped. */
const MAX_BATCH = 20_000;
/** A reading that changes more often than this is condensed before it is stored. Settings and presses never are. */
const FINEST: Coarseness = { stretchMs: 10 * SECOND_MS, mostNumbers: 5, mostOthers: 5, keepsExtremes: true };
/** With this many recent samples, they are folded before the hour is up. */
const MAX_RECENT = 5000;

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
  /** What is stored as it came, and by device and property the readings, which may be condensed. */
  private exact: Sample[] = [];
  private readonly readings = new Map<string, Map<string, Sample[]>>();
  private batchSize = 0;
  private readonly stopping = new AbortController();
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
      thinHistory(this.store, this.clock.now(), this.stopping.signal).catch(() => {});
    });
  }

  stop(): void {
    this.cancelMaintenance?.();
    this.stopping.abort();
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
    let isSetting = false;
    for (const property in changed) {
      const isWritable = device.properties[property]?.writable === true;
      isSetting ||= isWritable;
      this.add(device.id, property, changed[property] as Sample["value"], isWritable);
    }
    for (const property of unknown) {
      const isWritable = device.properties[property]?.writable === true;
      isSetting ||= isWritable;
      this.add(device.id, property, null, isWritable);
    }
    if (device.state === previous.state) return;
    this.unsaved.set(device.id, device.state);
    // A setting rides along with the door's own commit, and a first state is all that is known of a device.
    if (isSetting || Object.keys(previous.state).length === 0) this.save(device.id);
  }

  sample(device: string, property: string, value: Sample["value"]): void {
    this.add(device, property, value, true);
  }

  samples(query: HistoryQuery): Sample[] {
    this.flush();
    return this.store.samples.samples(query);
  }

  latestAt(device: string, atMs: number): Sample[] {
    this.flush();
    return this.store.samples.latestAt(device, atMs);
  }

  summary(device: string, property: string, stretch: { fromMs: number; untilMs: number }): Summary {
    this.flush();
    return this.store.samples.summary(device, property, stretch);
  }

  private add(device: string, property: string, value: Sample["value"], isExact: boolean): void {
    if (this.batchSize < MAX_BATCH) {
      const series = isExact ? this.exact : this.seriesOf(device, property);
      series.push({ atMs: Math.floor(this.clock.now()), device, property, value });
      this.batchSize += 1;
    }
    if (this.batchSize === MAX_BATCH && !this.store.committer.fault) this.flush();
    this.awaitBatch();
  }

  private seriesOf(device: string, property: string): Sample[] {
    const known = this.readings.get(device)?.get(property);
    if (known) return known;
    const series: Sample[] = [];
    this.readings.set(device, (this.readings.get(device) ?? new Map()).set(property, series));
    return series;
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

  flush(): void {
    this.cancelBatch?.();
    this.cancelBatch = undefined;
    for (const device of [...this.unsaved.keys(), ...this.unsavedAges.keys()]) this.save(device);
    const { committer, samples } = this.store;
    if (this.batchSize === 0 || committer.fault) return;
    const series = [...this.readings.values()].flatMap((byProperty) => [...byProperty.values()]);
    const batch = [...this.exact, ...series.flatMap((one) => condense(one, FINEST))];
    this.exact = [];
    this.readings.clear();
    this.batchSize = 0;
    void committer.keep(() => {
      samples.append(batch);
      if (samples.recentCount() >= MAX_RECENT) samples.fold();
    });
  }
}
