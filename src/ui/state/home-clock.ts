import { Store, useStore } from "./store.js";

// The phone's own date may be wrong. The daemon says what time it is, and a monotonic timer runs on from there.

let offsetMs = 0;

export function setHomeTime(now: string): void {
  offsetMs = Date.parse(now) - performance.now();
}

export function homeNowMs(): number {
  return offsetMs + performance.now();
}

/** One beat for all, so that every countdown moves in the same render. */
const seconds = new Store(0);
setInterval(() => seconds.set(seconds.value + 1), 1000);

/** The home's time, with a new render every second. */
export function useHomeNowMs(): number {
  useStore(seconds);
  return homeNowMs();
}
