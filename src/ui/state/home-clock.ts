import { useEffect, useState } from "preact/hooks";

// The phone's own date may be wrong. The daemon says what time it is, and a monotonic timer runs on from there.

let offsetMs = 0;

export function setHomeTime(now: string): void {
  offsetMs = Date.parse(now) - performance.now();
}

export function homeNowMs(): number {
  return offsetMs + performance.now();
}

/** The home's time, with a new render every second. */
export function useHomeNowMs(): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return homeNowMs();
}
