import { canonicalJson } from "../model/json.js";
import type { KeyValueStore } from "../model/key-value-store.js";

/** One stored document that is read once, and written only when it changes, to spare the disk. */
export class Memory<Item extends object> {
  private item: Item;

  constructor(
    private readonly store: KeyValueStore<Item>,
    private readonly key: string,
    initial: Item,
  ) {
    this.item = store.get(key) ?? initial;
  }

  get value(): Readonly<Item> {
    return this.item;
  }

  update(change: Partial<Item>): void {
    const isSame = Object.entries(change).every(([name, value]) => {
      const known = this.item[name as keyof Item];
      return known === value || canonicalJson(known ?? null) === canonicalJson(value ?? null);
    });
    if (isSame) return;
    this.item = { ...this.item, ...change };
    this.store.putLater(this.key, this.item);
  }
}
