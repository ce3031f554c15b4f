import { pipeline } from "node:stream/promises";
import { CallError } from "../../model/errors.js";
import { type ChainFinding, verifyChain } from "../../store/audit-chain.js";
import { readHead } from "../../store/audit-head.js";
import { auditLines, fileLines } from "../../store/audit-lines.js";
import { explainDamage } from "../../store/damage.js";
import { openForReading } from "../../store/database.js";
import { databasePath, headPath } from "../../store/files.js";
import { dataDirectoryOf, requireHome } from "../../wiring/stored-home.js";

/** Reads even a log that the daemon would refuse, as far as it goes, since that is when a person needs it. */
async function* linesOfHome(directory: string): AsyncGenerator<string> {
  requireHome(directory);
  const dataDirectory = dataDirectoryOf(directory);
  const database = openForReading(databasePath(dataDirectory));
  try {
    yield* auditLines(database, dataDirectory);
  } catch (error) {
    throw explainDamage(database.name, error);
  } finally {
    database.close();
  }
}

export function exportLog(directory: string): Promise<void> {
  return pipeline(
    async function* () {
      for await (const line of linesOfHome(directory)) yield `${line}\n`;
    },
    process.stdout,
    { end: false },
  );
}

async function verifyFile(file: string): Promise<ChainFinding> {
  const finding = await verifyChain(fileLines(file));
  return finding.whole && finding.last.sequence === 0
    ? { whole: false, fault: "The file has no rows." }
    : finding;
}

export async function verify(directory: string, file: string | undefined): Promise<void> {
  // The head is read before the first row, since a running daemon may move both.
  const finding = file
    ? await verifyFile(file)
    : await verifyChain(linesOfHome(directory), readHead(headPath(dataDirectoryOf(directory))));
  if (!finding.whole) throw new CallError("invalid", `The chain is broken. ${finding.fault}`);
  console.log(`The chain is whole: ${finding.last.sequence} rows, ending in ${finding.last.hash}.`);
}
