export type Cancel = () => void;

/** The one source of time, so that tests, replays and simulations run the real code. */
export interface Clock {
  /** The wall clock, in milliseconds since 1970. It can step either way. */
  now(): number;
  /** Milliseconds from an arbitrary origin. It never steps. */
  monotonic(): number;
  /** Calls back once, after a delay that no step of the wall clock changes. */
  after(delayMs: number, callback: () => void): Cancel;
}

/** Steady time runs on between starts and takes no step of the wall clock, so deadlines are stored in it. */
export interface SteadyClock {
  now(): number;
  toWall(steadyMs: number): number;
  /** The wall clock or, while that is known to be behind, the latest time that it has shown. */
  trustedWall(): number;
}

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(delayMs, callback) {
    let timer: NodeJS.Timeout;
    // Node runs a timeout of more than 24.8 days at once, so a long wait is made in parts.
    const wait = (leftMs: number): void => {
      timer =
        leftMs > LONGEST_TIMEOUT_MS
          ? setTimeout(wait, LONGEST_TIMEOUT_MS, leftMs - LONGEST_TIMEOUT_MS)
          : setTimeout(callback, Math.max(0, leftMs));
    };
    wait(delayMs);
    return () => clearTimeout(timer);
  },
};

/** Calls back at an interval until cancelled. Ticks missed in a stall are not made up. */
export function every(clock: Clock, intervalMs: number, callback: () => void): Cancel {
  const tick = (): void => {
    cancel = clock.after(intervalMs, tick);
    callback();
  };
  let cancel = clock.after(intervalMs, tick);
  return () => cancel();
}

/** Resolves when `work` has settled, the time is up, or `signal` aborts. */
export function waitAtMost(
  clock: Clock,
  limitMs: number,
  work: Promise<unknown>,
  signal?: AbortSignal,
): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      cancel();
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const cancel = clock.after(limitMs, end);
    signal?.addEventListener("abort", end);
    work.then(end, end);
  });
}

export function isoTime(timeMs: number): string {
  return new Date(timeMs).toISOString();
}
