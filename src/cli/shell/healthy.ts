import { join } from "node:path";
import { readShellAccess } from "../../server/shell-access.js";

const PATIENCE_MS = 10_000;

/** Asks `/healthz` at the shell's own port, which is the same whatever `http` and `tls` say. */
export async function healthy(home: string): Promise<void> {
  try {
    const { port } = readShellAccess(join(home, "data"));
    const response = await fetch(`http://127.0.0.1:${port}/healthz`, {
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    console.log(await response.text());
    if (!response.ok) process.exitCode = 1;
  } catch {
    console.error(`No daemon answers for ${home}.`);
    process.exitCode = 1;
  }
}
