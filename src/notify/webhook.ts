import { type Channel, jsonLetter } from "./channel.js";
import type { WebhookSettings } from "./settings.js";

export function webhookChannel({ webhook, token, events }: WebhookSettings): Channel {
  const address = new URL(webhook);
  return {
    key: `${webhook} ${token}`,
    name: `the webhook at ${address.host}`,
    events,
    write: ({ event, title, message }) => jsonLetter(address, token, { event, title, message }),
  };
}
