/** A named set of JSON documents in the home's database, for what a service must remember across restarts. */
export interface KeyValueStore<Item> {
  get(key: string): Item | undefined;
  /** In order of key. */
  entries(prefix?: string): [key: string, item: Item][];
  /** On disk when it returns, or it throws. */
  put(key: string, item: Item): void;
  /** On disk when it returns, or it throws. Returns whether the key existed, so that a secret can be used only once. */
  delete(key: string): boolean;
  /** Readable at once, and written with the next commit that succeeds. `undefined` deletes. It never throws. */
  putLater(key: string, item: Item | undefined): void;
}

/** What each store holds, by name. `wiring/key-value-stores.ts` fills it in, as only the wiring may import every type. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be filled in from another file
export interface KeyValueStores {}

export type OpenKeyValueStore = <Name extends keyof KeyValueStores>(
  name: Name,
) => KeyValueStore<KeyValueStores[Name]>;
