import { open } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { systemClock } from "../../model/clock.js";
import { CallError, messageOf } from "../../model/errors.js";
import { auditLines } from "../../store/audit-archive.js";
import { type ChainFinding, verifyChain } from "../../store/audit-chain.js";
import { readHead } from "../../store/audit-head.js";
import { headPath, openStore, type Store } from "../../store/store.js";
import { dataDirectoryOf, requireHome } from "../../wiring/stored-home.js";

/** Opens even a log that the daemon would refuse, since that is when a person needs to read it. */
async function withLog<Value>(
  directory: string,
  work: (store: Store, dataDirectory: string) => Promise<Value>,
): Promise<Value> {
  requireHome(directory);
  const dataDirectory = dataDirectoryOf(directory);
  const store = openStore({ dataDirectory, clock: systemClock, scrub: (text) => text, despiteHead: true });
  try {
    return await work(store, dataDirectory);
  } finally {
    store.close();
  }
}

export function exportLog(directory: string): Promise<void> {
  return withLog(directory, (store, dataDirectory) =>
    pipeline(
      async function* () {
        for await (const line of auditLines(store, dataDirectory)) yield `${line}\n`;
      },
      process.stdout,
      { end: false },
    ),
  );
}

async function verifyFile(file: string): Promise<ChainFinding> {
  const handle = await open(file).catch((error: unknown) => {
    throw new CallError("not_found", `The export cannot be read. ${messageOf(error)}`);
  });
  const finding = await verifyChain(handle.readLines()).finally(() => handle.close());
  return finding.whole && finding.last.sequence === 0
    ? { whole: false, fault: "The file has no rows." }
    : finding;
}

export async function verify(directory: string, file: string | undefined): Promise<void> {
  const finding = file
    ? await verifyFile(file)
    : await withLog(directory, (store, dataDirectory) =>
        verifyChain(auditLines(store, dataDirectory), readHead(headPath(dataDirectory))),
      );
  if (!finding.whole) throw new CallError("invalid", `The chain is broken. ${finding.fault}`);
  console.log(`The chain is whole: ${finding.last.sequence} rows, ending in ${finding.last.hash}.`);
}
