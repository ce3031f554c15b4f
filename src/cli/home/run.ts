import { setTimeout as pause } from "node:timers/promises";
import { type Daemon, startDaemon } from "../../daemon.js";
import { SHELL } from "../../model/access.js";
import { SECOND_MS } from "../../model/duration.js";
import { isRestoring } from "../../store/daemon-lock.js";
import { DamagedStoreError } from "../../store/damage.js";
import { needsMigration } from "../../store/database.js";
import { databasePath } from "../../store/files.js";
import { dataDirectoryOf } from "../../wiring/stored-home.js";
import { compactHeap, letHeapGrow } from "./heap.js";
import { Systemd } from "./systemd.js";

/** EX_DATAERR. The systemd unit does not restart on it, since only a person can help. */
const DAMAGED_EXIT_CODE = 65;
/** For the ends of leases and one notice to leave. */
const LAST_WORDS_MS = 3 * SECOND_MS;
const RESTORE_POLL_MS = 100;

/** Resolves at the first SIGTERM or SIGINT. A second one ends the process at once. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      process.off("SIGTERM", stop).off("SIGINT", stop);
      resolve();
    };
    process.on("SIGTERM", stop).on("SIGINT", stop);
  });
}

/** Nothing will run until a person comes, so no heater may stay on, and that person must hear of it. */
async function leaveHouseSafe({ core }: Daemon, damage: Error): Promise<void> {
  core.notify({
    event: "storage",
    subject: "damage",
    title: "Hearthgate has stopped",
    message: damage.message,
  });
  await Promise.allSettled([
    core.controls.engage(SHELL, { reason: "the database is damaged" }),
    pause(LAST_WORDS_MS),
  ]);
}

/** One life of the daemon, until a signal or a restore ends it. It throws if the daemon cannot go on. */
async function serve(
  directory: string,
  stopped: Promise<"stop">,
  systemd: Systemd,
): Promise<"stop" | "restore"> {
  let daemon: Daemon | undefined;
  let damage: Error | undefined;
  let failure: unknown;
  let end: (why: "stop" | "restore") => void = () => {};
  const ended = new Promise<"stop" | "restore">((resolve) => {
    end = resolve;
  });
  const reload = (): unknown => daemon?.reload();
  const logFailure = (error: unknown): void => daemon?.core.log.error({ err: error }, "A part failed.");
  const onDamage = (error: Error): void => {
    damage = error;
    // The read that found it may throw from a timer, which would end the process before the house is safe.
    process.on("uncaughtException", logFailure);
    end("stop");
  };

  const onFailure = (error: unknown): void => {
    failure = error;
    end("stop");
  };

  process.on("SIGHUP", reload);
  daemon = await startDaemon({ directory, onDamage, onFailure, onRestore: () => end("restore") }).catch(
    (error: unknown) => {
      throw damage ?? error;
    },
  );
  // A promise that one service forgot must not stop the daemon that owes the end of every lease.
  process.on("unhandledRejection", logFailure);
  systemd.ready();
  compactHeap();
  letHeapGrow(true);
  const why = await Promise.race([stopped, ended]);
  if (damage && !failure) await leaveHouseSafe(daemon, damage);
  process.off("SIGHUP", reload);
  await daemon.stop();
  if (damage ?? failure) throw damage ?? failure;
  process.off("unhandledRejection", logFailure);
  daemon.core.log.info(why === "stop" ? "Stopped." : "Paused for a restore.");
  return why;
}

export async function run(directory: string): Promise<void> {
  // Both are heard from the first moment, since by default either signal would kill a daemon that is starting.
  const stopped = stopSignal().then(() => "stop" as const);
  process.on("SIGHUP", () => {});
  const systemd = new Systemd();
  if (needsMigration(databasePath(dataDirectoryOf(directory)))) {
    console.error("The database is being copied and upgraded. With a long record, that takes some minutes.");
    systemd.allowLongStart();
  }
  try {
    while ((await serve(directory, stopped, systemd)) === "restore") {
      // The kernel frees a restore's lock however it ends, so the house is never left waiting for a dead one.
      do if (await Promise.race([stopped, pause(RESTORE_POLL_MS)])) return;
      while (isRestoring(dataDirectoryOf(directory)));
    }
  } catch (error) {
    if (!(error instanceof DamagedStoreError)) throw error;
    console.error(error.message);
    process.exitCode = DAMAGED_EXIT_CODE;
  } finally {
    systemd.stopping();
  }
}
