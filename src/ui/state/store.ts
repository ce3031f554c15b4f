import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside the components, and tells them when it changes. */
export class Store<Value> {
  private readonly listeners = new Set<(value: Value) => void>();

  constructor(private current: Value) {}

  get value(): Value {
    return this.current;
  }

  set(value: Value): void {
    if (value === this.current) return;
    this.current = value;
    for (const listener of this.listeners) listener(value);
  }

  subscribe(listener: (value: Value) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, setSeen] = useState(store.value);
  useLayoutEffect(() => {
    setSeen(store.value);
    return store.subscribe(setSeen);
  }, [store]);
  return store.value;
}

/** A store that outlives the page. */
export function keptStore<Value extends string>(key: string): Store<Value | undefined> {
  const name = `hearthgate.${key}`;
  const store = new Store((localStorage.getItem(name) ?? undefined) as Value | undefined);
  store.subscribe((value) =>
    value === undefined ? localStorage.removeItem(name) : localStorage.setItem(name, value),
  );
  return store;
}

/** As `keptStore`, for any JSON. In `sessionStorage` it outlives a reload, but not the tab. */
export function keptJson<Value>(key: string, storage: Storage): Store<Value | undefined> {
  const name = `hearthgate.${key}`;
  const store = new Store<Value | undefined>(JSON.parse(storage.getItem(name) ?? "null") ?? undefined);
  store.subscribe((value) =>
    value === undefined ? storage.removeItem(name) : storage.setItem(name, JSON.stringify(value)),
  );
  return store;
}
