import type { ChannelStatus } from "../../model/notice.js";
import { withDaemon } from "../local-client.js";

export const NO_CHANNEL = "reach nobody: add `notify` to the config, or turn them on in the app";

export function channelLine({ name, fault }: ChannelStatus, showTime?: (time: string) => string): string {
  if (!fault) return `to ${name}`;
  return `NOT GETTING THROUGH to ${name}${showTime ? ` since ${showTime(fault.since)}` : ""}: ${fault.why}`;
}

/** It ends well only if there is a channel, and each took the test. */
export async function testNotices(home: string): Promise<void> {
  const { channels } = await withDaemon(home, (daemon) => daemon.call("notices.test", {}));
  if (channels.length === 0) console.log(`Notices ${NO_CHANNEL}.`);
  for (const channel of channels) console.log(`${channel.fault ? "" : "Sent "}${channelLine(channel)}`);
  if (channels.length === 0 || channels.some(({ fault }) => fault)) process.exitCode = 1;
}
