import { realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** The folders of a home that no agent or mounted server may see. */
const PRIVATE_FOLDERS = ["backups", "config", "data", "policies", "rules"];

/** A path with its links resolved, as far as it exists. */
export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** Whether a path is the folder, or lies in it. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** Where a path really leads, if that is in the folder. */
export function confine(folder: string, path: string): string | undefined {
  const real = realPath(resolve(folder, path));
  return isWithin(realPath(folder), real) ? real : undefined;
}

export function privateFolders(home: string): string[] {
  return PRIVATE_FOLDERS.map((name) => realPath(join(home, name)));
}

/** Whether a path holds one of the home's private folders, or lies in one. */
export function touchesPrivate(home: string, path: string): boolean {
  const real = realPath(resolve(home, path));
  return privateFolders(home).some((folder) => isWithin(folder, real) || isWithin(real, folder));
}
