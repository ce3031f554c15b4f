import { CallError } from "../../model/errors.js";
import { printable } from "../../model/words/printable.js";
import { withDaemon } from "../local-client.js";

export function dismiss(home: string, device: string): Promise<void> {
  return withDaemon(home, async (daemon) => {
    const { devices } = await daemon.call("device.list", {});
    if (devices.some(({ id }) => id === device))
      throw new CallError("conflict", `${device} is still in the config. End its lease in the app.`);
    await daemon.call("lease.end", { device });
    console.log(printable(`The leases and holds of ${device} are dropped. Nothing was sent to it.`));
  });
}
