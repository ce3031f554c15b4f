import type { Cancel, Clock } from "../model/clock.js";
import { CallError, messageOf } from "../model/errors.js";
import { isSqliteError } from "./damage.js";
import type { Database, Prepare } from "./database.js";

const RETRY_MS = 2000;
/** How many writes may wait in memory for the disk. Past it, the oldest audit rows are dropped. */
const MAX_KEPT = 10_000;

interface Batch {
  waiters: { resolve: () => void; reject: (error: unknown) => void }[];
  effects: (() => void)[];
}

/**
 * Every write runs at once, in a transaction that all writes of one turn of the event loop share.
 * So a burst of requests costs one sync of the disk, and each of them sees what the others reserved.
 */
export class Committer {
  /** Why the last commit failed, until one succeeds. */
  fault: string | undefined;
  private batch: Batch | undefined;
  private depth = 0;
  private readonly kept = new Map<string | symbol, () => void>();
  private cancelRetry: Cancel | undefined;
  private readonly inSavepoint: (work: () => unknown) => unknown;

  constructor(
    private readonly database: Database,
    private readonly prepare: Prepare,
    private readonly clock: Clock,
    /** Called once for each spell of failures. */
    private readonly onFault: (error: unknown) => void,
  ) {
    this.inSavepoint = database.transaction((work: () => unknown) => work());
  }

  get busy(): boolean {
    return this.batch !== undefined;
  }

  /** Runs the work now, all of it or none, and resolves once it is on disk. */
  async commit<Value>(work: () => Value): Promise<Value> {
    const value = this.write(work);
    await new Promise<void>((resolve, reject) => {
      if (this.batch) this.batch.waiters.push({ resolve, reject });
      else reject(this.refusal());
    });
    return value;
  }

  /** As `commit`, but on disk when it returns. */
  commitNow<Value>(work: () => Value): Value {
    const value = this.write(work);
    this.flush();
    if (this.fault) throw this.refusal();
    return value;
  }

  /**
   * For what is true whether or not it can be written. If the commit fails, the work runs again until one
   * succeeds. Later work under the same key replaces it. It resolves after the first try, and never rejects.
   */
  keep(work: () => void, key: string | symbol = Symbol()): Promise<void> {
    const keptWork = (): void => {
      work();
      this.afterCommit(() => this.kept.get(key) === keptWork && this.kept.delete(key));
    };
    this.kept.delete(key);
    try {
      // Inside another write a failure must reach that write, or the rest of it would run outside the transaction.
      if (this.depth > 0) keptWork();
      // While the disk is failing, the retry timer is enough: a try for each write would replay the whole backlog.
      else if (!this.fault || this.batch) return this.commit(keptWork).catch(() => {});
      return Promise.resolve();
    } finally {
      this.kept.set(key, keptWork);
      if (this.kept.size > MAX_KEPT) this.dropOldest();
    }
  }

  /** Makes what is waiting for the disk readable, if it can be written now. If not, the next write fails too. */
  catchUp(): void {
    // Beginning a batch replays what is kept. A failure has already set `fault` and the next retry.
    if (this.fault) this.commit(() => {}).catch(() => {});
  }

  /** From inside a write: runs once that write is on disk, and never if it is not. */
  afterCommit(effect: () => void): void {
    this.batch?.effects.push(effect);
  }

  flush(): void {
    const batch = this.batch;
    if (!batch) return;
    try {
      this.prepare("COMMIT").run();
    } catch (error) {
      this.abandon(error);
      return;
    }
    this.batch = undefined;
    this.fault = undefined;
    for (const { resolve } of batch.waiters) resolve();
    for (const effect of batch.effects) effect();
  }

  close(): void {
    if (this.kept.size > 0) this.retry();
    this.flush();
    this.cancelRetry?.();
  }

  private write<Value>(work: () => Value): Value {
    let effectCount = 0;
    this.depth += 1;
    try {
      effectCount = (this.batch ?? this.begin()).effects.length;
      return this.inSavepoint(work) as Value;
    } catch (error) {
      if (isSqliteError(error) && !error.code.startsWith("SQLITE_CONSTRAINT")) {
        this.abandon(error);
        throw this.refusal();
      }
      this.batch?.effects.splice(effectCount);
      throw error;
    } finally {
      this.depth -= 1;
    }
  }

  private begin(): Batch {
    this.prepare("BEGIN IMMEDIATE").run();
    const batch: Batch = { waiters: [], effects: [] };
    this.batch = batch;
    setImmediate(() => this.flush());
    for (const [key, work] of [...this.kept]) {
      try {
        this.write(work);
      } catch (error) {
        if (this.batch !== batch) throw error;
        // The disk is fine and the work itself is at fault. It must not block every write after it.
        this.kept.delete(key);
        queueMicrotask(() => this.onFault(error));
      }
    }
    return batch;
  }

  private abandon(error: unknown): void {
    const batch = this.batch;
    const isNews = this.fault === undefined;
    this.batch = undefined;
    this.fault = messageOf(error);
    if (this.database.inTransaction) this.prepare("ROLLBACK").run();
    for (const { reject } of batch?.waiters ?? []) reject(this.refusal());
    this.cancelRetry ??= this.clock.after(RETRY_MS, () => this.retry());
    // Later, so that what the listener writes is no part of the write that failed.
    if (isNews) queueMicrotask(() => this.onFault(error));
  }

  /** A full disk is no fault of the program, so whoever wanted the write is told of it in plain words. */
  private refusal(): CallError {
    return new CallError("unavailable", `The database cannot be written: ${this.fault}.`);
  }

  private retry(): void {
    this.cancelRetry?.();
    this.cancelRetry = undefined;
    this.catchUp();
  }

  private dropOldest(): void {
    for (const key of this.kept.keys()) {
      if (typeof key === "symbol" && this.kept.delete(key)) return;
    }
  }
}
