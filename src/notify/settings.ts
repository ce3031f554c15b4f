import { z } from "zod";
import { duration, SECOND_MS } from "../model/duration.js";
import { type NoticeEvent, noticeEvent } from "../model/notice.js";

/** A house acts by itself many times a day, so `action` goes only where it is asked for. */
export const USUAL_EVENTS: NoticeEvent[] = noticeEvent.options.filter((event) => event !== "action");

const events = z.array(noticeEvent).min(1).default(USUAL_EVENTS).describe("By default all but action");

const token = z
  .string()
  .meta({ secret: true })
  .regex(/^[!-~]+$/, "must be plain characters with no spaces")
  .optional()
  .describe("Sent as Authorization: Bearer");

function webUrl(example: string): z.ZodURL {
  return z.url({ protocol: /^https?$/, abort: true, error: `must be a URL such as ${example}` });
}

export const webhookUrl = webUrl("http://127.0.0.1:9000/hook");
export const ntfyUrl = webUrl("https://ntfy.sh/TOPIC").refine(
  (url) => /\/[\w-]{1,64}\/?$/.test(new URL(url).pathname),
  "must end in a topic: letters, digits, _ and -",
);

const webhook = z.strictObject({
  webhook: webhookUrl.describe("Gets a POST of { event, title, message }"),
  token,
  events,
});
export type WebhookSettings = z.infer<typeof webhook>;

const ntfy = z.strictObject({
  ntfy: ntfyUrl.describe("The topic's URL"),
  token,
  events,
});
export type NtfySettings = z.infer<typeof ntfy>;

const heartbeat = z.strictObject({
  url: webUrl("https://hc-ping.com/UUID")
    .meta({ secret: true })
    .describe("Gets a GET for as long as the daemon can do its job"),
  every: duration
    // Healthchecks ignores more than five pings a minute.
    .refine((everyMs) => everyMs >= 15 * SECOND_MS, "must be at least 15s")
    .prefault("1m"),
});
export type HeartbeatSettings = z.infer<typeof heartbeat>;

export const notifySections = {
  notify: z
    .array(z.union([webhook, ntfy], { error: "must be { webhook: URL } or { ntfy: URL }" }))
    .default([])
    .describe("Where notices go. Web Push needs no entry: each phone turns it on in the app"),
  heartbeat: heartbeat
    .optional()
    .describe("For a monitor such as Healthchecks or Uptime Kuma, which tells you when it stops"),
  push_services: z
    .array(webUrl("https://push.example.org").transform((url) => new URL(url).origin))
    .default([])
    .describe("Web Push services to trust besides Apple's, Google's, Microsoft's and Mozilla's"),
};
