import type { KeyValueStore, KeyValueStores, OpenKeyValueStore } from "../model/key-value-store.js";
import type { Committer } from "./committer.js";
import type { Database, Prepare } from "./database.js";
import type { ScrubDocument } from "./scrubbing.js";

const PUT = "INSERT INTO shelves VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET item = excluded.item";

class KeyValueTable<Item> implements KeyValueStore<Item> {
  /** What `putLater` was given and the disk does not have yet. `undefined` is a deletion. */
  private readonly unwritten = new Map<string, { text: string | undefined }>();

  constructor(
    private readonly name: string,
    private readonly prepare: Prepare,
    private readonly committer: Committer,
    private readonly scrubbed: ScrubDocument,
  ) {}

  get(key: string): Item | undefined {
    const { text } = this.unwritten.get(key) ?? {
      text: this.prepare<string>("SELECT item FROM shelves WHERE shelf = ? AND key = ?")
        .pluck()
        .get(this.name, key),
    };
    return text === undefined ? undefined : (JSON.parse(text) as Item);
  }

  entries(prefix = ""): [string, Item][] {
    const texts = new Map<string, string | undefined>(
      this.prepare<[string, string]>("SELECT key, item FROM shelves WHERE shelf = ? AND key >= ? AND key < ?")
        .raw()
        .all(this.name, prefix, `${prefix}\u{10ffff}`),
    );
    for (const [key, { text }] of this.unwritten) if (key.startsWith(prefix)) texts.set(key, text);
    return [...texts]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([key, text]): [string, Item][] =>
        text === undefined ? [] : [[key, JSON.parse(text) as Item]],
      );
  }

  put(key: string, item: Item): void {
    this.committer.commitNow(() => this.write(key, JSON.stringify(this.scrubbed(item))));
  }

  delete(key: string): boolean {
    return this.committer.commitNow(() => this.write(key, undefined));
  }

  putLater(key: string, item: Item | undefined): void {
    const entry = { text: item === undefined ? undefined : JSON.stringify(this.scrubbed(item)) };
    this.unwritten.set(key, entry);
    void this.committer.keep(() => this.write(key, entry.text), `${this.name}/${key}`);
  }

  private write(key: string, text: string | undefined): boolean {
    const superseded = this.unwritten.get(key);
    this.committer.afterCommit(() => this.unwritten.get(key) === superseded && this.unwritten.delete(key));
    const { changes } =
      text === undefined
        ? this.prepare("DELETE FROM shelves WHERE shelf = ? AND key = ?").run(this.name, key)
        : this.prepare(PUT).run(this.name, key, text);
    return changes > 0;
  }
}

/** All of one store, from a database of any format. */
export function storedEntries<Name extends keyof KeyValueStores>(
  database: Database,
  name: Name,
): [string, KeyValueStores[Name]][] {
  return database
    .prepare<[string], [string, string]>("SELECT key, item FROM shelves WHERE shelf = ? ORDER BY key")
    .raw()
    .all(name)
    .map(([key, text]) => [key, JSON.parse(text) as KeyValueStores[Name]]);
}

export function keyValueStores(
  prepare: Prepare,
  committer: Committer,
  scrubbed: ScrubDocument,
): OpenKeyValueStore {
  const opened = new Map<string, KeyValueStore<unknown>>();
  return <Name extends keyof KeyValueStores>(name: Name) => {
    const keyValues = opened.get(name) ?? new KeyValueTable(name, prepare, committer, scrubbed);
    opened.set(name, keyValues);
    return keyValues as KeyValueStore<KeyValueStores[Name]>;
  };
}
