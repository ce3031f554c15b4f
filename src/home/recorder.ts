import { type Cancel, type Clock, every } from "../model/clock.js";
import type { DeviceChange } from "../model/device.js";
import { HOUR_MS, SECOND_MS } from "../model/duration.js";
import { AVAILABLE, type History, type HistoryQuery, type Sample } from "../model/history.js";
import type { State, Value } from "../model/kinds.js";
import type { Shelf } from "../model/shelf.js";
import type { Store } from "../store/store.js";
import { thinHistory } from "./thinning.js";

const BATCH_MS = 30 * SECOND_MS;
/** A batch is written early at this size. While the disk is full, samples past it are dropped. */
const MAX_BATCH = 20_000;

export type Recording = Pick<Recorder, "lastKnown" | "record" | "sample">;

/** For a replay, whose history nobody reads. */
export const NO_RECORDING: Recording = { lastKnown: () => ({}), record() {}, sample() {} };

/** Writes history and each device's last known state in batches, to spare an SD card. */
export class Recorder implements History {
  private batch: Sample[] = [];
  private readonly unsaved = new Map<string, State>();
  private readonly states: Shelf<State>;
  private cancelBatch: Cancel | undefined;
  private cancelUpkeep: Cancel | undefined;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {
    this.states = store.shelf("states");
  }

  start(): void {
    this.cancelUpkeep = every(this.clock, HOUR_MS, () => {
      // A failure is reported by the store, and the next hour does the same work.
      this.store.committer.commit(() => thinHistory(this.store, this.clock.now())).catch(() => {});
    });
  }

  stop(): void {
    this.cancelUpkeep?.();
    this.flush();
  }

  lastKnown(device: string): State {
    return this.states.get(device) ?? {};
  }

  record({ device, previous, changed }: DeviceChange): void {
    if (device.available !== previous.available) this.sample(device.id, AVAILABLE, device.available);
    for (const [property, value] of Object.entries(changed)) this.sample(device.id, property, value);
    if (device.state === previous.state) return;
    this.unsaved.set(device.id, device.state);
    // A setting rides along with the door's own commit, and a first state is all that is known of a device.
    const isFirst = Object.keys(previous.state).length === 0;
    if (isFirst || Object.keys(changed).some((name) => device.properties[name]?.writable))
      this.save(device.id);
  }

  sample(device: string, property: string, value: Value): void {
    if (this.batch.length < MAX_BATCH)
      this.batch.push({ atMs: Math.floor(this.clock.now()), device, property, value });
    if (this.batch.length === MAX_BATCH && !this.store.committer.fault) this.flush();
    this.cancelBatch ??= this.clock.after(BATCH_MS, () => this.flush());
  }

  samples(query: HistoryQuery): Sample[] {
    this.flush();
    return this.store.samples.samples(query);
  }

  latestAt(device: string, atMs: number): Sample[] {
    this.flush();
    return this.store.samples.latestAt(device, atMs);
  }

  private save(device: string): void {
    this.states.putLater(device, this.unsaved.get(device));
    this.unsaved.delete(device);
  }

  private flush(): void {
    this.cancelBatch?.();
    this.cancelBatch = undefined;
    for (const device of this.unsaved.keys()) this.save(device);
    const batch = this.batch;
    if (batch.length === 0 || this.store.committer.fault) return;
    this.batch = [];
    void this.store.committer.keep(() => this.store.samples.append(batch));
  }
}
