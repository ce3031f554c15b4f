import { execFile } from "node:child_process";
import { accessSync, constants, existsSync, type StatsFs, statfsSync } from "node:fs";
import { promisify } from "node:util";
import { isoTime, systemClock } from "../../../model/clock.js";
import { SECOND_MS } from "../../../model/duration.js";
import { messageOf } from "../../../model/errors.js";
import { databasePath } from "../../../store/files.js";
import { dataDirectoryOf, openStoredHome } from "../../../wiring/stored-home.js";
import type { Finding, Verdict } from "./finding.js";

const MIB = 1024 * 1024;
const FULL_MIB = 50;
const LOW_MIB = 500;
/** Linux's numbers for file systems, from statfs(2). */
const IN_MEMORY = { tmpfs: 0x01021994, ramfs: 0x858458f6 };
const ON_A_NETWORK = { nfs: 0x6969, cifs: 0xff534d42, smb2: 0xfe534d42 };
const MOVE = "Move the home to a local disk, or make data/ a link to a folder on one.";

export function judgeDisk({ type, bavail, bsize }: Pick<StatsFs, "type" | "bavail" | "bsize">): Verdict {
  const freeMib = Math.floor((bavail * bsize) / MIB);
  const found = `${freeMib} MiB are free.`;
  const mend = "Make room. A request that cannot be written down is not sent.";
  if (freeMib < FULL_MIB) return { level: "fault", found, mend };
  if (Object.values(ON_A_NETWORK).includes(type)) {
    return { level: "fault", found: "It is a network share, where SQLite's locks are not safe.", mend: MOVE };
  }
  if (Object.values(IN_MEMORY).includes(type)) {
    return {
      level: "warning",
      found: "It is in memory, so a reboot forgets the log and every lease.",
      mend: MOVE,
    };
  }
  return freeMib < LOW_MIB ? { level: "warning", found, mend } : { level: "ok", found };
}

function checkDisk(dataDirectory: string, home: string): Verdict {
  const folder = existsSync(dataDirectory) ? dataDirectory : home;
  try {
    accessSync(folder, constants.W_OK);
    return judgeDisk(statfsSync(folder));
  } catch (error) {
    const mend = "Give it to the user that the daemon runs as, and see that it is not mounted read-only.";
    return { level: "fault", found: `It cannot be written: ${messageOf(error)}.`, mend };
  }
}

/** Only systemd is asked. On any other machine nothing is known, which is no fault. */
async function lacksTimeServer(): Promise<boolean> {
  const words = ["show", "--property=NTPSynchronized", "--value"];
  const answer = await promisify(execFile)("timedatectl", words, { timeout: 5 * SECOND_MS }).catch(() => {});
  return answer?.stdout.trim() === "no";
}

async function checkClock(isBehind: boolean): Promise<Verdict> {
  const reads = `It reads ${isoTime(systemClock.now())}`;
  const mend = 'Let it follow a time server: "sudo timedatectl set-ntp true".';
  if (isBehind) {
    const found = `${reads}, well before the latest time in the audit log, so schedules wait.`;
    return { level: "fault", found, mend: `${mend} If it is right, an owner can accept it in the app.` };
  }
  if (await lacksTimeServer())
    return { level: "warning", found: `${reads}, and no time server has set it.`, mend };
  return { level: "ok", found: `${reads}.` };
}

function checkDatabase(home: string): Verdict & { clockIsBehind?: boolean } {
  if (!existsSync(databasePath(dataDirectoryOf(home)))) return { level: "ok", found: "There is none yet." };
  try {
    const { store } = openStoredHome(home);
    try {
      const answer = store.database.pragma("quick_check(1)", { simple: true });
      if (answer === "ok")
        return { level: "ok", found: "It is sound.", clockIsBehind: store.audit.timeline.behind };
      throw new Error(`It is damaged: ${answer}.`);
    } finally {
      store.close();
    }
  } catch (error) {
    const [found = "", ...advice] = messageOf(error).split("\n");
    return {
      level: "fault",
      found,
      mend: advice.join(" ") || 'Bring a backup back with "hearthgate restore FILE".',
    };
  }
}

export async function checkMachine(home: string): Promise<Finding[]> {
  const { clockIsBehind = false, ...database } = checkDatabase(home);
  return [
    { subject: "clock", ...(await checkClock(clockIsBehind)) },
    { subject: "disk", ...checkDisk(dataDirectoryOf(home), home) },
    { subject: "database", ...database },
  ];
}
