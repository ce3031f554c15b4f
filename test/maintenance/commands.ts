import { vi } from "vitest";
import { verify } from "../../src/cli/home/audit.js";
import { backup } from "../../src/cli/maintenance/backup.js";

/** What a command prints, run in this process. */
async function printed(command: () => Promise<void>) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  try {
    await command();
    return log.mock.calls.join("\n");
  } finally {
    log.mockRestore();
  }
}

/** Gives the new file's path. */
export const backUp = ({ directory }: { directory: string }, target?: string, keep?: number) =>
  printed(() => backup(directory, target, keep));

export const verified = ({ directory }: { directory: string }, file?: string) =>
  printed(() => verify(directory, file));
