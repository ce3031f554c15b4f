import type { KeyValueStore } from "../model/key-value-store.js";
import { type Caller, type Source, sourceKey, sourceOf } from "../model/source.js";
import type { DoorContext } from "./context.js";

/**
 * A token can be revoked by another process, or while the daemon is down. That leaves a note in a key-value store, and
 * the door reads that store before it acts for any token.
 */
export class Revocations {
  private readonly notes: KeyValueStore<Caller>;
  /** How often each source has been revoked since the start. */
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly door: DoorContext,
    /** Ends all that a source has waiting. */
    private readonly dismiss: (source: Source) => void,
  ) {
    this.notes = door.store.keyValues("access.revoked");
  }

  catchUp(): void {
    for (const [id, holder] of this.notes.entries()) {
      const source = sourceOf(holder);
      this.notes.putLater(id, undefined);
      this.counts.set(sourceKey(source), this.countOf(source) + 1);
      this.dismiss(source);
      this.door.events.emit("token.revoked", source);
    }
  }

  /** Returns a test of whether any of `sources` was revoked after this call, even if a new token has its name. */
  watch(...sources: Source[]): () => boolean {
    const holders = sources.filter(({ role }) => role);
    const total = (): number => {
      if (holders.length > 0) this.catchUp();
      return holders.reduce((sum, holder) => sum + this.countOf(holder), 0);
    };
    const before = total();
    return () => total() > before;
  }

  private countOf(source: Source): number {
    return this.counts.get(sourceKey(source)) ?? 0;
  }
}
