import { type Daemon, startDaemon } from "../../daemon.js";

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

export async function run(directory: string): Promise<void> {
  let daemon: Daemon | undefined;
  let onDamage: (error: Error) => void = () => {};
  const damaged = new Promise<Error>((resolve) => {
    onDamage = resolve;
  });
  // Both are heard from the first moment, since by default either signal would kill a daemon that is starting.
  const stopped = stopSignal();
  process.on("SIGHUP", () => daemon?.reload());

  daemon = await startDaemon({ directory, onDamage });
  const { log } = daemon.core;
  // A promise that one part forgot must not stop the daemon that owes the end of every lease.
  process.on("unhandledRejection", (error) => log.error({ err: error }, "A part failed."));
  const damage = await Promise.race([stopped, damaged]);
  await daemon.stop();
  if (damage) throw damage;
  log.info("Stopped.");
}
