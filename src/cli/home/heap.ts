import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/**
 * Loading code makes V8 grow its young generation to some 30 MiB, which an idle daemon has no use for. So it may
 * not grow during the start. Afterwards it grows under real load, as usual.
 */
export function letHeapGrow(allowed: boolean): void {
  setFlagsFromString(`--semi-space-growth-factor=${allowed ? 2 : 1}`);
}

/** Gives back the 5 MiB that loading leaves as garbage. An idle daemon might not collect it for hours. */
export function compactHeap(): void {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc") as () => void;
  setFlagsFromString("--no-expose-gc");
  setFlagsFromString("--compact-on-every-full-gc");
  // The first finds out which pages are sparse, and the second empties them.
  collect();
  collect();
  setFlagsFromString("--no-compact-on-every-full-gc");
}
