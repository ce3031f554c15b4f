import { statfsSync } from "node:fs";
import { z } from "zod";
import { type Cancel, every } from "../model/clock.js";
import { type Command, defineCommand } from "../model/command.js";
import { DAY_MS, MINUTE_MS } from "../model/duration.js";
import { CallError, messageOf } from "../model/errors.js";
import { isRestoring } from "../store/daemon-lock.js";
import type { Store } from "../store/store.js";
import { loadHome } from "./home-files.js";
import type { Core, Service } from "./service.js";

const CHECK_EVERY_MS = 10 * MINUTE_MS;
const MEGABYTE = 1e6;

function pauseCommand({ directory, dataDirectory }: Core, onRestore: () => void): Command {
  return defineCommand({
    name: "daemon.pause_for_restore",
    summary: 'Let go of the database until the "hearthgate restore" that is waiting has ended',
    roles: ["owner"],
    input: z.strictObject({}),
    output: z.object({}),
    run() {
      if (!isRestoring(dataDirectory)) throw new CallError("conflict", "No restore is waiting.");
      try {
        loadHome(directory);
      } catch (error) {
        const problems = messageOf(error);
        throw new CallError(
          "invalid",
          `Nothing was restored, since the daemon could not start again on the files as they are:\n${problems}`,
        );
      }
      // After the answer has left.
      setImmediate(onRestore);
      return {};
    },
  });
}

/** Watches the disk, and keeps the database from growing without end. */
export function wireMaintenance(core: Core, store: Store, onRestore?: () => void): Service {
  const { dataDirectory, clock, log, notify } = core;
  const { keep, low_disk_mb } = core.settings.storage;
  const stopping = new AbortController();
  let cancel: Cancel | undefined;
  let archiving: Promise<void> | undefined;
  let [archivedAtMs, warnedAtMs] = [-Infinity, -Infinity];
  const isDue = (lastMs: number): boolean => clock.monotonic() - lastMs >= DAY_MS;

  const watchDisk = (): void => {
    const { bavail, bsize } = statfsSync(dataDirectory);
    const freeMb = Math.floor((bavail * bsize) / MEGABYTE);
    if (freeMb >= low_disk_mb || !isDue(warnedAtMs)) return;
    warnedAtMs = clock.monotonic();
    const message = `${freeMb} MB are left on the disk that holds ${dataDirectory}. When it is full, every new request fails, a schedule's too. Make room.`;
    notify({ event: "storage", subject: "low", title: "The disk is nearly full", message });
  };

  const archive = async (): Promise<void> => {
    archivedAtMs = clock.monotonic();
    try {
      const { archiveOldMonths } = await import("../store/audit-archive.js");
      await archiveOldMonths(store, dataDirectory, keep, stopping.signal);
    } catch (error) {
      if (stopping.signal.aborted) return;
      const message = `Old months of the audit log could not be archived: ${messageOf(error)}. They stay in the database, and it is tried again tomorrow.`;
      notify({ event: "storage", subject: "archive", title: "The audit log was not archived", message });
    }
  };

  const check = (): void => {
    try {
      watchDisk();
    } catch (error) {
      log.error({ err: error }, "The room on the disk could not be measured.");
    }
  };

  return {
    commands: onRestore && [pauseCommand(core, onRestore)],
    start() {
      check();
      cancel = every(clock, CHECK_EVERY_MS, () => {
        check();
        if (!isDue(archivedAtMs)) return;
        archiving ??= archive().finally(() => {
          archiving = undefined;
        });
      });
    },
    async stop() {
      cancel?.();
      stopping.abort();
      await archiving;
    },
  };
}
