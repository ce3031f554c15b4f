import { select, text } from "@clack/prompts";
import { type ChannelKind, channelFault, type NoticeFlags } from "./notices.js";
import { answerTo } from "./terminal.js";

async function askUrl(kind: ChannelKind, message: string): Promise<NoticeFlags> {
  const validate = (typed = ""): string | undefined => {
    const fault = channelFault(kind, typed.trim());
    return fault && `It ${fault}.`;
  };
  return { [kind]: (await answerTo(text({ message, validate }))).trim() };
}

export async function askNotices({ ntfy, webhook }: NoticeFlags): Promise<NoticeFlags> {
  if (ntfy || webhook) return {};
  const message = "How should it tell you when something needs you?";
  const options = [
    { value: "none", label: "Not now", hint: "nobody is told of a cold room or a stuck heater" },
    { value: "new", label: "With the ntfy app", hint: "through ntfy.sh, which can read the notices" },
    { value: "ntfy", label: "With an ntfy topic that I have" },
    { value: "webhook", label: "With a webhook" },
  ];
  const choice = await answerTo(select({ message, options }));
  if (choice === "ntfy") return askUrl(choice, "The topic's URL");
  if (choice === "webhook") return askUrl(choice, "The webhook's URL");
  return choice === "new" ? { ntfy: true } : {};
}
