import type { ChannelStatus } from "../../../model/notice.js";
import type { Finding } from "./finding.js";

/** What the running daemon knows of its notice channels and its heartbeat. Nothing is sent. */
export function checkChannels(channels: readonly ChannelStatus[]): Finding[] {
  const findings = channels.flatMap(({ kind, name, fault }): Finding[] => {
    if (!fault) return [];
    const mend =
      kind === "notices" ? 'Check its address and token, and then run "hearthgate test-notices".' : undefined;
    return [{ level: "fault", subject: kind, found: `Nothing gets through to ${name}: ${fault.why}.`, mend }];
  });
  if (channels.some(({ kind }) => kind === "notices")) return findings;
  const mend = 'Add "notify" to the config, or turn notices on in the app.';
  return [{ level: "warning", subject: "notices", found: "They reach nobody.", mend }, ...findings];
}
