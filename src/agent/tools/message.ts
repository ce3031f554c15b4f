import { z } from "zod";
import { describeBound } from "../../model/bound.js";
import type { HandlerOutcome } from "../../model/handler.js";
import type { Notify } from "../../model/notice.js";
import type { Policy } from "../../model/policy.js";
import { describeSource } from "../../model/source.js";
import { type ActionTool, handling, takes, text } from "./action-tool.js";

export const MESSAGE_ACTION = "message.send";
const HOUSEHOLD = "household";

const message = z.strictObject({
  to: z.union([z.literal(HOUSEHOLD), z.url({ protocol: /^https?$/ })], {
    error: `must be "${HOUSEHOLD}" or a webhook's URL`,
  }),
  text: z.string().trim().min(1).max(2000),
});

async function post(url: string, body: object, signal: AbortSignal): Promise<HandlerOutcome> {
  const headers = { "content-type": "application/json" };
  // A redirect would lead past the policy's list of hosts.
  const response = await fetch(url, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
    redirect: "manual",
    signal,
  });
  await response.body?.cancel();
  if (response.ok) return { status: "done", detail: "The message was delivered." };
  const detail = `The webhook answered ${response.status}.`;
  return { status: response.status >= 400 && response.status < 500 ? "refused" : "unknown", detail };
}

/** A message to the household's own notice channels, or to a webhook that the policy lists. */
export function messageSend(
  policy: Policy | undefined,
  notify: Notify,
  clean: (text: string) => Promise<string>,
): ActionTool {
  return {
    action: MESSAGE_ACTION,
    risk: "network",
    description: "Send a message.",
    parameters: takes({ to: text(describeBound(policy?.params.to ?? {})), text: text() }, ["to", "text"]),
    handler: handling(message, async (params, { source }, deadline) => {
      const title = `A message from ${describeSource(source)}`;
      const notice = { event: "message", title, message: await clean(params.text) } as const;
      if (params.to !== HOUSEHOLD) return post(params.to, notice, deadline);
      notify(notice);
      return { status: "done", detail: "The message was handed to the household's notices." };
    }),
  };
}
