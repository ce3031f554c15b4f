/// <reference lib="webworker" />
import type { Result } from "../model/action.js";
import type { Problem, PushMessage } from "../model/api.js";

// Shows pushes, and keeps a copy of the app so that it can say "out of reach" in its own words.
// It holds no token, and never stores or repeats a request to the house.

declare const self: ServiceWorkerGlobalScope;

const CACHE = "app";
const APP_FILES: readonly RequestDestination[] = ["document", "script", "style", "image"];
const ICON = "icon-192.png";

self.addEventListener("install", () => void self.skipWaiting());

self.addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && APP_FILES.includes(event.request.destination)) {
    event.respondWith(freshOrKept(event.request));
  }
});

self.addEventListener("push", (event) => {
  const message = event.data?.json() as PushMessage;
  const { title, message: body, tag, button } = message;
  const options = {
    body,
    tag,
    icon: ICON,
    data: message,
    actions: button ? [{ action: "press", title: button.label }] : [],
  };
  event.waitUntil(self.registration.showNotification(title, options));
});

self.addEventListener("notificationclick", (event) => {
  const message = event.notification.data as PushMessage;
  event.notification.close();
  event.waitUntil(event.action && message.button ? press(message, message.button) : open(message.url));
});

async function freshOrKept(request: Request): Promise<Response> {
  // A pairing link's code is in the fragment, and must not be kept.
  const address = request.url.replace(/#.*/, "");
  const cache = await caches.open(CACHE);
  try {
    const response = await fetch(request);
    if (response.ok) void cache.put(address, response.clone());
    return response;
  } catch {
    return (await cache.match(address)) ?? Response.error();
  }
}

async function open(url: string): Promise<void> {
  const address = new URL(url, self.registration.scope).href;
  const [page] = await self.clients.matchAll({ type: "window" });
  if (page) await (await page.focus()).navigate(address);
  else await self.clients.openWindow(address);
}

/** The button is gone once pressed, so a second notification says what came of it. */
async function press(
  message: PushMessage,
  { label, secret }: NonNullable<PushMessage["button"]>,
): Promise<void> {
  const answer: Partial<Result & Problem> = await fetch("buttons", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ secret }),
  })
    .then((response) => response.json())
    .catch(() => ({ detail: "Your home did not answer. Open the app to see how things stand." }));
  const worked = label === "Undo" ? answer.outcome === "executed" : answer.reason === "rejected";
  const title = worked ? { Undo: "Undone", Reject: "Rejected" }[label] : `${label} is not confirmed`;
  await self.registration.showNotification(title, {
    body: answer.detail,
    tag: message.tag,
    icon: ICON,
    data: message,
  });
}
