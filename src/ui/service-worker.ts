/// <reference lib="webworker" />
import type { Result } from "../model/action.js";
import type { Problem, PushMessage } from "../model/api.js";

// Shows pushes, and keeps a copy of the app so that it can say "out of reach" in its own words.
// It holds no token, and never stores or repeats a request to the house.

declare const self: ServiceWorkerGlobalScope;

/** The build puts this in. The names carry hashes, so each new app comes with a new worker. */
declare const ASSETS: string[];

const PAGE = "./";
const KEPT = [PAGE, "icon.svg", ...ASSETS];
const CACHE = ASSETS.join();
const ICON = "icon-192.png";
/** Away from home, a call to the home's address can hang for minutes. */
const PATIENCE_MS = 3000;

self.addEventListener("install", (event) => event.waitUntil(keepApp()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlderApps()));

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = KEPT.find((kept) => new URL(kept, location.href).pathname === new URL(request.url).pathname);
  if (path && request.method === "GET") event.respondWith(answer(request, path));
});

self.addEventListener("push", (event) => {
  const message = event.data?.json() as PushMessage;
  const { title, message: body, tag, button } = message;
  const options = {
    body,
    tag,
    // Without it, a notice that replaces one with its tag makes no sound.
    renotify: true,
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

async function keepApp(): Promise<void> {
  await (await caches.open(CACHE)).addAll(KEPT);
  await self.skipWaiting();
}

/** Under a path, other apps share the origin's caches. Ours are the ones that hold our page. */
async function dropOlderApps(): Promise<void> {
  for (const cacheName of await caches.keys()) {
    const isOurs = await caches.match(PAGE, { cacheName, ignoreVary: true });
    if (isOurs && cacheName !== CACHE) await caches.delete(cacheName);
  }
}

/** The page comes from the daemon if that answers, so that an upgrade shows at once. */
async function answer(request: Request, path: string): Promise<Response> {
  const kept = await caches.match(path, { cacheName: CACHE, ignoreVary: true });
  if (!kept) return fetch(request);
  if (path !== PAGE) return kept;
  const patience = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  return Promise.race([fetch(request).catch(() => kept), patience]);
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
