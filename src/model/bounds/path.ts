import { z } from "zod";

// Paths are judged as text, because the files may be on another machine. A link inside a folder is not seen.

const DRIVE = /^[a-z]:[\\/]/i;

/** The segments of an absolute path, or undefined if the path is relative or could escape its folder. */
function stepsOf(path: string): string[] | undefined {
  const onWindows = DRIVE.test(path);
  if (!(onWindows || path.startsWith("/")) || /\p{Cc}/u.test(path)) return undefined;
  // `..` is refused, not resolved, since after a symbolic link it leads somewhere that the text does not show.
  if (path.split(/[\\/]/).some((step) => /^\.\.[. ]*$/.test(step))) return undefined;
  const steps = onWindows ? path.toLowerCase().split(/[\\/]/) : path.split("/");
  return steps.filter((step, index) => index === 0 || (step !== "" && step !== "."));
}

const folder = z.string().refine(stepsOf, 'must be an absolute path with no "..", such as /srv/notes');

export const folders = z.union([folder, z.array(folder).min(1)]);
export type Folders = z.infer<typeof folders>;

export function describeFolders(allowed: Folders): string {
  return [allowed].flat().join(" or ");
}

/** The end of a sentence on what is wrong with a path, if anything is. A folder counts as under itself. */
export function pathFault(given: string, allowed: Folders): string | undefined {
  const steps = stepsOf(given);
  if (!steps) return 'is not an absolute path with no ".."';
  const isInside = [allowed]
    .flat()
    .some((root) => stepsOf(root)?.every((step, index) => step === steps[index]));
  return isInside ? undefined : `is not under ${describeFolders(allowed)}`;
}
