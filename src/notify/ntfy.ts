import type { Notice } from "../model/notice.js";
import { BUTTON_PATH, type Buttons } from "./buttons.js";
import { type Channel, isUrgent, jsonLetter, screenOf } from "./channel.js";
import type { NtfySettings } from "./settings.js";

const PRIORITY = { low: 2, usual: 3, high: 4 } as const;

function priorityOf(notice: Notice): number {
  if (isUrgent(notice)) return PRIORITY.high;
  return notice.event === "action" ? PRIORITY.low : PRIORITY.usual;
}

/** The phone itself makes a button's call, so links and buttons need the public URL. */
function linksOf(notice: Notice, publicUrl: string, buttons: Buttons): object {
  const button = buttons.issue(notice);
  const action = button && {
    action: "http",
    label: button.label,
    method: "POST",
    url: publicUrl + BUTTON_PATH,
    body: JSON.stringify({ secret: button.secret }),
    clear: true,
  };
  return { click: new URL(screenOf(notice), `${publicUrl}/`).href, actions: action && [action] };
}

export function ntfyChannel(
  { ntfy, token, events }: NtfySettings,
  publicUrl: string | undefined,
  buttons: Buttons,
): Channel {
  // JSON is published to the server's root, with the topic inside.
  const root = new URL(ntfy);
  const folders = root.pathname.split("/").filter(Boolean);
  const topic = folders.pop();
  root.pathname = [...folders, ""].join("/");
  return {
    key: `${ntfy} ${token}`,
    name: `ntfy at ${root.host}`,
    events,
    write: (notice) =>
      jsonLetter(root, token, {
        topic,
        title: notice.title,
        message: notice.message,
        priority: priorityOf(notice),
        ...(publicUrl && linksOf(notice, publicUrl, buttons)),
      }),
  };
}
