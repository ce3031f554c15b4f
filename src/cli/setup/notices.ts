import { randomBytes } from "node:crypto";
import { CallError } from "../../model/errors.js";
import { ntfyUrl, webhookUrl } from "../../notify/settings.js";
import { CONFIG_FILE } from "../../wiring/stored-home.js";

export interface NoticeFlags {
  /** A topic's URL, or `true` for a new topic at ntfy.sh. */
  ntfy?: string | true;
  webhook?: string;
}

const URLS = { ntfy: ntfyUrl, webhook: webhookUrl };
export type ChannelKind = keyof typeof URLS;

/** What is wrong with a channel's URL, as the end of a sentence. */
export function channelFault(kind: ChannelKind, url: string): string | undefined {
  return URLS[kind].safeParse(url).error?.issues[0]?.message;
}

function channelsOf(flags: NoticeFlags): [ChannelKind, string][] {
  return (["ntfy", "webhook"] as const).flatMap((kind): [ChannelKind, string][] => {
    const url = flags[kind];
    return typeof url === "string" ? [[kind, url]] : [];
  });
}

export function checkNoticeFlags(flags: NoticeFlags): void {
  for (const [kind, url] of channelsOf(flags)) {
    const fault = channelFault(kind, url);
    if (fault) throw new CallError("invalid", `--${kind} ${fault}.`);
  }
}

/** Whoever knows an open topic's name can read it, so a new one gets a name that cannot be guessed. */
export function withTopic<Flags extends NoticeFlags>(flags: Flags): Flags {
  if (flags.ntfy !== true) return flags;
  return { ...flags, ntfy: `https://ntfy.sh/hearthgate-${randomBytes(12).toString("hex")}` };
}

export function noticesSection(flags: NoticeFlags): string {
  const entries = channelsOf(flags).map(([kind, url]) => `  - ${kind}: ${JSON.stringify(url)}`);
  const example = ["# notify:", "#   - ntfy: https://ntfy.sh/a-topic-that-nobody-can-guess"];
  return [
    "# Where to tell you that something needs a person. `hearthgate test-notices` tries it.",
    ...(entries.length > 0 ? ["notify:", ...entries] : example),
    "",
    "# A dead machine sends no notice, so let a monitor tell you when this call stops. See docs/notices.md.",
    '# heartbeat: { url: "https://hc-ping.com/the-uuid-of-your-check" }',
  ].join("\n");
}

/** For the list of what to do after `init`. */
export function noticesStep({ ntfy, webhook }: NoticeFlags): string {
  const test = 'Once the daemon runs, try it with "hearthgate test-notices".';
  // Without any password that it may hold.
  const topic = typeof ntfy === "string" && new URL(ntfy);
  if (topic) return `Subscribe to ${topic.origin}${topic.pathname} in the ntfy app. ${test}`;
  if (webhook) return `Notices go to your webhook. ${test}`;
  return `There is no notice channel, so nobody is told when something needs a person. Fill in "notify" in ${CONFIG_FILE}.`;
}
