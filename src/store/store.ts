import { mkdirSync, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { Clock } from "../model/clock.js";
import { CallError, messageOf } from "../model/errors.js";
import type { OpenKeyValueStore } from "../model/key-value-store.js";
import type { Scrub } from "../model/log.js";
import { ActionTable } from "./actions.js";
import { HeadKeeper, readHead } from "./audit-head.js";
import { AuditLog } from "./audit-log.js";
import { CardTable } from "./cards.js";
import { Committer } from "./committer.js";
import { closeDamaged, DamagedStoreError, isDamage, isSqliteError } from "./damage.js";
import { closeAfter, type Database, openDatabase, type Prepare, statementCache } from "./database.js";
import { databasePath, headPath } from "./files.js";
import { keyValueStores } from "./key-value-table.js";
import { SampleTable } from "./samples.js";
import { documentScrubber, type ScrubDocument } from "./scrubbing.js";
import { SpendTable } from "./spends.js";
import { Usage } from "./usage.js";

export interface StoreOptions {
  /** Left out, the store lives in memory. */
  dataDirectory?: string;
  clock: Clock;
  scrub: Scrub;
  /** Each token's allowance. Left out, it has no end. */
  tokenBytesPerDay?: number;
  /** Called once for each spell of failed commits. A `DamagedStoreError` means that the daemon must stop. */
  onFault?: (error: unknown) => void;
}

export class Store {
  readonly prepare: Prepare;
  readonly committer: Committer;
  readonly audit: AuditLog;
  readonly actions: ActionTable;
  readonly cards: CardTable;
  readonly spends: SpendTable;
  readonly samples: SampleTable;
  readonly usage: Usage;
  readonly keyValues: OpenKeyValueStore;
  /** Key-value stores apply it themselves. The door applies it to a request or a card before it stores or shows one. */
  readonly scrubbed: ScrubDocument;
  private readonly head: HeadKeeper | undefined;
  private damaged = false;

  constructor(
    readonly database: Database,
    { dataDirectory, clock, scrub, tokenBytesPerDay = Number.MAX_SAFE_INTEGER, onFault }: StoreOptions,
  ) {
    const onDamage = (error: Error): void => {
      if (this.damaged) return;
      this.damaged = true;
      database.pragma("query_only = ON");
      onFault?.(new DamagedStoreError(database.name, error.message));
    };
    this.prepare = statementCache(database, onDamage);
    this.head = dataDirectory ? new HeadKeeper(headPath(dataDirectory), clock) : undefined;
    this.committer = new Committer(database, this.prepare, clock, (error) => {
      if (isDamage(error)) onDamage(error);
      if (this.damaged) return;
      // Besides being news, this row is the write whose success shows that the disk is back.
      this.audit.record({ kind: "storage", data: { fault: messageOf(error) } });
      onFault?.(error);
    });
    this.audit = new AuditLog(
      this.prepare,
      this.committer,
      clock,
      scrub,
      (link) => this.head?.advance(link),
      (source, bytes) => this.usage.add(source, bytes),
    );
    this.scrubbed = documentScrubber(scrub);
    this.keyValues = keyValueStores(this.prepare, this.committer, this.scrubbed);
    this.usage = new Usage(this.keyValues("token_usage"), this.audit.timeline, tokenBytesPerDay);
    this.actions = new ActionTable(this.prepare, this.usage);
    this.cards = new CardTable(this.prepare);
    this.spends = new SpendTable(this.prepare);
    this.samples = new SampleTable(this.prepare);
  }

  /** Resolves when no write is under way, and none follows from those that were. */
  async idle(): Promise<void> {
    do await setImmediate();
    while (this.committer.busy);
  }

  close(): void {
    this.committer.close();
    this.head?.flush();
    if (this.damaged) closeDamaged(this.database);
    else this.database.close();
  }
}

/** Writing on would move the head past the gap, and hide it for good. */
function checkHead(store: Store, dataDirectory: string): void {
  // The head is read first, since a running daemon may move both.
  const head = readHead(headPath(dataDirectory));
  if (!head || store.audit.holds(head)) return;
  throw new CallError(
    "unavailable",
    `The audit log once reached row ${head.sequence}, and that row is gone or changed: its tail was cut off, or an ` +
      'older copy of the database was put back.\nBring a backup back with "hearthgate restore FILE", or delete ' +
      `${headPath(dataDirectory)} to accept the log as it is.`,
  );
}

/** After a migration. Each batch is a commit, so a start that is killed loses only the last. */
function fillIndexes({ audit, actions, database }: Store): void {
  try {
    for (const { index } of [audit, actions])
      while (index.isFarBehind) database.transaction(() => index.catchUp()).immediate();
  } catch (error) {
    // A full disk must not keep the leases from ending. Searches are then slow, until later writes have caught up.
    if (!isSqliteError(error) || isDamage(error)) throw error;
  }
}

export function openStore(options: StoreOptions): Store {
  const { dataDirectory } = options;
  if (!dataDirectory) return new Store(openDatabase(":memory:"), options);
  mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
  const path = databasePath(dataDirectory);
  if (readHead(headPath(dataDirectory)) && !statSync(path, { throwIfNoEntry: false })?.size) {
    throw new DamagedStoreError(path, "it is missing or empty");
  }
  const database = openDatabase(path);
  try {
    const store = new Store(database, options);
    checkHead(store, dataDirectory);
    fillIndexes(store);
    return store;
  } catch (error) {
    throw closeAfter(error, database);
  }
}
