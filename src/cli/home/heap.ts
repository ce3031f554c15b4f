import { setFlagsFromString } from "node:v8";

/**
 * Loading code makes V8 grow its young generation to some 30 MiB, which an idle daemon has no use for. So it may
 * not grow during the start. Afterwards it grows under real load, as usual.
 */
export function letHeapGrow(allowed: boolean): void {
  setFlagsFromString(`--semi-space-growth-factor=${allowed ? 2 : 1}`);
}
